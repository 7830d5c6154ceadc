"""Averages over time and over frequency."""

import numpy as np


def over_time(values: np.ndarray, keep: float | np.ndarray, start: float | np.ndarray) -> np.ndarray:
    """s[t] = keep · s[t − 1] + (1 − keep) · values[t], from s[−1] = start."""
    smoothed, previous = (1 - keep) * values, start
    for row, factor in zip(smoothed, np.broadcast_to(keep, values.shape), strict=True):
        row += factor * previous
        previous = row
    return smoothed


def over_frequency(values: np.ndarray, reach: int) -> np.ndarray:
    """A Hann-weighted mean over `reach` bins on each side. A real signal's spectrum mirrors at its ends."""
    weights = np.hanning(2 * reach + 3)[1:-1]
    padded = np.pad(values, ((0, 0), (reach, reach)), "reflect")
    smoothed = np.convolve(padded.ravel(), weights / weights.sum(), "same").reshape(padded.shape)
    return smoothed[:, reach:-reach]
