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
        row.case.seconds * measured.get(name, step.entry.cost if step.entry else _UNKNOWN_COST)
        for row in rows
        for name, step, seconds in _steps(row)
        if seconds is None
    )


def remember_costs(rows: Iterable[Row], cache: Cache) -> None:
    totals: dict[str, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for row in rows:
        for name, _, seconds in _steps(row):
            if seconds is not None:
                totals[name][0] += seconds
                totals[name][1] += row.case.seconds
    cache.put(("costs", name, json.dumps(cpu / audio).encode()) for name, (cpu, audio) in totals.items())


def _steps(row: Row) -> Iterator[tuple[str, Component, float | None]]:
    """Each step's name in the cache, its component, and its time if it has run."""
    rate = row.case.sample_rate
    if row.system.method:
        method = row.system.method.component
        # A parameter can change the time a hundredfold. For a plug-in, other values are still the best guide.
        name = row.system.slot if method.entry else method.name
        yield f"method {name} {rate}", method, row.estimate.cpu_seconds if row.estimate else None
    for key, metric in row.metrics.items():
        score = row.score(key)
        yield (
            f"metric {metric.column.name} {rate}",
            metric.variant.component,
            score.cpu_seconds if score else None,
        )
