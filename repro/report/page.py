"""report.html: one file that opens from disk and asks nothing of the network."""

import base64
import shlex
from pathlib import Path
from typing import Any

import jinja2

from repro.report.canvas import Picture
from repro.report.captions import SYNTHETIC, data_caption, sentences
from repro.report.examples import Examples
from repro.report.folder import Results
from repro.report.leaderboard import leaderboard
from repro.report.listening import embedded_audio, listening_cases
from repro.report.score_tables import DAGGER, summary_caption
from repro.report.table import Table

MOST_BYTES = 20_000_000
_FIGURE_BYTES = 5_000_000
_MOST_ROWS = 200
_SLACK = 2_000  # For the notice that audio was left out


def excerpt(table: Table) -> dict[str, Any]:
    """As much of a table as the page shows."""
    return {**vars(table), "rows": table.rows[:_MOST_ROWS], "length": len(table.rows), "data": None}


def render_page(
    results: Results, tables: list[dict[str, Any]], pictures: list[Picture], examples: Examples
) -> bytes:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    config = results.folder / "config.yaml"
    cases = listening_cases(results, examples)
    figures, figures_omitted = _figures(pictures)
    content = {
        "about": results.provenance,
        "command": shlex.join(map(str, results.provenance.get("command", []))),
        "config": config.read_text("utf-8", "replace") if config.is_file() else "",
        "synthetic": SYNTHETIC if results.synthetic else "",
        "data_caption": data_caption(results).removeprefix(SYNTHETIC),
        "trials": len(results.trials),
        "failed": sum(int(scores.failed.sum()) for scores in results.settings),
        "leaderboard": leaderboard(results),
        "leaderboard_caption": sentences(summary_caption(results), DAGGER),
        "tables": {table["name"]: table for table in tables},
        "most_rows": _MOST_ROWS,
        "figures": figures,
        "figures_omitted": figures_omitted,
        "cases": cases,
    }
    template = environment.get_template("page.html")
    room = MOST_BYTES - _SLACK - len(template.render(content, audio={}, linked=0).encode())
    audio = embedded_audio(cases, examples, room)
    linked = len({signal["file"] for case in cases for signal in case["signals"]} - set(audio))
    return template.render(content, audio=audio, linked=linked).encode()


def _figures(pictures: list[Picture]) -> tuple[list[dict[str, object]], int]:
    """Each distinct image once, while there is room; and how many are left out."""
    distinct: dict[bytes, Picture] = {}
    for picture in pictures:
        distinct.setdefault(picture.png, picture)
    figures: list[dict[str, object]] = []
    room = _FIGURE_BYTES
    for png, picture in distinct.items():
        encoded = base64.b64encode(png).decode()
        if (room := room - len(encoded)) < 0:
            break
        width = round(picture.inches * 112)
        figures.append({"title": picture.title, "caption": picture.caption, "png": encoded, "width": width})
    return figures, len(distinct) - len(figures)
