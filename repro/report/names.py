"""What is compared (systems), on what scale (metrics), and how each is named."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

UNPROCESSED = "unprocessed"
NO_VAD = "none"
OPAQUE = "variant"  # Stands for a `params` string that the provenance does not explain

Parameters = tuple[tuple[str, Any], ...]

# A failure costs at least this much. Error rates have no upper end: 1 is that of an empty transcript.
_WORST_ON_SCALE = {
    "pesq_nb": 1.0,
    "pesq_wb": 1.0,
    "stoi": 0.0,
    "estoi": 0.0,
    "csig": 1.0,
    "cbak": 1.0,
    "covl": 1.0,
    "dnsmos": 1.0,
    "segmental_snr": -10.0,
    "wer": 1.0,
}


def as_parameters(values: Mapping[str, Any]) -> Parameters:
    """A hashable form, the same whatever the order of the names."""
    return tuple(
        (name, json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value)
        for name, value in sorted(values.items())
    )


def value_text(value: Any) -> str:
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def parameters_text(parameters: Parameters) -> str:
    return ", ".join(value if name == OPAQUE else f"{name}={value_text(value)}" for name, value in parameters)


def snr_text(snr: float) -> str:
    return f"{snr:zg} dB".replace("-", "−")


def mixture_text(utterance: str, noise: str | None, snr: float | None) -> str:
    return ", ".join(
        filter(None, [utterance, noise, "" if snr is None or math.isnan(snr) else snr_text(snr)])
    )


def one_line(text: str) -> str:
    """Line breaks and control characters would break a table's row, or act on a terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]+", " ", text)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@dataclass(frozen=True)
class System:
    method: str
    parameters: Parameters
    vad: str
    control: bool

    @cached_property
    def name(self) -> str:
        return f"{self.method} ({parameters_text(self.parameters)})" if self.parameters else self.method

    @property
    def full_name(self) -> str:
        return self.name if self.vad == NO_VAD else f"{self.name}, {self.vad} VAD"

    @property
    def detector(self) -> tuple[str, Parameters]:
        return self.vad, tuple(pair for pair in self.parameters if pair[0].startswith("vad."))


@dataclass(frozen=True)
class Metric:
    column: str
    label: str
    higher_is_better: bool
    decimals: int = 2
    pooled_over_words: bool = False
    reduction: bool = False  # The column's fall from the unprocessed signal, in per cent

    @property
    def key(self) -> str:
        return f"{self.column}_reduction" if self.reduction else self.column

    @property
    def heading(self) -> str:
        return f"{self.label} {'↑' if self.higher_is_better else '↓'}"

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @property
    def worst_on_scale(self) -> float | None:
        return _WORST_ON_SCALE.get(self.column)
