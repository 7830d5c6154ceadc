"""Figures that follow a sweep: curves for one parameter, heat maps for two, and quality against CPU time.

With three or more, each parameter gets a curve through the best variant, the others held at their best.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator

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
from repro.report.names import NO_VAD, UNPROCESSED, Metric, System, as_parameters, parameters_text, value_text
from repro.report.scores import Scores
from repro.report.style import DASHES, FONT_SIZE, Look, method_looks
from repro.report.table import number_text

_MOST_EVEN_STEPS = 12  # Up to this many values are spaced evenly, which suits grids such as 0, 0.03, 0.1, 0.3
_DEFAULT = "default"


class Variant(NamedTuple):
    scores: Scores
    place: int  # Among the setting's systems
    values: dict[str, Any]  # Its own parameters and its setting's

    @property
    def system(self) -> System:
        return self.scores.systems[self.place]

    def value(self, name: str) -> Any:
        return self.values.get(name, _DEFAULT)


Family = list[Variant]  # The variants of one method under one VAD


def sweep_figures(results: Results) -> list[Picture]:
    if not results.metrics:
        return []
    by_system: dict[tuple[str, str], Family] = defaultdict(list)
    for scores in results.settings:
        for place, system in enumerate(scores.systems):
            by_system[system.method, system.vad].append(
                Variant(scores, place, dict(scores.setting + system.parameters))
            )
    families = list(by_system.values())

    pictures = []
    curves: dict[str, list[Family]] = defaultdict(list)
    for family in families:
        swept = _swept(family)
        if len(swept) == 1:
            curves[swept[0]].append(family)
        elif len(swept) == 2 and not family[0].system.control:
            pictures.append(_heat_maps(results, family, *swept))
        elif swept and not family[0].system.control:
            best = _best(family, results.metrics[0])
            for name in swept:
                held = {other: best.value(other) for other in swept if other != name}
                through = [each for each in family if all(each.value(other) == held[other] for other in held)]
                values = parameters_text(as_parameters(held))
                note = f"Held at their best on {results.metrics[0].label}: {values}."
                pictures.append(_curves(results, f"sweep_{_stem(family)}_{name}", name, [through], note))
    for name, swept_families in curves.items():
        pictures.append(_curves(results, f"sweep_{name}", name, swept_families, ""))

    methods = [family for family in families if not family[0].system.control]
    if pictures or len({family[0].system.method for family in methods}) > 2:
        pictures += _against_cpu_time(results, methods)
    return pictures


def _swept(family: Family) -> list[str]:
    names = sorted({name for variant in family for name in variant.values})
    return [name for name in names if len({variant.value(name) for variant in family}) > 1]


def _stem(family: Family) -> str:
    system = family[0].system
    return system.method if system.vad == NO_VAD else f"{system.method}_{system.vad}"


def _label(family: Family) -> str:
    system = family[0].system
    return system.method if system.vad == NO_VAD else f"{system.method}, {system.vad} VAD"


def _means(variants: Sequence[Variant], metric: Metric) -> tuple[np.ndarray, np.ndarray]:
    summaries = [(variant.scores.summary(metric), variant.place) for variant in variants]
    return np.array([each.value[at] for each, at in summaries]), np.array(
        [each.margin[at] for each, at in summaries]
    )


def _best(family: Family, metric: Metric) -> Variant:
    return family[int(np.argmax(np.nan_to_num(metric.sign * _means(family, metric)[0], nan=-np.inf)))]


def _failure_note(families: Iterable[Family]) -> str:
    return failure_note(
        sum(
            int(
                np.any([grid.failed[variant.place] for grid in variant.scores.charged.values()], axis=0).sum()
            )
            for family in families
            for variant in family
        )
    )


def _levels(variants: Iterable[Variant], name: str) -> list[Any]:
    """A parameter's values: numbers in order, then the others."""
    values = {variant.value(name) for variant in variants}
    return sorted(values, key=lambda value: (0, value) if _is_number(value) else (1, str(value)))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _looks(results: Results, families: Sequence[Family]) -> tuple[list[Look], dict[str, Look]]:
    """Each family's look, and the legend. Colour tells methods apart; dashes and filling tell VADs apart."""
    by_method = method_looks(results.trials["method"].unique())
    systems = [family[0].system for family in families]
    vads = sorted({system.vad for system in systems} - {NO_VAD}, key=lambda vad: (vad != "ideal", vad))
    by_vad = {vad: Look("#444444", "o", DASHES[at % len(DASHES)], at % 2 == 1) for at, vad in enumerate(vads)}
    looks = [
        by_vad[system.vad]._replace(colour=look.colour, marker=look.marker)
        if system.vad in vads[1:]
        else look
        for system, look in ((system, by_method[system.method]) for system in systems)
    ]
    if len(vads) < 2:
        return looks, dict(zip(map(_label, families), looks, strict=True))
    legend = {system.method: by_method[system.method] for system in systems}
    plain = f"{vads[0]} VAD" + ", or none" * any(system.vad == NO_VAD for system in systems)
    return looks, legend | {plain if vad == vads[0] else f"{vad} VAD": look for vad, look in by_vad.items()}


