"""Mixing speech and noise at a set SNR."""

import math
from dataclasses import dataclass

import numpy as np

from repro.audio.level import energy

SNR_DEFINITION = "SNR is speech energy over noise energy in the whole clip, pauses included"
# A stretch 40 dB below its recording's mean is silence: scaling it up would give hiss, not that noise.
SILENT_SHARE = 1e-4
OFFSETS_TRIED = 50


@dataclass(frozen=True)
class Mixture:
    """Float32 signals, as they are scored and saved."""

    sample_rate: int
    clean: np.ndarray
    noisy: np.ndarray | None
    prologue: np.ndarray | None = None  # the noise just before the clip, at the same gain
    transcript: str | None = None


def choose_offset(
    noise: np.ndarray, power: float, prologue: int, samples: int, rng: np.random.Generator
) -> int:
    """Where the prologue starts in the noise. Neither it nor the clip after it is silent."""
    spare = len(noise) - prologue - samples
    spans = [(start, length) for start, length in ((0, prologue), (prologue, samples)) if length]
    for offset in rng.integers(spare + 1 if spare >= 0 else len(noise), size=OFFSETS_TRIED):
        if all(energy(_stretch(noise, offset + start, n)) > SILENT_SHARE * power * n for start, n in spans):
            return int(offset)
    # The recording is nearly all silence, so start the clip at its loudest sample.
    return (int(np.abs(noise).argmax()) - prologue) % len(noise)


def mix(
    clean: np.ndarray, noise: np.ndarray, offset: int, prologue: int, snr_db: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mixture and its prologue. The speech keeps its level, and a short noise is looped."""
    stretch = _stretch(noise, offset, prologue + len(clean)).astype(np.float64)
    stretch *= math.sqrt(energy(clean) / energy(stretch[prologue:])) * 10 ** (-snr_db / 20)
    return (clean + stretch[prologue:]).astype(np.float32), stretch[:prologue].astype(np.float32)


def _stretch(noise: np.ndarray, start: int, samples: int) -> np.ndarray:
    if start + samples <= len(noise):
        return noise[start : start + samples]
    return noise[np.arange(start, start + samples) % len(noise)]
