"""Tables on how the run went: detector errors, fallbacks, corrections, failures and CPU time."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
import pandas as pd

from repro.report.captions import data_caption, interval_caption, sentences
from repro.report.folder import Results
from repro.report.names import NO_VAD, Parameters, mixture_text, parameters_text
from repro.report.score_tables import SystemRows
from repro.report.scores import Scores
from repro.report.statistics import combine
from repro.report.table import Cell, Table, interval_columns, number_text

_MOST_MESSAGES = 10  # For one system; messages that hold a file's name are all different
_LONGEST_MESSAGE = 300


def vad_table(results: Results) -> Table | None:
    rows, records = [], []
    with_setting = any(scores.setting for scores in results.settings)
    for scores in results.settings:
        users: dict[tuple[str, Parameters], list[int]] = defaultdict(list)
        for index, system in enumerate(scores.systems):
            if system.vad != NO_VAD:
                users[system.detector].append(index)
        grids = [scores.detail(column) for column in ("vad_miss", "vad_false_alarm", "fallback")]
        for (vad, parameters), indices in users.items():
            # A detector's rates repeat in the row of every method that used it, and count once.
            miss, false_alarm, fallback = (np.fmax.reduce(grid[indices]) for grid in grids)
            mixtures = int((~np.isnan(np.fmax(miss, false_alarm))).sum())
            fallbacks = int((fallback > 0).sum())
            if not mixtures:
                continue
            rates = {"miss": scores.mean_of(miss), "false_alarm": scores.mean_of(false_alarm)}
            rates["mean_error"] = combine(lambda first, second: (first + second) / 2, *rates.values())
            record = {"setting": scores.name} if with_setting else {}
            texts = [*record.values(), f"{vad} ({parameters_text(parameters)})" if parameters else vad]
            record |= {"vad": vad, "params": parameters_text(parameters)}
            for name, rate in rates.items():
                record |= interval_columns(name, float(rate.value), float(rate.margin))
                texts.append(number_text(float(rate.value), 3, float(rate.margin)))
            records.append({**record, "n": mixtures, "fallbacks": fallbacks})
            rows.append([Cell(text) for text in [*texts, str(mixtures), str(fallbacks)]])
    if not rows:
        return None
    caption = sentences(
        "Rates against the ideal VAD, averaged over n mixtures.",
        "Fallbacks: mixtures on which a method found too few noise frames and took the quietest instead.",
        data_caption(results),
        interval_caption(results.settings),
    )
    header = ["Setting"] * with_setting + [
        "VAD",
        "Missed speech",
        "False alarms",
        "Mean of the two",
        "n",
        "Fallbacks",
    ]
    alignment = "l" * with_setting + "lrrrrr"
    return Table("vad", "Voice activity detection", caption, header, alignment, rows, pd.DataFrame(records))


def failure_table(results: Results) -> Table | None:
    errors = results.trials["error"].to_numpy()

    def reason(row: int) -> str:
        return "No row in scores.csv" if row < 0 else errors[row] or "A score is missing or not finite"

    return _message_table(
        results, "failures", "Failed trials", "Reason", lambda scores: scores.failed, reason
    )


def correction_table(results: Results) -> Table | None:
    notes = results.details["notes"].to_numpy()
    lag, fallback = (results.details[column].fillna(0).to_numpy() for column in ("lag", "fallback"))
    noted = (notes != "") | (lag != 0) | (fallback > 0)

    def note(row: int) -> str:
        # A row's notes already tell of its lag and its fallback.
        parts = [f"Lag of {lag[row]:g} samples corrected"] if lag[row] else []
        return notes[row] or "; ".join(parts + ["Fallback for no noise frames"] * int(fallback[row] > 0))

    title = "Corrections and fallbacks"
    return _message_table(
        results, "corrections", title, "Note", lambda scores: noted[scores.rows] & (scores.rows >= 0), note
    )


def _message_table(
    results: Results,
    name: str,
    title: str,
    heading: str,
    affected: Callable[[Scores], np.ndarray],
    message_of: Callable[[int], str],
) -> Table | None:
    """Counts each system's trials by message."""
    rows = SystemRows(results)
    utterance, noise, snr = (results.trials[column].to_numpy() for column in ("utterance", "noise", "snr_db"))

    for scores in results.settings:
        marked, any_row = affected(scores), scores.rows.max(axis=0)
        for index in np.flatnonzero(marked.any(axis=1)).tolist():
            mixtures: dict[str, list[int]] = defaultdict(list)
            for mixture in np.flatnonzero(marked[index]):
                mixtures[message_of(scores.rows[index, mixture])].append(any_row[mixture])
            ranked = sorted(mixtures.items(), key=lambda item: -len(item[1]))
            messages = [message for message, _ in ranked]
            counts = [len(found) for _, found in ranked]
            examples = [mixture_text(utterance[row], noise[row], snr[row]) for _, (row, *_) in ranked]
            rows.record(
                scores,
                [index] * len(ranked),
                {heading.lower(): messages, "trials": counts, "example": examples},
            )
            lines = list(zip(messages, counts, examples, strict=True))[:_MOST_MESSAGES]
            if rest := counts[_MOST_MESSAGES:]:
                lines.append((f"{len(rest)} more, listed in {name}.csv", sum(rest), ""))
            for message, count, example in lines:
                short = message if len(message) <= _LONGEST_MESSAGE else message[:_LONGEST_MESSAGE] + "…"
                rows.show(scores, scores.systems[index], [Cell(short), Cell(str(count)), Cell(example)])
    return (
        rows.table(name, title, data_caption(results), [heading, "Trials", "Example"], "prl")
        if rows
        else None
    )


def cpu_table(results: Results) -> Table | None:
    rows = SystemRows(results)
    for scores in results.settings:
        load = scores.cpu_load
        timed = [
            index
            for index in scores.ranking
            if np.isfinite(load[index]) and not scores.systems[index].control
        ]
        for index in timed:
            rows.show(scores, scores.systems[index], [Cell(number_text(1000 * load[index], 2))])
        rows.record(scores, timed, {"cpu_seconds_per_audio_second": load[timed]})
    caption = sentences("The method alone, on the machine that ran it.", data_caption(results))
    return rows.table("cpu_time", "CPU time", caption, ["CPU ms per second of audio"], "r") if rows else None
