"""How long trials will take, from what the same steps took before."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator

from repro.components.component import Component
from repro.experiment.cache import Cache
from repro.experiment.rows import Row

_UNKNOWN_COST = 0.01  # CPU seconds for each second of audio


def estimated_seconds(rows: Iterable[Row], cache: Cache) -> float:
    """The CPU time of the work that these rows still need."""
    measured = {name: json.loads(value) for name, value in cache.scope("costs").items()}
    return sum(
        row.case.seconds * measured.get(_name(step, row), step.entry.cost if step.entry else _UNKNOWN_COST)
        for row in rows
        for step, seconds in _steps(row)
        if seconds is None
    )


def remember_costs(rows: Iterable[Row], cache: Cache) -> None:
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for row in rows:
        for step, seconds in _steps(row):
            if seconds is not None:
                total = totals[_name(step, row)]
                total[0] += seconds
                total[1] += row.case.seconds
    cache.put(("costs", name, json.dumps(cpu / audio).encode()) for name, (cpu, audio) in totals.items())


def _steps(row: Row) -> Iterator[tuple[Component, float | None]]:
    if row.system.method:
        yield row.system.method.component, row.estimate.cpu_seconds if row.estimate else None
    for key, metric in row.metrics.items():
        score = row.score(key)
        yield metric.variant.component, score.cpu_seconds if score else None


def _name(step: Component, row: Row) -> str:
    return f"{step.kind} {step.name} {row.case.sample_rate}"
