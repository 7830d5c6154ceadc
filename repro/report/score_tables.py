"""The leaderboard, the differences from the baseline, and each metric by noise and SNR."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd

from repro.report.captions import BOLD, scores_caption, sentences
from repro.report.folder import Results
from repro.report.names import NO_VAD, UNPROCESSED, Metric, System, parameters_text, snr_text
from repro.report.scores import Scores, Summary
from repro.report.statistics import ALPHA, holm
from repro.report.table import NOTHING, Cell, Table, interval_columns, number_text

DAGGER = "†k: k failed trials are counted in that mean."


class SystemRows:
    """Collects a table whose rows begin with a system, and with its setting where the run has any."""

    def __init__(self, results: Results) -> None:
        self._with_setting = any(scores.setting for scores in results.settings)
        self._rows: list[list[Cell]] = []
        self._data: dict[str, list[Any]] = defaultdict(list)

    def show(self, scores: Scores, system: System, cells: list[Cell]) -> None:
        setting = [Cell(scores.name)] if self._with_setting else []
        self._rows.append([*setting, Cell(system.name, italic=system.control), Cell(system.vad), *cells])

    def record(self, scores: Scores, indices: list[int], columns: dict[str, Any]) -> None:
        """Add a CSV row for each of these systems. A column is one value, or one for each of them."""
        systems = [scores.systems[index] for index in indices]
        names = {
            **({"setting": scores.name} if self._with_setting else {}),
            "method": [system.method for system in systems],
            "params": [parameters_text(system.parameters) for system in systems],
            "vad": [system.vad for system in systems],
            "control": [system.control for system in systems],
        }
        for name, values in (*names.items(), *columns.items()):
            values = values.tolist() if isinstance(values, np.ndarray) else values
            self._data[name] += values if isinstance(values, list) else [values] * len(indices)

    def table(self, name: str, title: str, caption: str, header: list[str], alignment: str) -> Table:
        names = ["Setting"] * self._with_setting + ["Method", "VAD"]
        if any("†" in cell.text for row in self._rows for cell in row[len(names) :]):
            caption = sentences(caption, DAGGER)
        return Table(
            name,
            title,
            caption,
            names + header,
            "l" * len(names) + alignment,
            self._rows,
            pd.DataFrame(self._data),
        )

    def __bool__(self) -> bool:
        return bool(self._rows)


def summary_cell(summary: Summary, index: int, metric: Metric) -> Cell:
    value, margin, failures = (
        summary.value.item(index),
        summary.margin.item(index),
        summary.failures.item(index),
    )
    text = number_text(value, metric.decimals, margin, failures)
    return Cell(text, bold=bool(summary.best[index]))


def _summary_columns(name: str, summary: Summary, order: list[int]) -> dict[str, Any]:
    return {
        **interval_columns(name, summary.value[order], summary.margin[order]),
        f"{name}_n": summary.mixtures,
        f"{name}_failures": summary.failures[order],
        f"{name}_best": summary.best[order],
    }


def summary_caption(results: Results) -> str:
    return sentences(
        scores_caption(results, results.metrics),
        BOLD,
        "n: mixtures. Failed: trials with any score missing.",
        f"No trial has a score for: {', '.join(results.unscored)}." if results.unscored else "",
    )


def summary_table(results: Results) -> Table:
    rows = SystemRows(results)
    for scores in results.settings:
        mixtures, failed, order = scores.failed.shape[1], scores.failed.sum(axis=1), scores.ranking
        summaries = {metric: scores.summary(metric) for metric in results.metrics}
        for index in order:
            cells = [summary_cell(summary, index, metric) for metric, summary in summaries.items()]
            rows.show(scores, scores.systems[index], [*cells, Cell(str(mixtures)), Cell(str(failed[index]))])
        columns = {"n": mixtures, "failed": failed[order]}
        for metric, summary in summaries.items():
            columns |= _summary_columns(metric.key, summary, order)
        rows.record(scores, order, columns)
    header = [*(metric.heading for metric in results.metrics), "n", "Failed"]
    return rows.table("summary", "Mean scores", summary_caption(results), header, "r" * len(header))


def condition_table(results: Results, metric: Metric) -> Table | None:
    if all(len(scores.conditions) == 1 for scores in results.settings):
        return None
    snrs = sorted({snr for scores in results.settings for _, snr in scores.conditions if snr is not None})
    rows = SystemRows(results)
    for scores in results.settings:
        summaries = {condition: scores.summary(metric, condition) for condition in scores.conditions}
        for noise in [*scores.separate_noises, None]:
            line = [summaries.get((noise, snr)) for snr in [*snrs, None]]
            for index in scores.ranking:
                cells = [
                    summary_cell(summary, index, metric) if summary else Cell(NOTHING) for summary in line
                ]
                rows.show(scores, scores.systems[index], [Cell("All" if noise is None else noise), *cells])
        for (noise, snr), summary in summaries.items():
            condition = {"noise": noise, "snr_db": snr}
            rows.record(
                scores, scores.ranking, condition | _summary_columns(metric.key, summary, scores.ranking)
            )
    header = ["Noise", *(snr_text(snr) for snr in snrs), "All"]
    caption = sentences(scores_caption(results, [metric]), BOLD)
    title = f"{metric.label} by noise and input SNR"
    return rows.table(f"{metric.key}_by_condition", title, caption, header, "l" + "r" * (len(snrs) + 1))


def baseline_method(results: Results) -> str:
    methods = results.trials["method"].unique().tolist()
    wanted = results.report_option("baseline") or UNPROCESSED
    return wanted if wanted in methods else methods[0]


def _baselines(scores: Scores, method: str) -> dict[int, int]:
    """For each system, the baseline's system that is most like it: its detector, else its VAD, else any."""
    candidates = [index for index, system in enumerate(scores.systems) if system.method == method]
    candidates.sort(key=lambda index: len(scores.systems[index].parameters))  # Defaults come first
    if not candidates:
        return {}
    by_detector = {scores.systems[index].detector: index for index in reversed(candidates)}
    by_vad = {scores.systems[index].vad: index for index in reversed(candidates)}
    # A method with no VAD has no help from the clean signal, so its fair match has none either.
    blind = next(by_vad[vad] for vad in [NO_VAD, *scores.vads] if vad in by_vad)
    matches = {}
    for index in scores.ranking:
        system = scores.systems[index]
        matches[index] = by_detector.get(system.detector, by_vad.get(system.vad, blind))
    return {index: match for index, match in matches.items() if index != match}


