"""What the network sees. Training and inference both call these functions.

Bins are 31.25 Hz apart at both sample rates, so 8 kHz audio is 16 kHz audio whose top bands are empty.
"""

import numpy as np

from repro.audio.stft import Stft

SAMPLE_RATES = (8000, 16000)
# Single bins up to 2 kHz resolve the harmonics of a voice; then pairs up to 4 kHz, and fours up to 8 kHz.
BAND_STARTS = np.r_[0:64, 64:128:2, 128:256:4]
BAND_WIDTHS = np.diff(BAND_STARTS, append=257)
BANDS = len(BAND_STARTS)
FEATURES = 4
CONTEXT_FRAMES = 160

_LEVEL_BANDS = slice(3, 88)  # 100 Hz to 3.5 kHz: clear of rumble, and present at both rates
_QUIETEST = 2e-3


def transform(sample_rate: int) -> Stft:
    return Stft.of(sample_rate, window_ms=32.0)


def band_means(per_bin: np.ndarray) -> np.ndarray:
    """(..., bins) to (..., BANDS). The Nyquist bin is left out."""
    bands = np.zeros((*per_bin.shape[:-1], BANDS), np.float32)
    bands[..., :64] = per_bin[..., :64]
    bands[..., 64:96] = (per_bin[..., 64:128:2] + per_bin[..., 65:128:2]) / 2
    if per_bin.shape[-1] > 256:
        bands[..., 96:] = sum(per_bin[..., first:256:4] for first in range(128, 132)) / 4
    return bands


def to_bins(per_band: np.ndarray, bins: int) -> np.ndarray:
    """Give each bin the value of its band."""
    band_of_bin = np.repeat(np.arange(BANDS), BAND_WIDTHS)[:bins]
    band_of_bin[-1] = band_of_bin[-2]  # at 8 kHz the Nyquist bin would fall in an empty band
    return per_band[..., band_of_bin]


def features(power: np.ndarray) -> np.ndarray:
    """(..., frames, BANDS) powers to (..., frames, BANDS, FEATURES), whatever their scale.

    Each magnitude is compared with the nearby level (on two scales), and with its own band's nearby mean
    and floor. "Nearby" looks both ways, so no pause is needed at the start.
    """
    nearby = _averaging_matrix(power.shape[-2])
    magnitude = np.sqrt(power)
    level = nearby @ magnitude[..., _LEVEL_BANDS].mean(axis=-1, keepdims=True)
    relative = magnitude / (level + 1e-12) + _QUIETEST
    log = np.log(relative)
    root = np.sqrt(relative)
    above_mean = log - np.log(nearby @ relative)
    # A harmonic mean follows the quietest frames.
    above_floor = log + 2 * np.log(nearby @ (1 / root))
    return np.stack(
        [0.4 * log + 0.4, np.minimum(root, 8) - 0.7, 0.7 * above_mean + 0.4, 0.5 * above_floor], -1
    )


def _averaging_matrix(frames: int) -> np.ndarray:
    """Triangular weights over time. Running sums would lose a quiet stretch that follows a loud one."""
    times = np.arange(frames, dtype=np.float32)
    weights = np.maximum(CONTEXT_FRAMES - np.abs(times[:, None] - times), 0)
    return weights / weights.sum(axis=1, keepdims=True)
