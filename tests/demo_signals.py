"""Test signals made from the shipped demo set."""

from pathlib import Path

import numpy as np
import soundfile
import soxr

DEMO = Path(__file__).parents[1] / "repro" / "data" / "demo"


def speech(name="john_01", rate=16000, pause=0.0):
    samples, native = soundfile.read(DEMO / "speech" / name.split("_")[0] / f"{name}.flac")
    return np.pad(samples if rate == native else soxr.resample(samples, native, rate), round(pause * rate))


def transcript(name="john_01"):
    return (DEMO / "speech" / name.split("_")[0] / f"{name}.txt").read_text()


def with_noise(clean, snr_db, seed=0):
    noise = np.random.default_rng(seed).standard_normal(len(clean))
    return clean + noise * np.linalg.norm(clean) / np.linalg.norm(noise) * 10 ** (-snr_db / 20)


def snr(clean, signal):
    return 20 * np.log10(np.linalg.norm(clean) / np.linalg.norm(signal - clean))


def check_method_contract(method, rate):
    """Any length, silence, level and an untouched input."""
    noisy = with_noise(speech(rate=rate)[:rate], 5)
    noisy.flags.writeable = False
    for length in (1, 2, 100, 700):
        short = method(noisy[:length], rate)
        assert short.shape == (length,) and short.dtype == np.float64 and np.isfinite(short).all()
    assert not method(np.zeros(rate // 2), rate).any()
    output = method(noisy, rate)
    for gain in (1e-9, 3e4):
        np.testing.assert_allclose(method(gain * noisy, rate) / gain, output, atol=1e-5)
