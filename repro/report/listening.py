"""The page's listening cases, with as much of their audio inside it as there is room for."""

import base64
import math
from typing import Any

from repro.report.examples import Case, Examples
from repro.report.folder import Results, split_params
from repro.report.names import NO_VAD, UNPROCESSED, System, as_parameters, mixture_text, parameters_text
from repro.report.table import number_text

_RANKS = ("median", "worst", "best")  # In the order in which they get room


def listening_cases(results: Results, examples: Examples) -> list[dict[str, Any]]:
    """Each case with its signals, and their scores on that mixture."""
    wanted = results.trials["utterance"].isin({case["utterance"] for case in examples.cases})
    columns = [metric for metric in results.metrics if not metric.reduction]
    scores = {
        (_key(row, split_params(results.provenance, row["params"])[1]), _name(results, row)): row
        for row in results.trials[wanted].to_dict("records")
    }

    def signal(case: Case, label: str, file: str, entry: dict[str, Any] | None) -> dict[str, Any]:
        row = (
            scores.get((_key(case, as_parameters(case["setting"])), _name(results, entry))) if entry else None
        )
        values = [
            f"{metric.label} {number_text(row[metric.column], metric.decimals)}" for metric in columns if row
        ]
        return {"label": label, "file": file, "scores": " · ".join(values)}

    cases = []
    for case in examples.cases:
        signals = [
            signal(case, "Clean", case["clean"], None),
            signal(case, "Noisy", case["noisy"], {"method": UNPROCESSED, "params": "", "vad": NO_VAD}),
            *(
                signal(case, _name(results, estimate), estimate["file"], estimate)
                for estimate in case["estimates"]
                if estimate["method"] != UNPROCESSED
            ),
        ]
        mixture = mixture_text(case["utterance"], case["noise"], case["snr_db"])
        cases.append(
            {
                "title": ", ".join(filter(None, [mixture, parameters_text(as_parameters(case["setting"]))])),
                "rate": case["sample_rate"],
                "speech": case["speech"],
                "reasons": [
                    {"system": _name(results, reason), "rank": reason["rank"], "metric": reason["metric"]}
                    for reason in case["reasons"]
                ],
                "signals": [each for each in signals if examples.path(each["file"])],
            }
        )
    return cases


def _key(mixture: Any, setting: Any) -> tuple:
    snr = mixture["snr_db"]
    return (
        mixture["utterance"],
        mixture["noise"] or "",
        None if snr is None or math.isnan(snr) else snr,
        setting,
    )


def _name(results: Results, entry: Any) -> str:
    parameters, _ = split_params(results.provenance, entry["params"])
    return System(entry["method"], parameters, entry["vad"], control=False).full_name


def embedded_audio(cases: list[dict[str, Any]], examples: Examples, room: int) -> dict[str, str]:
    """Files in base64, never recoded: a lossy codec would add artefacts to those being judged.

    First comes what each case was chosen to show, with its references, and then the other methods' outputs.
    """

    def urgency(case: dict[str, Any]) -> int:
        return min((_RANKS.index(reason["rank"]) for reason in case["reasons"]), default=len(_RANKS))

    essential, others = [], []
    for case in sorted(cases, key=urgency):
        labels = {"Clean", "Noisy", *(reason["system"] for reason in case["reasons"])}
        essential.append([signal["file"] for signal in case["signals"] if signal["label"] in labels])
        others += [[signal["file"]] for signal in case["signals"] if signal["label"] not in labels]

    audio: dict[str, str] = {}
    for names in essential + others:
        paths = {name: path for name in names if name not in audio and (path := examples.path(name))}
        size = sum(path.stat().st_size * 4 // 3 + 6 * len(name) + 16 for name, path in paths.items())
        if size <= room:
            room -= size
            audio |= {name: base64.b64encode(path.read_bytes()).decode() for name, path in paths.items()}
    return audio
