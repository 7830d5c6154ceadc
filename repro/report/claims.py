"""Verdicts on a paper's claims, computed from one setting's scores."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from repro.report.captions import scores_caption, sentences
from repro.report.folder import Results
from repro.report.names import NO_VAD, Metric, counted, parameters_text
from repro.report.scores import Scores
from repro.report.statistics import ALPHA, Estimate, holm
from repro.report.table import NOTHING, Cell, Table, number_text

HOLDS, FAILS, UNDECIDED = "holds", "fails", "undecided"


@dataclass(frozen=True)
class Finding:
    verdict: str = UNDECIDED
    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    note: str = ""
    decimals: int = 2


@dataclass(frozen=True)
class Claim:
    statement: str
    measure: str
    finding: Finding
    setting: str


class Missing(Exception):
    """The run lacks something that a claim needs. The message says what."""


Mean = Callable[..., Estimate]  # mean(noise=None, snr=None): an entry for each system of the claim


def judge(
    scores: Scores,
    statement: str,
    measure: str,
    metric: Metric | str,
    systems: Callable[[], Sequence[int]],
    test: Callable[[Mean], Finding],
) -> Claim:
    """Apply a test to some systems. In place of the metric there may be the reason why there is none."""
    try:
        if isinstance(metric, str):
            raise Missing(metric)
        finding = _despite_failures(scores, metric, list(systems()), test)
    except Missing as reason:
        finding = Finding(note=str(reason))
    return Claim(statement, measure, finding, scores.name)


def _despite_failures(
    scores: Scores, metric: Metric, systems: list[int], test: Callable[[Mean], Finding]
) -> Finding:
    """A rival's failures are charged as the worst score, which alone must not decide a claim."""

    def on(mixtures: np.ndarray) -> Finding:
        return test(
            lambda noise=None, snr=None: scores.mean(metric, mixtures & scores.where(noise, snr))[systems]
        )

    finding = on(scores.where())
    involved = systems + [scores.unprocessed] * (metric.reduction and scores.unprocessed is not None)
    failed = scores.charged[metric.column].failed[np.array(involved)].any(axis=0)
    if failed.any() and finding.verdict != UNDECIDED and on(~failed).verdict != finding.verdict:
        note = f"The verdict depends on {counted(int(failed.sum()), 'mixture')} with failed trials."
        return replace(finding, verdict=UNDECIDED, note=sentences(finding.note, note))
    return finding


def only_system(scores: Scores, method: str, vad: str) -> int:
    """The method under that VAD (or needing none): its only variant, or else its default one."""
    found = [
        at
        for at, system in enumerate(scores.systems)
        if system.method == method and system.vad in (vad, NO_VAD)
    ]
    if not found:
        raise Missing(f"{method} was not run{'' if vad == NO_VAD else f' with the {vad} VAD'}.")
    if len(found) > 1:
        found = [at for at in found if not scores.systems[at].parameters]
    if len(found) != 1:
        raise Missing(f"{method} was swept, so no one system stands for it.")
    return found[0]


def above_zero(estimate: Estimate, decimals: int = 2) -> Finding:
    """Holds if the whole interval is above zero, and fails if it is all below."""
    value, margin = float(estimate.value), float(estimate.margin)
    if math.isnan(value):
        return Finding(note="The scores give no measurement.")
    note = "Too few utterances for an interval." if math.isnan(margin) else ""
    verdict = (HOLDS if value > 0 else FAILS) if estimate.p_value < ALPHA else UNDECIDED
    return Finding(verdict, value, value - margin, value + margin, note, decimals)


def above_all(leads: dict[str, Estimate]) -> Finding:
    """Holds if every lead does; fails if one is below zero after Holm's correction. Shows the least."""
    findings = {rival: above_zero(lead) for rival, lead in leads.items()}
    values = np.array([finding.value for finding in findings.values()])
    closest = list(findings)[int(np.argmin(np.nan_to_num(values, nan=np.inf)))]
    beaten = (holm(np.array([lead.p_value for lead in leads.values()])) < ALPHA) & (values < 0)
    holds = all(finding.verdict == HOLDS for finding in findings.values())
    note = sentences(f"Strongest of {counted(len(leads), 'rival')}: {closest}.", findings[closest].note)
    return replace(
        findings[closest], verdict=HOLDS if holds else FAILS if beaten.any() else UNDECIDED, note=note
    )


def claims_table(
    results: Results, title: str, rules: str, metric: Metric | str, claims: Iterable[Claim]
) -> Table:
    with_setting = any(scores.setting for scores in results.settings)
    rows, records = [], []
    for claim in claims:
        finding = claim.finding
        value, low, high = (
            number_text(x, finding.decimals) for x in (finding.value, finding.low, finding.high)
        )
        interval = NOTHING if math.isnan(finding.low) else f"{low} to {high}"
        texts = [claim.setting] * with_setting + [
            claim.statement,
            sentences(f"{claim.measure}.", finding.note),
        ]
        verdict = Cell(finding.verdict, bold=finding.verdict != UNDECIDED)
        rows.append([*map(Cell, [*texts, value, interval]), verdict])
        records.append(
            ({"setting": claim.setting} if with_setting else {})
            | {"claim": claim.statement, "measure": claim.measure}
            | {name: getattr(finding, name) for name in ("value", "low", "high", "verdict", "note")}
        )
    caption = sentences(
        "A claim holds if its paired interval is above zero, fails if below, and is otherwise undecided.",
        rules,
        _departures(results),
        scores_caption(results, [] if isinstance(metric, str) else [metric]),
    )
    header = ["Setting"] * with_setting + ["Claim", "Measure", "Value", "95% interval", "Verdict"]
    return Table("claims", title, caption, header, "l" * with_setting + "pprrl", rows, pd.DataFrame(records))


def _departures(results: Results) -> str:
    """A verdict on a method with changed parameters is not quite a verdict on the paper's."""
    fixed: dict[str, set] = {}
    for system in (system for scores in results.settings for system in scores.systems):
        fixed[system.method] = fixed.get(system.method, set(system.parameters)) & set(system.parameters)
    changed = [
        f"{method} ({parameters_text(tuple(sorted(pairs)))})" for method, pairs in fixed.items() if pairs
    ]
    return f"Not at their defaults: {', '.join(changed)}." if changed else ""
