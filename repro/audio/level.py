"""Signal levels."""

import numpy as np


def energy(signal: np.ndarray) -> float:
    flat = np.asarray(signal, np.float64).ravel()
    return float(flat @ flat)


def rms(signal: np.ndarray) -> float:
    return (energy(signal) / max(signal.size, 1)) ** 0.5


def at_unit_rms(signal: np.ndarray) -> tuple[np.ndarray, float]:
    """The signal as float32 at unit RMS, and the factor that restores it. Silence stays silence."""
    level = rms(signal) or 1.0
    return (signal / level).astype(np.float32), level
