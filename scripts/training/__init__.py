"""Data, models and loops for training the shipped weights."""
