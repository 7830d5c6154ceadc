"""Quantile-based noise estimation (Stahl, Fischer and Bippus, 2000)."""

import numpy as np


def quantile_noise(power: np.ndarray, quantile: float) -> np.ndarray:
    """One quantile of each bin's power over the whole clip: a bin holds no speech most of the time."""
    return np.quantile(power, quantile, axis=0, keepdims=True)
