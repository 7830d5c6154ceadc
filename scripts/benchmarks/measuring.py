"""Clocks, and real audio to time on."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from repro.audio.files import read_mono, recordings
from repro.data.fetch import data_root
from repro.data.mixing import mix

DATA = data_root().resolve()
os.environ["REPRO_DATA"] = str(DATA)
# The peak memory of a child includes its parent's at the fork, so a small process stands between.
_PEAK_OF = (
    "import os, subprocess, sys, time; start = time.perf_counter(); "
    "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "_, status, usage = os.wait4(child.pid, 0); print(time.perf_counter() - start, usage.ru_maxrss); "
    "sys.exit(status != 0)"
)


@dataclass(frozen=True)
class Usage:
    seconds: float
    megabytes: float  # of the largest process


def best_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """The least CPU time of a few runs, which leaves out warming up."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def python(*words: str) -> Usage:
    done = subprocess.run(
        [sys.executable, "-c", _PEAK_OF, sys.executable, *words], capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    seconds, kilobytes = map(float, done.stdout.split())
    return Usage(seconds, kilobytes / 1024)


def command(*words: str) -> Usage:
    return python("-m", "repro", *words)


@contextmanager
def scratch() -> Iterator[Path]:
    """An empty working folder, with an empty cache."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["REPRO_CACHE"] = f"{folder}/cache"
        yield Path(folder)


def utterances(speaker: str, rate: int) -> list[np.ndarray]:
    paths = list(recordings(DATA / "LibriSpeech/train-clean-5" / speaker).values())[:18]
    return [read_mono(path, rate)[0] for path in paths]


def scene(
    seconds: float,
    rate: int,
    snr_db: float = 10,
    speaker: str = "118",
    noise: str = "music/los_rombos_fantasma.mp3",
    pause: int = 0,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Clean speech that no model is fitted on, its mixture, and an 8 s prologue."""
    speech = np.resize(
        np.concatenate(utterances(speaker, rate)[12:])[rate // 2 :], int((seconds - 2 * pause) * rate)
    )
    clean = np.pad(speech, pause * rate)
    noisy, prologue = mix(clean, read_mono(DATA / noise, rate)[0], 20 * rate, 8 * rate, snr_db)
    return clean.astype(float), noisy.astype(float), prologue.astype(float)
