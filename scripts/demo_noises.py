"""Synthetic noises and music for the demo set. Each function returns `SECONDS` of audio at `RATE`."""

from collections.abc import Sequence

import numpy as np
import soxr
from numpy.random import Generator
from scipy.signal import butter, fftconvolve, sosfilt

from repro.audio.level import rms

RATE = 16_000
SECONDS = 30
SAMPLES = RATE * SECONDS
MAJOR, MINOR = (0, 2, 4, 5, 7, 9, 11), (0, 2, 3, 5, 7, 8, 10)


def gunfire(rng: Generator) -> np.ndarray:
    """Bursts of nine shots a second. A shot is a broadband crack over a low thump."""
    track, time, start = np.zeros(SAMPLES), _time(0.3), 0.05
    while start < SECONDS:
        for _ in range(rng.integers(3, 9)):
            crack = _band(rng, len(time), 400, 6500) * np.exp(-time / 0.008)
            thump = _band(rng, len(time), 50, 500) * np.exp(-time / 0.035)
            _add(track, start, rng.uniform(0.8, 1.2) * (0.7 * crack + thump))
            start += rng.normal(0.11, 0.003)
        start += rng.uniform(0.2, 0.6)
    return _over(_reverberant(rng, track, 0.5, 0.25), _band(rng, SAMPLES, 40, 2000, 1), -35)


def strings(rng: Generator) -> np.ndarray:
    """A bowed quartet that moves through chords in D minor."""
    track, bar = np.zeros(SAMPLES), 1.6
    for index, start in enumerate(np.arange(0, SECONDS, bar)):
        chord = (0, 3, 6, 2, 5, 3, 4, 4)[index % 8]
        for tonic, notes, gain in ((38, 1, 1.0), (50, 2, 0.7), (62, 2, 0.6), (62, 4, 0.9)):
            for beat in range(notes):
                hz = _pitch(tonic, MINOR, chord + rng.choice((0, 2, 4, 7)[:notes]))
                _add(track, start + beat * bar / notes, gain * _bowed(rng, hz, bar / notes + 0.08))
    return _over(_reverberant(rng, track, 1.4, 0.5), _band(rng, SAMPLES, 200, 6000, 1), -32)


def restaurant(rng: Generator, sentences: Sequence[np.ndarray]) -> np.ndarray:
    """Twelve talkers in a live room, with cutlery. Each talker's speed and pitch are shifted."""
    track, time = np.zeros(SAMPLES), _time(0.3)
    for speed in np.linspace(0.82, 1.2, 12):
        gain, start = rng.uniform(0.5, 1), rng.uniform(0, 0.5)
        while start < SECONDS:
            sentence = soxr.resample(sentences[rng.integers(len(sentences))], RATE * speed, RATE)
            _add(track, start, gain * sentence / rms(sentence))
            start += len(sentence) / RATE + rng.uniform(0.1, 1.2)
    for start in rng.uniform(0, SECONDS, 45):
        modes = np.sin(2 * np.pi * rng.uniform(1800, 7000, (4, 1)) * time).sum(axis=0)
        _add(track, start, rng.uniform(0.5, 3) * modes * np.exp(-time / rng.uniform(0.01, 0.05)))
    return _over(_reverberant(rng, track, 0.8, 0.9), _band(rng, SAMPLES, 40, 800, 1), -20)


