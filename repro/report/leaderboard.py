"""The page's leaderboard. Every filter's numbers are computed here, so the page only shows and sorts."""

import math
from typing import Any

from repro.report.folder import Results
from repro.report.names import snr_text
from repro.report.score_tables import summary_cell
from repro.report.scores import Condition, Scores

MOST_CELLS = 80_000  # About 3 MB
MOST_SYSTEMS = 1_000


def leaderboard(results: Results) -> dict[str, Any]:
    settings: list[dict[str, Any]] = []
    room = MOST_CELLS
    for scores in results.settings:
        per_system = len(scores.conditions) * (len(results.metrics) + 1)
        fitting = min(MOST_SYSTEMS, room // per_system)
        if settings and fitting < len(scores.systems):
            break
        methods = [index for index in scores.ranking if index != scores.unprocessed][: max(fitting, 1)]
        kept = {*methods, scores.unprocessed}
        shown = [index for index in scores.ranking if index in kept]
        room -= per_system * len(shown)
        settings.append(_setting(scores, shown))
    total = sum(len(scores.systems) for scores in results.settings)
    return {
        "metrics": [{"heading": metric.heading, "sign": metric.sign} for metric in results.metrics],
        "settings": settings,
        "omitted": total - sum(len(setting["systems"]) for setting in settings),
    }


def _setting(scores: Scores, shown: list[int]) -> dict[str, Any]:
    systems = [scores.systems[index] for index in shown]
    return {
        "name": scores.name,
        "systems": [
            {"name": system.name, "vad": system.vad, "control": system.control} for system in systems
        ],
        "conditions": [_condition(scores, shown, condition) for condition in scores.conditions],
    }


def _condition(scores: Scores, shown: list[int], condition: Condition) -> dict[str, Any]:
    noise, snr = condition
    chosen = scores.where(noise, snr)
    columns = []
    for metric in scores.metrics:
        summary = scores.summary(metric, condition)
        values = [None if math.isnan(value) else float(f"{value:.7g}") for value in summary.value[shown]]
        cells = [summary_cell(summary, index, metric) for index in shown]
        columns.append(
            {
                "value": values,
                "text": [cell.text for cell in cells],
                "best": [int(cell.bold) for cell in cells],
            }
        )
    return {
        "noise": noise,
        "snr": snr,
        "snrText": None if snr is None else snr_text(snr),
        "n": int(chosen.sum()),
        "failed": scores.failed[shown][:, chosen].sum(axis=1).tolist(),
        "columns": columns,
    }
