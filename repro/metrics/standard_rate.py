"""The two rates at which the speech-quality measures are defined."""

import numpy as np

from repro.audio.resample import resample

NARROW_BAND, WIDE_BAND = 8000, 16_000


def at_standard_rate(
    reference: np.ndarray, estimate: np.ndarray, sample_rate: int
) -> tuple[np.ndarray, np.ndarray, int]:
    """Both signals at 16 kHz or, if they have less than that, at 8 kHz; and that rate."""
    rate = NARROW_BAND if sample_rate < WIDE_BAND else WIDE_BAND
    return resample(reference, sample_rate, rate), resample(estimate, sample_rate, rate), rate