def traffic(rng: Generator) -> np.ndarray:
    """Cars that pass at a distance: tyre noise, and an engine whose pitch falls as it goes by."""
    track, time = np.zeros(SAMPLES), _time(SECONDS)
    for closest in np.arange(0.5, SECONDS, 2.5) + rng.uniform(-1, 1, SECONDS * 2 // 5):
        offset = rng.uniform(6, 14)
        distance = np.hypot(offset, rng.uniform(12, 25) * (time - closest))
        phase = 2 * np.pi * rng.uniform(45, 95) * (time - distance / 343)
        engine = sum(np.sin(harmonic * phase) / harmonic for harmonic in range(1, 10))
        tyres = _band(rng, SAMPLES, 400, 1400, 1) + 0.4 * offset / distance * _band(rng, SAMPLES, 1500, 6000)
        track += (tyres + 0.5 * engine) / distance
    return _over(track, _band(rng, SAMPLES, 30, 300, 1), -9)


def rain(rng: Generator) -> np.ndarray:
    """A swelling hiss with single drops."""
    track, time = _band(rng, SAMPLES, 600, 6000, 1) * _swell(rng, 2.0, 0.3), _time(0.04)
    for start in rng.uniform(0, SECONDS, 25 * SECONDS):
        drop = np.sin(2 * np.pi * rng.uniform(700, 4000) * time * (1 + 8 * time)) * np.exp(-time / 0.006)
        _add(track, start, rng.exponential(2) * drop)
    return track


def workshop(rng: Generator) -> np.ndarray:
    """A motor of wandering speed, and hammer blows on metal."""
    phase, time = 2 * np.pi * np.cumsum(110 * _swell(rng, 1.5, 0.06)) / RATE, _time(0.5)
    track = np.zeros(SAMPLES)
    for harmonic in range(1, 30):
        track += rng.uniform(0.2, 1) * np.sin(harmonic * phase) / harmonic**0.7
    modes = rng.uniform(400, 5000, (8, 1))
    for start in np.cumsum(rng.uniform(0.35, 1.1, 3 * SECONDS)):
        ring = np.sin(2 * np.pi * modes * time).sum(axis=0) * np.exp(-time / 0.06)
        _add(track, start, ring + 4 * _band(rng, len(time), 200, 6000) * np.exp(-time / 0.008))
    return _over(_reverberant(rng, track, 0.6, 0.4), _band(rng, SAMPLES, 100, 3000, 1), -14)


def song(
    rng: Generator, bpm: float, tonic: int, scale: Sequence[int], chords: Sequence[int], brightness: float
) -> np.ndarray:
    """Drums, bass, strummed chords and a melody. `tonic` is a MIDI note; `chords` are scale degrees."""
    track, eighth, time, melody = np.zeros(SAMPLES), 30 / bpm, _time(0.25), 7
    for step, start in enumerate(np.arange(0, SECONDS, eighth)):
        chord = chords[step // 8 % len(chords)]
        _add(track, start, 0.12 * _band(rng, len(time), 5000, 7500) * np.exp(-time / 0.025))
        if step % 4 == 0:
            kick = np.sin(2 * np.pi * (50 * time - 2 * np.expm1(-time / 0.03))) * np.exp(-time / 0.07)
            _add(track, start, 1.2 * kick)
        if step % 4 == 2:
            _add(track, start, 0.5 * _band(rng, len(time), 200, 5000, 1) * np.exp(-time / 0.05))
        if step % 2 == 0:
            _add(track, start, 0.6 * _plucked(_pitch(tonic - 24, scale, chord), 2 * eighth, 0.3))
        if step % 8 in (0, 3, 6):
            for string, degree in enumerate((0, 2, 4, 7)):
                note = _plucked(_pitch(tonic - 12, scale, chord + degree), 4 * eighth, brightness)
                _add(track, start + 0.012 * string, 0.3 * note)
        if rng.random() < 0.7:
            melody = int(np.clip(melody + rng.integers(-2, 3), 2, 12))
            _add(track, start, 0.5 * _plucked(_pitch(tonic, scale, melody), 2 * eighth, brightness))
    return _reverberant(rng, track, 0.9, 0.3)


def _time(seconds: float) -> np.ndarray:
    return np.arange(round(seconds * RATE)) / RATE


def _add(track: np.ndarray, start: float, sound: np.ndarray) -> None:
    span = track[round(start * RATE) :][: len(sound)]
    span += sound[: len(span)]


def _over(track: np.ndarray, background: np.ndarray, background_db: float) -> np.ndarray:
    return track / rms(track) + background * 10 ** (background_db / 20)


def _band(rng: Generator, samples: int, low_hz: float, high_hz: float, order: int = 2) -> np.ndarray:
    """Band-limited noise at unit RMS."""
    bandpass = butter(order, (low_hz, high_hz), "bandpass", fs=RATE, output="sos")
    noise = sosfilt(bandpass, rng.standard_normal(samples))
    return noise / rms(noise)


def _swell(rng: Generator, period: float, depth: float) -> np.ndarray:
    knots = np.arange(0, SECONDS + period, period)
    return np.interp(_time(SECONDS), knots, 1 + depth * rng.uniform(-1, 1, len(knots)))


def _reverberant(rng: Generator, track: np.ndarray, rt60: float, wet: float) -> np.ndarray:
    time = _time(rt60)
    tail = _band(rng, len(time), 60, 4000, 1) * 10 ** (-3 * time / rt60)
    return track + wet * fftconvolve(track, tail / np.linalg.norm(tail))[:SAMPLES]


def _pitch(tonic: int, scale: Sequence[int], degree: int) -> float:
    octave, step = divmod(degree, len(scale))
    return 440 * 2 ** ((tonic + 12 * octave + scale[step] - 69) / 12)


def _harmonics(hz: float) -> np.ndarray:
    return np.arange(1, min(int(7500 / hz), 30) + 1)[:, None]


def _bowed(rng: Generator, hz: float, seconds: float) -> np.ndarray:
    time, harmonics = _time(seconds), _harmonics(hz)
    vibrato = 1 + 0.007 * np.sin(2 * np.pi * rng.uniform(5, 6.5) * time + rng.uniform(0, 2 * np.pi))
    phase = 2 * np.pi * hz * np.cumsum(vibrato) / RATE
    body = 1 + 1.5 * np.exp(-(((harmonics * hz - 2500) / 700) ** 2))
    envelope = np.minimum(np.minimum(time, seconds - time) / 0.08, 1)
    return envelope * (body / harmonics**1.2 * np.sin(harmonics * phase)).sum(axis=0)


def _plucked(hz: float, seconds: float, brightness: float) -> np.ndarray:
    time, harmonics = _time(seconds), _harmonics(hz)
    decay = np.exp(-time * (2 + harmonics * (1.2 - brightness))) / harmonics ** (2 - brightness)
    envelope = np.minimum(np.minimum(time / 0.004, (seconds - time) / 0.03), 1)
    return envelope * (decay * np.sin(2 * np.pi * hz * harmonics * time)).sum(axis=0)
