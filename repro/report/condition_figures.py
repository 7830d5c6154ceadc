"""Each metric against input SNR, with a panel for each noise and VAD."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from repro.report.canvas import (
    CHARACTER,
    Canvas,
    Picture,
    draw_curve,
    mark_x,
    scale_y,
    tick_text,
    value_range,
    wrapped,
)
from repro.report.captions import failure_note, scores_caption, sentences
from repro.report.folder import Results
from repro.report.names import NO_VAD, Metric
from repro.report.scores import Scores
from repro.report.style import DASHES, Look, method_looks

MOST_NOISE_PANELS = 6


class MetricFigures:
    """Draws each figure once: a paper's figure is often one that the run has anyway."""

    def __init__(self, results: Results) -> None:
        self._results = results
        self._drawn: dict[tuple[Scores, Metric, tuple[int, ...]], Picture] = {}

    def draw(self, scores: Scores, metric: Metric, methods: Collection[str] | None = None) -> Picture:
        """A figure of all systems, or of some methods' only."""
        shown, thinned = _shown_systems(scores, methods)
        key = (scores, metric, tuple(shown))
        if key not in self._drawn:
            failures = int(scores.charged[metric.column].failed[shown].sum())
            note = sentences(
                f"Setting: {scores.name}." if scores.setting else "",
                f"Of many variants, the best on {scores.metrics[0].label} is shown." if thinned else "",
                failure_note(failures),
            )
            canvas = (_curves if scores.snrs else _dots)(self._results, scores, metric, shown, note)
            title = f"{metric.label} against input SNR" if scores.snrs else metric.label
            caption = scores_caption(self._results, [metric], [scores])
            self._drawn[key] = canvas.picture(metric.key, title, caption)
        return self._drawn[key]


def _shown_systems(scores: Scores, methods: Collection[str] | None) -> tuple[list[int], bool]:
    variants: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index in scores.ranking:
        system = scores.systems[index]
        if methods is None or system.method in methods:
            variants[system.method, system.vad].append(index)
    kept = [indices if len(indices) <= len(DASHES) else indices[:1] for indices in variants.values()]
    first = {system.method: at for at, system in reversed(list(enumerate(scores.systems)))}
    shown = sorted(
        (index for indices in kept for index in indices),
        key=lambda at: (scores.systems[at].control, first[scores.systems[at].method], at),
    )
    return shown, len(shown) < sum(map(len, variants.values()))


def _legend(scores: Scores, shown: list[int]) -> dict[str, Look]:
    looks = method_looks(system.method for system in scores.systems)
    legend: dict[str, Look] = {}
    seen: dict[str, int] = defaultdict(int)
    for system in (scores.systems[index] for index in shown):
        if system.name not in legend:
            look, earlier = looks[system.method], seen[system.method]
            legend[system.name] = look._replace(dashes=DASHES[earlier % len(DASHES)]) if earlier else look
            seen[system.method] += 1
    return legend


def _curves(results: Results, scores: Scores, metric: Metric, shown: list[int], note: str) -> Canvas:
    pooled = len(scores.noises) > MOST_NOISE_PANELS or results.report_option("paper") == "si2012"
    noises: list[str | None] = [None] if pooled or len(scores.noises) == 1 else [*scores.noises]
    in_use = {scores.systems[index].vad for index in shown}
    vads = [vad for vad in scores.vads if vad in in_use] or [NO_VAD]
    panels = [(noise, vad) for noise in noises for vad in vads]
    legend = _legend(scores, shown)
    crowded = len(legend) > 9
    size = (
        (2.8, 2.6 if crowded else 1.9)
        if len(panels) == 1
        else (1.95, 1.9 if crowded or len(panels) < 3 else 1.3)
    )
    by_row = len(vads) > 1  # A row is then one noise, and has a scale of its own
    canvas = Canvas(results, len(panels), len(vads) if by_row else 2, size=size, legend=legend, note=note)

    snrs = np.array(scores.snrs)
    step = np.diff(snrs).min() if len(snrs) > 1 else 1.0
    # A small sideways shift keeps the bars of different systems apart.
    spread = step * (min(0.3, 0.03 * len(legend)) if len(snrs) > 1 else 0.5)
    shift = dict(
        zip(legend, spread * (np.arange(len(legend)) - (len(legend) - 1) / 2) / len(legend), strict=True)
    )
    values, margins = {}, {}
    for noise in noises:
        summaries = [scores.summary(metric, (noise, snr)) for snr in scores.snrs]
        values[noise] = np.array([summary.value for summary in summaries]).T
        margins[noise] = np.array([summary.margin for summary in summaries]).T

    for panel, (noise, vad) in enumerate(panels):
        axes = canvas.axes[panel]
        for index in reversed(shown):
            system = scores.systems[index]
            if system.vad in (vad, NO_VAD):
                draw_curve(
                    axes,
                    snrs + shift[system.name],
                    values[noise][index],
                    margins[noise][index],
                    legend[system.name],
                )
        together = [noise] if by_row else noises
        limits = value_range(
            *([table[each][shown].ravel() for each in together] for table in (values, margins))
        )
        scale_y(axes, limits, labelled=panel % canvas.columns == 0)
        axes.set_xlim(snrs[0] - 0.35 * step, snrs[-1] + 0.35 * step)
        places = scores.snrs if canvas.is_lowest(panel) else []
        mark_x(axes, places, [tick_text(snr) for snr in places], size[0])
        all_noises = scores.noises[0] if len(scores.noises) == 1 else f"{len(scores.noises)} noises"
        parts = [all_noises if noise is None else noise, "" if vad == NO_VAD else f"{vad} VAD"]
        canvas.title(panel, ", ".join(filter(None, parts)))
    canvas.label_axes("Input SNR (dB)", metric.label)
    return canvas


def _dots(results: Results, scores: Scores, metric: Metric, shown: list[int], note: str) -> Canvas:
    """Where the input SNR is unknown: one mean for each system."""
    looks, summary = method_looks(system.method for system in scores.systems), scores.summary(metric)
    labels = [wrapped(scores.systems[index].full_name, 2.4) for index in shown]
    left = 0.25 + CHARACTER * max(map(len, labels))
    canvas = Canvas(results, 1, 1, size=(2.4, 0.2 * len(shown) + 0.2), left=left, right=0.2, note=note)
    axes = canvas.axes[0]
    for place, index in enumerate(shown):
        look = looks[scores.systems[index].method]
        margin = np.nan_to_num(summary.margin[index])
        axes.errorbar(summary.value[index], place, xerr=margin, color=look.colour, marker=look.marker or "o")
    axes.set_yticks(range(len(shown)), labels)
    axes.set(ylim=(len(shown) - 0.4, -0.6), xlim=value_range([summary.value[shown]], [summary.margin[shown]]))
    axes.locator_params(axis="x", nbins=5)
    canvas.label_axes(metric.label)
    return canvas
