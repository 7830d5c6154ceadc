"""Rows as the three tables of a result folder."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import pandas as pd

from repro.experiment.grid import label
from repro.experiment.rows import Row
from repro.experiment.systems import KEY_COLUMNS
from repro.methods.noise_frames import FALLBACK_NOTE
from repro.metrics.wer import word_count


def params_of(row: Row) -> str:
    return label(row.system.shown | row.condition.setting)


def result_tables(rows: Sequence[Row]) -> dict[str, pd.DataFrame]:
    """Timings have their own table, so that the other two are the same on every run."""
    keys = pd.DataFrame(map(_key, rows), columns=KEY_COLUMNS)
    words = cache(word_count)

    def of_estimate(name: str) -> Callable[[Row], Any]:
        return lambda row: getattr(row.estimate, name) if row.estimate and not row.error else None

    def table(columns: dict[str, tuple[Callable[[Row], Any], str]]) -> pd.DataFrame:
        return keys.assign(
            **{name: pd.Series(list(map(get, rows)), dtype=kind) for name, (get, kind) in columns.items()}
        )

    values = pd.DataFrame([_values(row) for row in rows], dtype=float)
    details = {
        "noise_file": (lambda row: row.case.noise_file, "str"),
        "noise_offset": (lambda row: row.case.noise_offset, "Int64"),
        "words": (lambda row: words(row.case.transcript) if row.case.transcript else None, "Int64"),
        "vad_miss": (lambda row: row.vad_errors[0], "float"),
        "vad_false_alarm": (lambda row: row.vad_errors[1], "float"),
        "fallback": (lambda row: int(bool(row.estimate and FALLBACK_NOTE in row.estimate.notes)), "int"),
        "lag": (of_estimate("lag"), "Int64"),
        "speech_model": (_speech_model, "str"),
        "notes": (_notes, "str"),
    }
    timings = {
        "audio_seconds": (lambda row: row.case.seconds, "float"),
        "cpu_seconds": (of_estimate("cpu_seconds"), "float"),
    }
    scores = pd.concat([table({"error": (lambda row: row.failure, "str")}), values], axis=1)
    return {"scores": scores, "details": table(details), "timings": table(timings).round({"cpu_seconds": 5})}


def _key(row: Row) -> tuple[Any, ...]:
    case, system = row.case, row.system
    return (
        case.utterance.name,
        case.utterance.speaker,
        case.noise,
        case.snr_db,
        system.name,
        params_of(row),
        system.vad_name,
    )


def _values(row: Row) -> dict[str, float | None]:
    scores = {
        metric.column.name: None if row.error else row.score(key) for key, metric in row.metrics.items()
    }
    return {name: score.value if score else None for name, score in scores.items()}


def _speech_model(row: Row) -> str:
    training = row.case.training
    if not (training and row.system.model_key):
        return ""
    return f"{'speaker' if training.speaker else 'pooled'}, {training.seconds:.0f} s"


def _notes(row: Row) -> str:
    sources = [row.case, row, row.estimate, *map(row.score, row.metrics)]
    return "; ".join(dict.fromkeys(note for source in sources if source for note in source.notes))  # type: ignore[attr-defined]
