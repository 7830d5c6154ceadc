"""How a metric appears in results."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from repro.components.catalog import METRICS
from repro.components.component import Component
from repro.components.lookup import check_recogniser

PESQ_LABELS = {"pesq_nb": "PESQ (narrow-band MOS-LQO)", "pesq_wb": "PESQ (wide-band MOS-LQO)"}


@dataclass(frozen=True)
class Column:
    name: str
    label: str
    higher_is_better: bool


def column_of(metric: Component, parameters: Mapping[str, Any], sample_rate: int) -> Column:
    """Also refuses a metric that could not run with these parameters."""
    if metric.entry is METRICS["wer"]:
        check_recogniser(parameters.get("recogniser", metric.parameters["recogniser"].default))
    if metric.entry is METRICS["pesq"]:
        from repro.metrics.pesq import column

        name = column(sample_rate, **parameters)
        return Column(name, PESQ_LABELS[name], True)
    if metric.entry:
        return Column(metric.name, metric.entry.label, metric.entry.higher_is_better)
    return Column(metric.name, metric.name, bool(getattr(metric.function, "higher_is_better", True)))
