"""Training mixtures, each one new: eight voices have to stand for all voices."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
from numpy.random import Generator

from repro.audio.resample import with_length
from repro.network.features import transform

from .corpus import RATE, Corpus, Utterance
from .effects import at_speed, excerpt, log_uniform, response, reverberant, wander

STFT = transform(RATE)
SAMPLES = 4 * RATE
BINS = STFT.fft_size // 2 + 1
_HZ = np.linspace(0, RATE / 2, BINS, dtype=np.float32)
# The first cosines across the log spectrum hold the formants, and none of the harmonics.
_ENVELOPE_BASIS = scipy.fft.dct(np.eye(BINS, dtype=np.float32), norm="ortho", axis=0)[:26]


@dataclass(frozen=True)
class Mixture:
    speech: np.ndarray  # complex (frames, BINS), like `noise`
    noise: np.ndarray
    active: np.ndarray  # one bool per frame


def mixture(rng: Generator, corpus: Corpus, bank: list[np.ndarray]) -> Mixture:
    speech, active = _speech(rng, corpus.speech[rng.integers(len(corpus.speech))])
    noise = _noise(rng, corpus, bank)
    for _ in range(rng.choice(3, p=[0.6, 0.3, 0.1])):
        noise += _noise(rng, corpus, bank) * log_uniform(rng, 0.1, 1)
    if rng.random() < 0.5:
        # Narrow-band audio, mostly with the roll-off of a resampler to 8 kHz.
        edge = 4000 if rng.random() < 0.8 else rng.uniform(3400, 7500)
        passband = np.clip((edge - _HZ) / rng.uniform(30, 350), 0, 1)
        speech, noise = speech * passband, noise * passband
    case = rng.random()
    snr_db = (
        rng.uniform(-11, 10) if case < 0.78 else rng.uniform(10, 30) if case < 0.93 else rng.uniform(35, 80)
    )
    speech, noise = _unit(speech), _unit(noise) * 10 ** (-snr_db / 20)
    if case < 0.04:
        return Mixture(0 * speech, noise, np.zeros_like(active))
    return Mixture(speech, noise, active)


def _unit(spectrum: np.ndarray) -> np.ndarray:
    return spectrum * float((np.vdot(spectrum, spectrum).real / spectrum.size + 1e-12) ** -0.5)


def phrase(rng: Generator, source: Utterance, samples: int) -> slice:
    """About `samples` of speech, from one pause to another where the reader leaves any."""
    for _ in range(20):
        start = rng.choice(source.pauses)
        end = source.pauses[np.abs(source.pauses - start - samples).argmin()]
        if 0.6 * samples < end - start < 1.3 * samples and source.active[start:end].mean() > 0.5:
            return slice(start, end)
    start = rng.integers(max(1, len(source.dry) - samples))
    return slice(start, start + samples)


def _speech(rng: Generator, source: Utterance) -> tuple[np.ndarray, np.ndarray]:
    speed = round(64 * log_uniform(rng, 0.78, 1.3)) / 64
    if rng.random() < 0.55:
        span = phrase(rng, source, int(rng.uniform(0.9, 3.2) * RATE * speed))
    else:
        needed = int(SAMPLES * speed)
        start = rng.integers(max(1, len(source.dry) - needed))
        span = slice(start, start + needed)
    voice = at_speed((source.dry if rng.random() < 0.6 else source.recorded)[span], speed)[:SAMPLES]
    lead = rng.integers(SAMPLES - len(voice) + 1)
    signal = with_length(np.pad(voice, (lead, 0)), SAMPLES)
    if rng.random() < 0.15:
        signal = reverberant(rng, signal, rng.uniform(0.1, 0.5), rng.uniform(5, 18))
    spectrum = STFT.forward(signal * np.exp(wander(rng, SAMPLES, 2) * rng.uniform(0, 0.35)))
    if rng.random() < 0.6:
        # Partly undo what the speed did to the formants, so that pitch varies on its own.
        spectrum = spectrum * _formant_shift(spectrum, log_uniform(rng, 0.9, 1.12) / speed**0.6)
    gains = response(rng, BINS, rng.uniform(0, 5), tilt=rng.uniform(-2, 2.5))
    if rng.random() < 0.3:
        gains = gains * _high_pass(log_uniform(rng, 60, 350))
    centres = (np.arange(len(spectrum)) * STFT.hop - lead) * speed
    labels = np.r_[False, source.active[span], False]
    return spectrum * gains, labels[np.clip(centres.astype(int) + 1, 0, len(labels) - 1)]


def _formant_shift(spectrum: np.ndarray, factor: float) -> np.ndarray:
    """Gains that stretch each frame's envelope along frequency, and leave its harmonics in place."""
    stretched = _ENVELOPE_BASIS[:, np.minimum(np.rint(np.arange(BINS) / factor).astype(int), BINS - 1)]
    cepstra = np.log(np.abs(spectrum) + 1e-3) @ _ENVELOPE_BASIS.T
    return np.exp(np.clip(cepstra @ (stretched - _ENVELOPE_BASIS), -2, 2))


def _high_pass(corner_hz: float) -> np.ndarray:
    return _HZ**2 / np.sqrt(_HZ**4 + corner_hz**4)


def _noise(rng: Generator, corpus: Corpus, bank: list[np.ndarray]) -> np.ndarray:
    if rng.random() < 0.36:
        source = list(corpus.noises.values())[rng.integers(len(corpus.noises))]
        speed = log_uniform(rng, 0.55, 1.8)
    else:
        source = bank[rng.integers(len(bank))]
        speed = log_uniform(rng, 0.85, 1.25) if rng.random() < 0.5 else 1
    signal = with_length(at_speed(excerpt(rng, source, int(SAMPLES * speed * 1.02)), speed), SAMPLES)
    if rng.random() < 0.1:
        signal = signal[::-1]
    if rng.random() < 0.25:
        signal = signal * np.exp(wander(rng, SAMPLES, log_uniform(rng, 0.5, 5)) * rng.uniform(0, 0.9))
    if rng.random() < 0.06:
        # Noise that starts or stops part-way.
        signal = (
            signal * np.where(np.arange(SAMPLES) < rng.integers(SAMPLES), 0.02, 1)[:: rng.choice([1, -1])]
        )
    gains = response(rng, BINS, rng.uniform(0, 7), tilt=rng.uniform(-3, 3))
    if rng.random() < 0.5:
        # Rumble would otherwise take most of the energy, and leave the mixture too easy.
        gains = gains * _high_pass(log_uniform(rng, 50, 300))
    return _unit(STFT.forward(signal.astype(np.float32)) * gains)
