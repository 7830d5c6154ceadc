"""Sample-rate conversion without delay."""

import numpy as np
import soxr


def resample(signal: np.ndarray, rate: int, new_rate: int, samples: int | None = None) -> np.ndarray:
    """Convert to `new_rate`. `samples` fixes the length, which rounding can move on a round trip."""
    converted = signal if rate == new_rate else soxr.resample(signal, rate, new_rate)
    return converted if samples is None else with_length(converted, samples)


def with_length(signal: np.ndarray, samples: int) -> np.ndarray:
    """Cut the end, or pad it with zeros."""
    return signal[:samples] if len(signal) >= samples else np.pad(signal, (0, samples - len(signal)))
