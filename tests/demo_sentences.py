"""Padded demo sentences in seeded noise, for the tests of the trained parts."""

from pathlib import Path

import numpy as np
import soundfile

import repro
from repro.audio.level import rms
from repro.audio.resample import resample

SPEECH = Path(repro.__file__).parent / "data" / "demo" / "speech"


def sentence(rate, voice="john", pause_seconds=1):
    speech, recorded_rate = soundfile.read(SPEECH / voice / f"{voice}_01.flac")
    return np.pad(resample(speech, recorded_rate, rate), pause_seconds * rate)


def hiss(samples):
    return np.random.default_rng(0).standard_normal(samples)


def in_hiss(clean, snr_db):
    return clean + hiss(len(clean)) * rms(clean) * 10 ** (-snr_db / 20)


def mean_error(found, truth):
    """The mean of the miss and false-alarm rates."""
    return (np.mean(~found[truth]) + np.mean(found[~truth])) / 2
