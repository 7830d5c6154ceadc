"""Denoisers: `method(noisy, sample_rate, *, <inputs>, <parameters>)` returns an aligned array."""
