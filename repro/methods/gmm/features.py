"""Log-magnitude spectra: 25 ms frames every 10 ms, which gives 256 bins at 16 kHz."""

import numpy as np

from repro.audio.stft import Stft

# Signals are at unit RMS, so this is 100 dB below a typical bin and only digital silence reaches it.
MAGNITUDE_FLOOR = 1e-4


def analysis(sample_rate: int, window_ms: float = 25.0, hop_ms: float = 10.0) -> Stft:
    return Stft.of(sample_rate, window_ms, 1 - hop_ms / window_ms)


def log_spectra(spectrum: np.ndarray) -> np.ndarray:
    """(frames, bins), without the Nyquist bin."""
    return np.log(np.maximum(np.abs(spectrum[:, :-1]), MAGNITUDE_FLOOR))


def mean_power(spectrum: np.ndarray) -> float:
    return float(np.vdot(spectrum, spectrum).real) / spectrum.size
