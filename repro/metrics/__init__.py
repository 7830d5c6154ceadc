"""Metrics: `metric(*, reference, estimate, sample_rate, <inputs>, <parameters>)` returns a number."""
