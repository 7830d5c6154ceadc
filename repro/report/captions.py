"""The sentences that say what a table or figure rests on."""

from collections.abc import Sequence

from repro.report.folder import Results
from repro.report.names import Metric, counted
from repro.report.scores import Scores
from repro.report.table import number_text

SYNTHETIC = "Synthetic data: not evidence about real recordings."
BOLD = (
    "Bold: the best method, and those not significantly worse (paired, Holm-corrected, 5% level). "
    "Controls, in italics, are never bold."
)
_METRIC_NOTES = {
    "snr_improvement": "Silence alone improves a negative SNR to 0 dB.",
    "pesq_nb": "PESQ is narrow-band MOS-LQO (ITU-T P.862.1).",
    "pesq_wb": "PESQ is wide-band MOS-LQO (ITU-T P.862.2).",
}


def sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def data_caption(results: Results) -> str:
    about = results.provenance
    description = about["data"].get("description") or results.data_name
    rate = f"; {about['sample_rate'] / 1000:g} kHz" if about.get("sample_rate") else ""
    snr = (about.get("snr_definition") or "").rstrip(".")
    return sentences(
        SYNTHETIC if results.synthetic else "",
        f"Data: {description.rstrip('.')}{rate}.",
        f"{'' if snr.startswith('SNR') else 'SNR: '}{snr}." if snr else "",
    )


def interval_caption(settings: Sequence[Scores]) -> str:
    if all(scores.clusters < 2 for scores in settings):
        return "One utterance gives no intervals or tests."
    units = dict.fromkeys(counted(scores.clusters, scores.unit) for scores in settings)
    return f"Intervals are 95% (jackknife over {' or '.join(units)}, Student's t)."


def scores_caption(results: Results, metrics: Sequence[Metric], settings: Sequence[Scores] = ()) -> str:
    settings = settings or results.settings
    measured = list({metric.column: metric for metric in reversed(metrics)}.values())[::-1]
    return sentences(
        data_caption(results),
        *(_METRIC_NOTES.get(metric.column, "") for metric in measured),
        "WER is pooled over words." if any(metric.pooled_over_words for metric in metrics) else "",
        interval_caption(settings),
        _failure_caption(measured, settings),
    )


def failure_note(failures: int) -> str:
    """The short form, for the foot of a figure."""
    return f"Means count {counted(failures, 'failed trial')} as the worst score." if failures else ""


def _failure_caption(metrics: Sequence[Metric], settings: Sequence[Scores]) -> str:
    charges, left_out = [], []
    for metric in metrics:
        grids = [scores.charged[metric.column] for scores in settings]
        label = metric.column if metric.reduction else metric.label
        if values := {number_text(grid.charge, metric.decimals) for grid in grids if grid.failed.any()}:
            charges.append(f"{label}: {values.pop() if len(values) == 1 else 'by setting'}")
        if count := sum(int((grid.weights == 0).sum()) for grid in grids):
            left_out.append(f"{label}: {count:,}")
    return sentences(
        "A failed trial counts as the worst score of any system on any mixture, or the bad end of the "
        f"metric's scale if that is worse ({'; '.join(charges)})."
        if charges
        else "",
        f"Mixtures that no system could score are left out for all ({'; '.join(left_out)})."
        if left_out
        else "",
    )