def _metric_panels(results: Results, **options: Any) -> Canvas:
    count = len(results.metrics)
    canvas = Canvas(results, count, 2 if count <= 6 else 3, **options)
    for panel, metric in enumerate(results.metrics):
        canvas.title(panel, metric.heading)
    return canvas


def _panel_size(results: Results) -> tuple[float, float]:
    return (2.8, 1.9) if len(results.metrics) == 1 else (1.85, 1.4)


def _curves(results: Results, stem: str, name: str, families: list[Family], note: str) -> Picture:
    levels = _levels((variant for family in families for variant in family), name)
    to_scale = len(levels) > _MOST_EVEN_STEPS and all(
        _is_number(level) and np.isfinite(level) for level in levels
    )
    places = dict(zip(levels, levels if to_scale else range(len(levels)), strict=True))
    families = [sorted(family, key=lambda variant: places[variant.value(name)]) for family in families]
    looks, legend = _looks(results, families)
    # Where all variants share their mixtures, the unprocessed signal is one level line.
    shared, *others = {variant.scores for family in families for variant in family}
    reference = shared.unprocessed if not others else None
    if reference is not None:
        legend[UNPROCESSED] = method_looks([])[UNPROCESSED]

    size, note = _panel_size(results), sentences(note, _failure_note(families))
    canvas = _metric_panels(results, size=size, gap=(0.5, 0.45), left=0.5, legend=legend, note=note)
    for axes, metric in zip(canvas.axes, results.metrics, strict=True):
        values, margins = map(list, zip(*(_means(family, metric) for family in families), strict=True))
        for family, look, value, margin in zip(families, looks, values, margins, strict=True):
            x = np.array([places[variant.value(name)] for variant in family], float)
            draw_curve(axes, x, value, margin, look)
        if reference is not None:
            level, look = shared.summary(metric).value[[reference]], legend[UNPROCESSED]
            axes.axhline(level[0], color=look.colour, linestyle=look.dashes)
            values, margins = [*values, level], [*margins, np.zeros(1)]
        scale_y(axes, value_range(values, margins))
        if to_scale:
            _scale_x(axes, levels[0], levels[-1], logarithmic=levels[0] > 0 and levels[-1] >= 100 * levels[0])
        else:
            axes.set_xlim(-0.3, len(levels) - 0.7)
            mark_x(axes, range(len(levels)), [value_text(level) for level in levels], size[0])
    canvas.label_axes(name)
    return canvas.picture(stem, f"Scores against {name}", scores_caption(results, results.metrics))


def _scale_x(axes: Axes, low: float, high: float, logarithmic: bool) -> None:
    if logarithmic:
        powers = np.arange(np.floor(np.log10(low / 1.01)), np.ceil(np.log10(high * 1.01)) + 1)
        axes.set_xscale("log")
        axes.xaxis.set_minor_locator(NullLocator())
        axes.set_xlim(10 ** powers[0], 10 ** powers[-1])
        mark_x(axes, (10**powers).tolist(), [tick_text(10**power) for power in powers], 1.85)
    else:
        axes.set_xlim(low - 0.03 * (high - low), high + 0.03 * (high - low))
        axes.locator_params(axis="x", nbins=4)


