"""Voice activity detectors: `detector(noisy, sample_rate, *, <parameters>)` gives one bool per sample."""
