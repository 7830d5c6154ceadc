"""The tuning recordings, selected by name so that no test speaker, noise or song can slip in."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import soundfile

from repro.audio.level import at_unit_rms
from repro.audio.resample import resample
from repro.audio.stft import Stft
from repro.vad.ideal import ideal

RATE = 16000
UTTERANCES_PER_SPEAKER = 18
SPEAKERS = ("3664", "4680", "5789", "6272", "7312", "7367", "7859", "8629")
NOISES = {
    "birds": "noise-dev/birds/birds.ogg",
    "boat": "noise-dev/boat/boat.ogg",
    "fire": "noise-dev/fire/fireplace.ogg",
    "restaurant": "noise-dev/restaurant/coffee-shop.ogg",
    "storm": "noise-dev/storm/storm.ogg",
    "strings": "noise-dev/strings/mozart_rendered.ogg",
    "traffic": "noise-dev/traffic/city.ogg",
    "train": "noise-dev/train/train.ogg",
    "wind": "noise-dev/wind/wind.ogg",
    "guitar": "music-dev/hyde_acoustically_driven.mp3",
    "jazz": "music-dev/kevin_macleod_vibe_ace.ogg",
    "ballad": "music-dev/romansenyk_inspiring_acoustic.mp3",
    "pop": "music-dev/scott_hamster_haven.mp3",
}
HELD_OUT_SPEAKERS = ("7367", "7859")
HELD_OUT_NOISES = ("fire", "restaurant", "strings", "traffic", "jazz")


@dataclass(frozen=True)
class Utterance:
    recorded: np.ndarray
    dry: np.ndarray  # without the steady noise of the reader's room
    active: np.ndarray  # the ideal detector on `dry`, one bool per sample
    pauses: np.ndarray  # the samples at which a phrase may start or end


@dataclass(frozen=True)
class Corpus:
    speech: list[Utterance]
    noises: dict[str, np.ndarray]


def training_corpus(hold_out: bool) -> Corpus:
    speakers = [name for name in SPEAKERS if not (hold_out and name in HELD_OUT_SPEAKERS)]
    noises = [name for name in NOISES if not (hold_out and name in HELD_OUT_NOISES)]
    return _load(speakers, noises)


def held_out_corpus() -> Corpus:
    return _load(list(HELD_OUT_SPEAKERS), list(HELD_OUT_NOISES))


def _load(speakers: list[str], noises: list[str]) -> Corpus:
    if not os.environ.get("REPRO_DATA"):
        raise SystemExit("Set REPRO_DATA to the folder that `repro fetch` filled.")
    root = Path(os.environ["REPRO_DATA"])
    speech = []
    for speaker in speakers:
        paths = sorted(root.glob(f"LibriSpeech/*/{speaker}/*/*.flac"))[:UTTERANCES_PER_SPEAKER]
        if len(paths) < UTTERANCES_PER_SPEAKER:
            raise SystemExit(f"{root} lacks recordings of LibriSpeech speaker {speaker}. Run `repro fetch`.")
        speech += [utterance(_read(path)) for path in paths]
    return Corpus(speech, {name: _read(root / NOISES[name]) for name in noises})


def _read(path: Path) -> np.ndarray:
    if not path.is_file():
        raise SystemExit(f"{path} is missing. Run `repro fetch`.")
    channels, rate = soundfile.read(path, dtype="float32", always_2d=True)
    return at_unit_rms(resample(channels.mean(axis=1), rate, RATE))[0]


def utterance(recorded: np.ndarray) -> Utterance:
    dry = _without_room_noise(recorded)
    # The loudest frame of a long recording is about 2 dB above that of one of its phrases.
    active = ideal(dry, RATE, range_db=42.0)
    edges = np.flatnonzero(np.diff(ideal(dry, RATE, range_db=30.0), prepend=False, append=False))
    gaps = np.r_[0, edges, len(dry)].reshape(-1, 2)
    # Cut close to the speech on either side of a long gap, and in the middle of a short one.
    margin = np.minimum((gaps[:, 1] - gaps[:, 0]) // 2, RATE // 8)
    return Utterance(recorded, dry, active, np.unique(np.r_[gaps[:, 0] + margin, gaps[:, 1] - margin]))


def _without_room_noise(recorded: np.ndarray) -> np.ndarray:
    """Some rooms are within 40 dB of the voice, and the ideal detector would call their hum speech."""
    stft = Stft.of(RATE, 32.0)
    spectrum = stft.forward(recorded)
    power = np.abs(spectrum) ** 2
    loudness = power.sum(axis=1)
    room = power[loudness <= np.quantile(loudness, 0.08)].mean(axis=0)
    return stft.inverse(spectrum * (power / (power + 3 * room + 1e-12)), len(recorded))