def _heat_maps(results: Results, family: Family, across: str, up: str) -> Picture:
    xs, ys = (_levels(family, name) for name in (across, up))
    column_of, row_of = ({level: at for at, level in enumerate(levels)} for levels in (xs, ys))
    columns = [column_of[variant.value(across)] for variant in family]
    rows = [row_of[variant.value(up)] for variant in family]
    annotated = len(xs) <= 7 and len(ys) <= 10
    size = (max(_panel_size(results)[0], 0.38 * len(xs) * annotated), 1.6)
    step = -(-len(ys) // 10)
    row_labels = [wrapped(value_text(level), 0.9) for level in ys[::step]]
    room = 0.15 + CHARACTER * max(map(len, row_labels))
    note = sentences(
        f"{_label(family)}. Yellow is better, and the best is outlined.", _failure_note([family])
    )
    bar = 0 if annotated else 0.55
    canvas = _metric_panels(
        results, size=size, gap=(room + bar, 0.45), left=room + 0.22, right=0.1 + bar, note=note
    )
    for axes, metric in zip(canvas.axes, results.metrics, strict=True):
        grid = np.full((len(ys), len(xs)), np.nan)
        grid[rows, columns] = _means(family, metric)[0]
        colours = "cividis" if metric.higher_is_better else "cividis_r"
        image = axes.pcolormesh(np.arange(len(xs)), np.arange(len(ys)), grid, cmap=colours)
        if not np.isnan(grid).all():
            row, column = divmod(int(np.nanargmax(metric.sign * grid)), len(xs))
            outline = (
                column + np.array([-0.5, 0.5, 0.5, -0.5, -0.5]),
                row + np.array([-0.5, -0.5, 0.5, 0.5, -0.5]),
            )
            axes.plot(*outline, color="#CC3311", scalex=False, scaley=False, clip_on=False, zorder=3)
        if annotated:
            for (row, column), value in np.ndenumerate(grid):
                dark = not np.isnan(value) and np.mean(image.to_rgba(np.array([value]))[0][:2]) < 0.5
                text, ink = number_text(value, metric.decimals), "white" if dark else "black"
                axes.text(column, row, text, ha="center", va="center", size=FONT_SIZE - 1.5, color=ink)
        else:
            canvas.figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.05, 1)))
        mark_x(axes, range(len(xs)), [value_text(level) for level in xs], size[0])
        axes.set_yticks(range(0, len(ys), step), row_labels)
    canvas.label_axes(across, up)
    title = f"{_label(family)}: {across} × {up}"
    return canvas.picture(f"sweep_{_stem(family)}", title, scores_caption(results, results.metrics))


def _against_cpu_time(results: Results, families: list[Family]) -> list[Picture]:
    timed = [
        [each for each in family if 0 < each.scores.cpu_load[each.place] < np.inf] for family in families
    ]
    timed = [family for family in timed if family]
    if not timed:
        return []
    loads = [np.array([1000 * each.scores.cpu_load[each.place] for each in family]) for family in timed]
    looks, legend = _looks(results, timed)
    legend = {label: look._replace(dashes="none") for label, look in legend.items()}
    canvas = _metric_panels(
        results,
        size=_panel_size(results),
        gap=(0.5, 0.45),
        left=0.5,
        right=0.2,
        legend=legend,
        note=_failure_note(timed),
    )
    for axes, metric in zip(canvas.axes, results.metrics, strict=True):
        values, margins = zip(*(_means(family, metric) for family in timed), strict=True)
        for look, load, value, margin in zip(looks, loads, values, margins, strict=True):
            draw_curve(axes, load, value, margin, look._replace(dashes="none"))
        scale_y(axes, value_range(values, margins))
        _scale_x(axes, min(map(min, loads)), max(map(max, loads)), logarithmic=True)
    canvas.label_axes("CPU time (ms per second of audio)")
    return [canvas.picture("cpu_time", "Quality against CPU time", scores_caption(results, results.metrics))]
