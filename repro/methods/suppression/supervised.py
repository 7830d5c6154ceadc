"""Noise estimators that are told which frames hold speech."""

import numpy as np

from repro.methods.nmf import decompose
from repro.methods.noise_frames import noise_frames


def vad_average(power: np.ndarray, active: np.ndarray) -> np.ndarray:
    """The mean power of the non-speech frames."""
    return power[noise_frames(np.sqrt(power), active)].mean(axis=0, keepdims=True)


def nmf(power: np.ndarray, active: np.ndarray, sample_rate: int) -> np.ndarray:
    """The noise part of Schmidt and Larsen's (2008) decomposition."""
    _, magnitude = decompose(np.sqrt(power), active, sample_rate)
    # It models mean magnitudes, whose square is π/4 of the power. Bins outside its mel bands are all noise.
    return np.where(magnitude > 0, 4 / np.pi * np.square(magnitude, dtype=np.float64), power)
