"""The few cases that the report lets users hear and that the papers' figures are drawn from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from repro.data.library import Library
from repro.experiment.cases import Case
from repro.experiment.plan import Condition
from repro.experiment.result_tables import params_of
from repro.experiment.rows import Row
from repro.experiment.runner import Runner
from repro.experiment.systems import System

MOST_SECONDS = 15
_RANKED_BY = ("pesq_wb", "pesq_nb", "si_sdr_improvement", "snr_improvement")
_FIGURE_NOISES = ("machine_gun", "gunfire")


@dataclass
class Example:
    rows: list[Row] = field(default_factory=list)
    reasons: list[dict[str, str]] = field(default_factory=list)
    figure: bool = False


def choose_examples(rows: Sequence[Row], paper: str | None) -> list[Example]:
    """Each method's best, median and worst case. A swept method is heard at its best point for each VAD."""
    condition = rows[0].condition
    rows = [row for row in rows if row.condition is condition]
    columns = {metric.column.name: metric.column for metric in condition.metrics}
    column = columns[next((name for name in _RANKED_BY if name in columns), next(iter(columns)))]
    scored: dict[System, list[tuple[float, Row]]] = {}
    for row in rows:
        score = next(row.score(key) for key, metric in row.metrics.items() if metric.column == column)
        if score and score.value is not None and not row.error:
            scored.setdefault(row.system, []).append(
                (score.value if column.higher_is_better else -score.value, row)
            )
    ranked = sorted(
        scored, key=lambda system: (len(scored[system]), sum(value for value, _ in scored[system]))
    )
    heard = set({(system.name, system.vad_name): system for system in ranked}.values())

    examples: dict[Case, Example] = {}
    for system in {system.name: system for system in ranked if not system.is_control}.values():
        ordered = [row for _, row in sorted(scored[system], key=lambda item: item[0])]
        for rank, row in (
            ("best", ordered[-1]),
            ("median", ordered[len(ordered) // 2]),
            ("worst", ordered[0]),
        ):
            examples.setdefault(row.case, Example()).reasons.append(
                _names(row) | {"rank": rank, "metric": column.name}
            )
    if paper == "nmf2008":
        examples.setdefault(_figure_case(condition), Example()).figure = True
    for row in rows:
        if row.case in examples and row.system in heard and not row.error and not row.system.is_control:
            examples[row.case].rows.append(row)
    return [example for example in examples.values() if example.rows]


def write_examples(examples: Sequence[Example], runner: Runner, library: Library, folder: Path) -> None:
    folder.mkdir()
    index = [
        _written(example, f"{number:03d}", runner, library, folder) for number, example in enumerate(examples)
    ]
    (folder / "index.json").write_text(json.dumps(index, indent=1), encoding="utf-8")


def _figure_case(condition: Condition) -> Case:
    return min(condition.cases, key=lambda case: (case.noise not in _FIGURE_NOISES, abs(case.snr_db)))


def _names(row: Row) -> dict[str, str]:
    return {"method": row.system.name, "params": params_of(row), "vad": row.system.vad_name}


def _written(example: Example, stem: str, runner: Runner, library: Library, folder: Path) -> dict[str, Any]:
    case = example.rows[0].case
    mixture, rate = case.load(), case.sample_rate
    span = slice(MOST_SECONDS * rate)
    signals = {f"{stem}-clean.flac": mixture.clean[span]}
    if mixture.noisy is not None:
        signals[f"{stem}-noisy.flac"] = mixture.noisy[span]
    estimates, speech = [], {}
    for number, row in enumerate(example.rows):
        if audio := runner.audio(row, library):
            estimates.append(_names(row) | {"file": f"{stem}-{number}.flac"})
            signals[estimates[-1]["file"]] = audio[0][span]
            if audio[1] is not None:
                edges = np.flatnonzero(np.diff(audio[1][span], prepend=False, append=False))
                speech[row.system.vad_name] = (edges.reshape(-1, 2) / rate).round(3).tolist()
    peaks = [float(np.abs(signal).max()) for signal in signals.values()]
    # One gain keeps the levels comparable. Only an output far louder than its input is turned down further.
    peak = min(max(peaks), 4 * max(peaks[:2])) or 1.0
    for (name, signal), own in zip(signals.items(), peaks, strict=True):
        soundfile.write(folder / name, signal * (0.95 / max(peak, own)), rate, "PCM_16")
    return {
        "utterance": case.utterance.name,
        "noise": case.noise,
        "snr_db": None if np.isnan(case.snr_db) else case.snr_db,
        "setting": example.rows[0].condition.setting,
        "sample_rate": rate,
        "reasons": example.reasons,
        "figure": example.figure,
        "clean": f"{stem}-clean.flac",
        "noisy": None if mixture.noisy is None else f"{stem}-noisy.flac",
        "estimates": estimates,
        "speech": speech,
    }