def difference_table(results: Results) -> Table | None:
    method, rows = baseline_method(results), SystemRows(results)
    for scores in results.settings:
        matches = _baselines(scores, method)
        if not matches or not results.metrics:
            continue
        own, other = list(matches), list(matches.values())
        names = [scores.systems[index].full_name for index in other]
        columns: dict[str, Any] = {"baseline": names}
        cells = [[Cell(name)] for name in names]
        for metric in results.metrics:
            mean = scores.mean(metric, scores.where())
            difference, summary = mean[own] - mean[other], scores.summary(metric)
            adjusted, failures = holm(difference.p_value), summary.failures[own] + summary.failures[other]
            columns |= interval_columns(metric.key, difference.value, difference.margin)
            columns |= {f"{metric.key}_p": difference.p_value, f"{metric.key}_p_holm": adjusted}
            columns |= {f"{metric.key}_n": summary.mixtures, f"{metric.key}_failures": failures}
            for at, line in enumerate(cells):
                text = number_text(difference.value[at], metric.decimals, difference.margin[at], failures[at])
                line += [Cell(text), Cell(_p_text(adjusted[at]))]
        for index, line in zip(own, cells, strict=True):
            rows.show(scores, scores.systems[index], line)
        rows.record(scores, own, columns)
    caption = sentences(
        "Each system minus the baseline, on the same mixtures.",
        scores_caption(results, results.metrics),
        "Each interval stands alone; p is Holm-corrected over the systems of one metric (*: below 0.05).",
    )
    header = ["Baseline", *(text for metric in results.metrics for text in (metric.heading, "p"))]
    title = f"Paired differences from {method}"
    return (
        rows.table("differences", title, caption, header, "l" + "rr" * len(results.metrics)) if rows else None
    )


def _p_text(p: float) -> str:
    if math.isnan(p):
        return NOTHING
    return ("<0.001" if p < 0.001 else f"{p:.3f}") + "*" * int(p < ALPHA)
