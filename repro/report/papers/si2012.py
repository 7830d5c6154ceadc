"""Kristjansson and Hughes (2012): the claims, Table 1, and Figs. 1 to 3."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from repro.audio.stft import Stft
from repro.report.canvas import Canvas, Picture
from repro.report.captions import data_caption, scores_caption, sentences
from repro.report.claims import Claim, Finding, Mean, Missing, above_zero, claims_table, judge, only_system
from repro.report.condition_figures import MetricFigures
from repro.report.examples import Examples
from repro.report.folder import Results
from repro.report.names import NO_VAD, UNPROCESSED, Metric, counted
from repro.report.score_tables import SystemRows
from repro.report.scores import Scores
from repro.report.statistics import combine
from repro.report.style import LINE_SPACING, Look
from repro.report.table import Cell, Table, interval_columns, number_text

MAX, INTERSECTIONS, ALGONQUIN = "max", "spectral_intersections", "algonquin"
NAMES = {MAX: "Max", INTERSECTIONS: "Spectral Intersections", ALGONQUIN: "Algonquin"}
# The paper's Table 1: relative WER reduction in per cent, over 10 to 20 dB and at 10 dB.
PUBLISHED = {MAX: (2.7, 4.6), INTERSECTIONS: (4.0, 7.6), ALGONQUIN: (4.8, 7.0)}
NOISIEST_DB = 10.0
SHORTFALL = 0.25  # What "approaches" allows; in the paper, Spectral Intersections falls short by a sixth
_QUIETEST_BIN = 1e-3  # Below this, a bin's phase is that of the 16-bit rounding
_BLUE, _GREEN, _RED, _GREY = "#0072B2", "#009E73", "#D55E00", "#999999"


def tables(results: Results) -> list[Table]:
    reason = (
        "The words were not counted."
        if results.metric("wer")
        else "wer was not measured: add it to metrics=."
    )
    metric = results.metric("wer_reduction") or reason
    claims = [
        claim
        for scores in results.settings
        for vad in _vads(scores)
        for claim in _claims(scores, metric, vad)
    ]
    rules = "Measures are of relative WER reduction from the unprocessed signal, in percentage points."
    return [
        claims_table(results, "Claims of Kristjansson and Hughes (2012)", rules, metric, claims),
        *_table1(results, metric),
    ]


def _vads(scores: Scores) -> list[str]:
    used = {system.vad for system in scores.systems if system.method in NAMES}
    return [vad for vad in scores.vads if vad in used] or [NO_VAD]


def _claims(scores: Scores, metric: Metric | str, vad: str) -> Iterator[Claim]:
    def claim(statement: str, measure: str, test: Callable[[Mean], Finding], *methods: str) -> Claim:
        statement += f" ({vad} VAD)" if len(_vads(scores)) > 1 else ""
        return judge(
            scores,
            statement,
            measure,
            metric,
            lambda: [only_system(scores, name, vad) for name in methods],
            test,
        )

    def lead(mean: Mean, snr: float | None = None) -> Finding:
        if snr is not None and snr not in scores.snrs:
            raise Missing(f"{snr:g} dB was not among the SNRs.")
        means = mean(snr=snr)
        return above_zero(means[0] - means[1], 1)

    def approach(mean: Mean) -> Finding:
        means = mean()
        return above_zero(
            combine(lambda own, goal: own - goal + SHORTFALL * np.abs(goal), means[0], means[1]), 1
        )

    for method, name in NAMES.items():
        yield claim(f"{name} lowers WER", "Its reduction", lambda mean: above_zero(mean()[0], 1), method)
    yield claim("Spectral Intersections beats Max", "Its reduction minus Max's", lead, INTERSECTIONS, MAX)
    yield claim(
        "Spectral Intersections approaches Algonquin",
        f"Its reduction minus Algonquin's, allowing a shortfall of {SHORTFALL:.0%} of that",
        approach,
        INTERSECTIONS,
        ALGONQUIN,
    )
    yield claim(
        f"Spectral Intersections beats Algonquin at {NOISIEST_DB:g} dB",
        "Its reduction there minus Algonquin's",
        lambda mean: lead(mean, NOISIEST_DB),
        INTERSECTIONS,
        ALGONQUIN,
    )


def _table1(results: Results, metric: Metric | str) -> Iterator[Table]:
    rows = SystemRows(results)
    for scores in results.settings:
        for index, system in enumerate(scores.systems):
            if system.method not in PUBLISHED:
                continue
            cells: list[Cell] = []
            columns: dict[str, float] = {}
            for name, snr, published in zip(
                ("average", "at_10_db"), (None, NOISIEST_DB), PUBLISHED[system.method], strict=True
            ):
                value, margin, failures = math.nan, math.nan, 0
                if not isinstance(metric, str):
                    summary = scores.summary(metric, (None, snr))
                    value, margin, failures = (
                        summary.value[index],
                        summary.margin[index],
                        summary.failures[index],
                    )
                cells += [Cell(number_text(published, 1)), Cell(number_text(value, 1, margin, failures))]
                columns |= {f"{name}_published": published, **interval_columns(name, value, margin)}
            rows.show(scores, system, cells)
            rows.record(scores, [index], columns)
    if rows:
        caption = sentences(
            "The paper's average is over 10 to 20 dB, on Google Voice Search; ours pools this run's SNRs.",
            metric if isinstance(metric, str) else "",
            scores_caption(results, [] if isinstance(metric, str) else [metric]),
        )
        header = ["Average, paper", "Average, ours", "10 dB, paper", "10 dB, ours"]
        yield rows.table("table1", "Table 1: relative WER reduction (%)", caption, header, "rrrr")


def figures(results: Results, scores: Scores, examples: Examples, drawn: MetricFigures) -> Iterator[Picture]:
    if scores is results.settings[0]:
        yield _phase_density(results, examples)
        yield _intersections(results)
    if (wer := results.metric("wer")) and any(system.method in NAMES for system in scores.systems):
        picture = drawn.draw(scores, wer, (*NAMES, UNPROCESSED))
        yield replace(picture, name="fig3", title=f"Fig. 3: {picture.title}")


def phase_cosines(examples: Examples) -> list[np.ndarray]:
    """For each case, the cosine of the angle between speech and noise in every bin that holds both."""
    cosines = []
    for case in examples.cases:
        if signals := examples.signals(case["clean"], case["noisy"]):
            stft = Stft.of(case["sample_rate"], 25, overlap=0.6)
            # The first and last bins are real, and would add false peaks at ±1.
            speech, mixture = (stft.forward(signal)[:, 1:-1] for signal in signals)
            noise = mixture - speech
            audible = np.minimum(np.abs(speech), np.abs(noise)) > _QUIETEST_BIN
            cosines.append(np.cos(np.angle(speech[audible] / noise[audible])))
    return [each for each in cosines if len(each)]


def _phase_density(results: Results, examples: Examples) -> Picture:
    cosines = phase_cosines(examples)
    legend = {"Uniform phase: 1 / (π √(1 − r²))": Look(_BLUE, "")}
    if cosines:
        legend[f"Measured in {counted(len(cosines), 'mixture')}"] = Look("#BBBBBB", "s", "none")
    canvas = Canvas(results, 1, 1, size=(2.8, 1.8), left=0.5, right=0.15, legend=legend)
    axes = canvas.axes[0]
    if cosines:
        axes.stairs(
            *np.histogram(np.concatenate(cosines), 50, (-1, 1), density=True), fill=True, color="#BBBBBB"
        )
    r = np.cos(np.linspace(0.05, np.pi - 0.05, 200))
    axes.plot(r, 1 / (np.pi * np.sqrt(1 - r**2)), color=_BLUE)
    axes.set(xlim=(-1.03, 1.03), ylim=(0, 2.5), xticks=np.linspace(-1, 1, 5))
    canvas.label_axes("r = cos θ", "Density")
    return canvas.picture("fig1", "Fig. 1: the distribution of cos θ", data_caption(results))


def _intersections(results: Results) -> Picture:
    """An illustration of one bin: an observed magnitude, and one pair of components."""
    observed, mode, deviation = 40.0, np.array([38.0, 19.0]), 0.22
    legend = {
        "Constructive: |Y| = |S| + |N|": Look(_BLUE, ""),
        "Destructive: |Y| = ±(|S| − |N|)": Look(_GREEN, "", "--"),
        "Through the prior's mode": Look(_RED, "", ":"),
        "Contours of the prior": Look(_GREY, ""),
    }
    canvas = Canvas(results, 1, 1, size=(2.7, 2.7), left=0.55, right=0.2, legend=legend)
    axes = canvas.axes[0]
    angle = np.linspace(0, 2 * np.pi, 100)
    for radius in deviation * np.arange(1, 4):  # Circles in the log spectrum
        axes.plot(
            *(mode[:, None] * np.exp(radius * np.array([np.cos(angle), np.sin(angle)]))), color=_GREY, lw=0.6
        )
    axes.plot([0, observed], [observed, 0], color=_BLUE)
    axes.plot(
        [observed, 100, np.nan, 0, 100 - observed],
        [0, 100 - observed, np.nan, observed, 100],
        "--",
        color=_GREEN,
    )
    axes.plot([0, 100], [0, 100 * mode[1] / mode[0]], ":", color=_RED)
    points = {
        "Constructive\nintersection": (mode * observed / mode.sum(), (22, 46)),
        "Mode of the prior": (mode, (56, 3)),
        "Destructive\nintersection": (mode * observed / abs(mode[0] - mode[1]), (58, 60)),
    }

    for label, (point, place) in points.items():
        axes.plot(*point, "o", color="black")
        axes.annotate(
            label,
            tuple(point),
            place,
            arrowprops={"arrowstyle": "-", "linewidth": 0.5},
            linespacing=LINE_SPACING,
        )
    axes.set(xlim=(0, 100), ylim=(0, 100))
    canvas.label_axes("Speech, |S|", "Noise, |N|")
    return canvas.picture(
        "fig2", "Fig. 2: constructive and destructive intersections", "An illustration of one frequency bin."
    )
