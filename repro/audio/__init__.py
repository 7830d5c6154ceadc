"""Reading, writing, resampling and transforms."""
