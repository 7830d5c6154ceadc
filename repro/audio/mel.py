"""Triangular mel filterbanks."""

from functools import lru_cache

import numpy as np


@lru_cache(maxsize=16)
def mel_filterbank(sample_rate: int, fft_size: int, bands: int, low_hz: float, high_hz: float) -> np.ndarray:
    """(bands, bins) triangles of unit height, evenly spaced in ln(1 + f / 700)."""
    edges = 700 * np.expm1(np.linspace(np.log1p(low_hz / 700), np.log1p(high_hz / 700), bands + 2))
    hz = np.fft.rfftfreq(fft_size, 1 / sample_rate)
    filters = np.array(
        [np.interp(hz, edges[band : band + 3], [0, 1, 0]) for band in range(bands)], np.float32
    )
    filters[filters < 1e-9] = 0  # Rounding can put an outer edge just past its bin.
    filters.flags.writeable = False
    return filters
