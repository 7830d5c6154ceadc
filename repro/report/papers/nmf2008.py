"""Schmidt and Larsen (2008): the claims, and Figs. 1 and 2."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from repro.audio.stft import Stft
from repro.methods.nmf import decompose
from repro.report.canvas import Canvas, Picture, mark_x
from repro.report.captions import data_caption, sentences
from repro.report.claims import (
    FAILS,
    HOLDS,
    UNDECIDED,
    Claim,
    Finding,
    Mean,
    Missing,
    above_all,
    above_zero,
    claims_table,
    judge,
    only_system,
)
from repro.report.condition_figures import MetricFigures
from repro.report.examples import Examples
from repro.report.folder import Results
from repro.report.names import UNPROCESSED, Metric, mixture_text
from repro.report.papers import sparsity
from repro.report.scores import Scores
from repro.report.statistics import Estimate
from repro.report.table import Table

NMF, SUBTRACTION, MUTED = "nmf", "spectral_subtraction", "muted_subtraction"
IDEAL, ESTIMATED = "ideal", "qio"
GUN_NOISES = ("machine_gun", "gunfire")
ALMOST_ALL = 0.9
_FIG2_METRICS = {
    "snr_improvement": "fig2",
    "pesq_nb": "fig2_pesq",
    "pesq_wb": "fig2_pesq_wb",
    "stoi": "fig2_stoi",
}
_RANGE_DB = 60


def tables(results: Results) -> list[Table]:
    metric = sparsity.paper_metric(results)
    rules = sentences(
        sparsity.RULE,
        f"Almost all means {ALMOST_ALL:.0%} of the noise × SNR cells; the range of that count runs from the "
        "cells significantly won to those not significantly lost. All measures are of SNR improvement.",
    )
    claims = [claim for scores in results.settings for claim in _claims(scores, metric)]
    return [claims_table(results, sparsity.TITLE, rules, metric, claims)]


def _claims(scores: Scores, metric: Metric | str) -> Iterator[Claim]:
    def claim(
        statement: str, measure: str, test: Callable[[Mean], Finding], *systems: tuple[str, str]
    ) -> Claim:
        return judge(
            scores, statement, measure, metric, lambda: [only_system(scores, *pair) for pair in systems], test
        )

    def overall(mean: Mean) -> Finding:
        return above_zero(_lead(mean))

    def in_cells(mean: Mean) -> Finding:
        pairs = [
            (noise, snr) for noise in scores.noises for snr in scores.snrs if scores.where(noise, snr).any()
        ]
        cells = [above_zero(_lead(mean, *pair)) for pair in pairs]
        if len(cells) < 2:
            raise Missing("It takes more than one noise or SNR.")
        won, note = sum(cell.value > 0 for cell in cells), f"The grid has {len(cells)}."
        if all(math.isnan(cell.low) for cell in cells):
            return Finding(value=won, note=f"{note} They have no intervals.", decimals=0)
        low, high = sum(cell.verdict == HOLDS for cell in cells), sum(cell.verdict != FAILS for cell in cells)
        needed = ALMOST_ALL * len(cells)
        return Finding(
            HOLDS if low >= needed else FAILS if high < needed else UNDECIDED, won, low, high, note, 0
        )

    def in_gunfire(mean: Mean) -> Finding:
        gun = next((noise for noise in scores.noises if noise in GUN_NOISES), None)
        others = [noise for noise in scores.noises if noise not in GUN_NOISES]
        if gun is None or not others:
            raise Missing("It takes machine-gun noise and another.")
        lead = _lead(mean, gun)
        return above_all({noise: lead - _lead(mean, noise) for noise in others})

    def at_low_snr(mean: Mean) -> Finding:
        if len(scores.snrs) < 2:
            raise Missing("It takes more than one SNR.")
        return above_zero(_lead(mean, snr=scores.snrs[0]) - _lead(mean, snr=scores.snrs[-1]))

    def sensitivity(mean: Mean) -> Finding:
        means = mean()
        return above_zero((means[0] - means[1]) - (means[2] - means[3]))

    for statement, measure, test in [
        ("NMF beats subtraction in almost all conditions", "Cells that NMF wins", in_cells),
        ("NMF beats subtraction on average", "NMF's lead (dB)", overall),
        (
            "NMF's lead is largest for machine-gun noise",
            "Its lead there minus the next largest (dB)",
            in_gunfire,
        ),
        (
            "NMF's lead is larger at low SNR",
            "Its lead at the lowest SNR minus that at the highest (dB)",
            at_low_snr,
        ),
    ]:
        for vad in (IDEAL, ESTIMATED):
            yield claim(f"{statement} ({vad} VAD)", measure, test, (NMF, vad), (SUBTRACTION, vad))
    both_vads = {method: [(method, IDEAL), (method, ESTIMATED)] for method in (NMF, SUBTRACTION)}
    for method, name in ((NMF, "NMF"), (SUBTRACTION, "Subtraction")):
        yield claim(
            f"{name} does better with the ideal VAD", "Ideal minus qio (dB)", overall, *both_vads[method]
        )
    yield claim(
        "NMF is the more sensitive to VAD errors",
        "NMF's loss with qio minus subtraction's (dB)",
        sensitivity,
        *both_vads[NMF],
        *both_vads[SUBTRACTION],
    )
    yield sparsity.claim(scores, metric, IDEAL)
    for vad in (IDEAL, ESTIMATED):
        if any(system.method == MUTED and system.vad == vad for system in scores.systems):
            statement = (
                f"Control, not in the paper: NMF beats subtraction that also mutes the pauses ({vad} VAD)"
            )
            yield claim(statement, "NMF's lead (dB)", overall, (NMF, vad), (MUTED, vad))


def _lead(mean: Mean, noise: str | None = None, snr: float | None = None) -> Estimate:
    means = mean(noise, snr)
    return means[0] - means[1]


def figures(results: Results, scores: Scores, examples: Examples, drawn: MetricFigures) -> Iterator[Picture]:
    if scores is results.settings[0]:
        yield from _separation(results, examples)
    if any(system.method in (NMF, SUBTRACTION) for system in scores.systems):
        for metric in results.metrics:
            if metric.key in _FIG2_METRICS:
                picture = drawn.draw(scores, metric, (NMF, SUBTRACTION, UNPROCESSED))
                yield replace(picture, name=_FIG2_METRICS[metric.key], title=f"Fig. 2: {picture.title}")


def _separation(results: Results, examples: Examples) -> Iterator[Picture]:
    choices = [
        (case, estimate)
        for case in examples.cases
        for estimate in case["estimates"]
        if case["figure"] and estimate["method"] == NMF and estimate["vad"] in case["speech"]
    ]
    if not choices:
        return
    case, estimate = min(choices, key=lambda choice: (choice[1]["params"] != "", choice[1]["vad"] != IDEAL))
    signals = examples.signals(case["clean"], case["noisy"], estimate["file"])
    if signals is None:
        return
    rate, spans = case["sample_rate"], case["speech"][estimate["vad"]]
    stft, seconds = Stft.of(rate, 64), len(signals[0]) / rate
    clean, noisy, result = (stft.forward(signal) for signal in signals)
    times = np.arange(len(noisy)) * stft.hop / rate
    active = np.zeros(len(times), bool)
    for start, end in spans:
        active |= (times >= start) & (times < end)
    speech, noise = decompose(np.abs(noisy), active, rate)
    panels = {
        "Noise": noisy - clean,
        "Clean speech": clean,
        "Mixture": noisy,
        "Estimated noise": noise,
        "Estimated speech": speech,
        "Refiltered result": result,
    }

    note = sentences(
        f"{mixture_text(case['utterance'], case['noise'], case['snr_db'])}.",
        f"Black lines: speech, by the {estimate['vad']} VAD. One colour scale, over {_RANGE_DB} dB.",
        "The two estimates use NMF's default parameters." if estimate["params"] else "",
    )
    canvas = Canvas(results, 6, 3, size=(1.75, 1.15), gap=(0.1, 0.27), left=0.45, note=note)
    peak, top = max(float(np.abs(noisy).max()), 1e-9), rate / 2000
    for panel, (title, spectrum) in enumerate(panels.items()):
        axes = canvas.axes[panel]
        level = 20 * np.log10(np.maximum(np.abs(spectrum).T / peak, 1e-6))
        extent = (-times[1] / 2, times[-1] + times[1] / 2, 0, top)
        axes.imshow(
            level,
            "magma_r",
            aspect="auto",
            interpolation="none",
            vmin=-_RANGE_DB,
            vmax=0,
            origin="lower",
            extent=extent,
        )
        marks = np.array([[start, end, np.nan] for start, end in spans]).ravel()
        axes.plot(marks, np.full(len(marks), 1.04 * top), color="black", linewidth=2, solid_capstyle="butt")
        axes.set(xlim=(0, seconds), ylim=(0, 1.08 * top))
        axes.set_yticks(np.linspace(0, top, 5) if panel % 3 == 0 else [])
        whole = range(math.ceil(seconds)) if canvas.is_lowest(panel) else range(0)
        mark_x(axes, whole, [str(second) for second in whole], canvas.size[0])
        canvas.title(panel, title)
    canvas.label_axes("Time (s)", "Frequency (kHz)")
    yield canvas.picture("fig1", "Fig. 1: speech separated from noise", data_caption(results))
