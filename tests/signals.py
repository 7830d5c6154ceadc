"""Signals and corpora that tests make for themselves."""

from functools import cache

import numpy as np
import soundfile
import soxr

from repro.experiment.corpora import DEMO

SPEECH_FILES = sorted((DEMO / "speech").rglob("*.flac"))


@cache
def _speech(number, rate):
    samples, own_rate = soundfile.read(SPEECH_FILES[number])
    return soxr.resample(samples, own_rate, rate)


def speech(number=0, rate=16000, pause=0.0):
    return np.pad(_speech(number, rate), round(pause * rate))


def noise(samples, seed=0):
    """Low-pass noise whose level swells and fades."""
    white = np.random.default_rng(seed).standard_normal(samples + 3)
    return np.convolve(white, [1, 0.8, 0.5, 0.2], "valid") * (1 + 0.4 * np.sin(np.arange(samples) / 3000))


def mixture(clean, snr_db=5, seed=0):
    added = noise(len(clean), seed)
    return clean + added * np.linalg.norm(clean) / np.linalg.norm(added) / 10 ** (snr_db / 20)


def snr(reference, signal):
    return 10 * np.log10(np.sum(reference**2) / max(np.sum((reference - signal) ** 2), 1e-300))


def write(path, samples, rate=16000, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path
