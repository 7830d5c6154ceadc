"""Running a denoiser at its own sample rate on audio of another."""

from collections.abc import Callable

import numpy as np

from repro.audio.resample import resample
from repro.audio.stft import Stft

HIGH_BAND_FLOOR = 0.15  # −16 dB: the band is turned down with the noise, but never dropped


def working_rate(sample_rate: int) -> int:
    return 8000 if sample_rate <= 8000 else 16000


def resample_mask(mask: np.ndarray, samples: int) -> np.ndarray:
    return mask if len(mask) == samples else mask[np.arange(samples) * len(mask) // samples]


def to_rate(signal: np.ndarray, sample_rate: int, rate: int) -> np.ndarray:
    return resample(signal, sample_rate, rate, -(-len(signal) * rate // sample_rate))


def through_rate(
    denoiser: Callable[[np.ndarray], np.ndarray], noisy: np.ndarray, sample_rate: int, rate: int
) -> np.ndarray:
    """Denoise at `rate`. The band above it follows the gain that the denoiser gave its top octave."""
    if rate == sample_rate:
        return denoiser(noisy)
    low = to_rate(noisy, sample_rate, rate)
    denoised = denoiser(low.copy())
    high = noisy - resample(low, rate, sample_rate, len(noisy))
    stft = Stft.of(rate, 32)
    before, after = (
        np.linalg.norm(stft.forward(x)[:, stft.fft_size // 4 :], axis=1) for x in (low, denoised)
    )
    gain = np.clip(np.divide(after, before, out=np.ones_like(after), where=before > 0), HIGH_BAND_FLOOR, 1)
    high *= np.interp(np.arange(len(noisy)) * (rate / sample_rate / stft.hop), np.arange(len(gain)), gain)
    return resample(denoised, rate, sample_rate, len(noisy)) + high
