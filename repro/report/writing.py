"""Assembles a report and writes its files."""

import re
from pathlib import Path

import matplotlib.style

from repro.csv_table import write_table
from repro.report.condition_figures import MetricFigures
from repro.report.diagnostic_tables import correction_table, cpu_table, failure_table, vad_table
from repro.report.folder import read_results
from repro.report.latex import to_latex
from repro.report.markdown import to_markdown
from repro.report.score_tables import condition_table, difference_table, summary_table
from repro.report.style import RC
from repro.report.terminal import terminal_table


def write_all(folder: Path) -> str:
    results = read_results(folder)
    candidates = [
        summary_table(results),
        difference_table(results),
        vad_table(results),
        failure_table(results),
        correction_table(results),
        cpu_table(results),
        *(condition_table(results, metric) for metric in results.metrics),
    ]
    tables = [table for table in candidates if table]
    with matplotlib.style.context(["default", RC]):
        pictures = [MetricFigures(results).draw(results.settings[0], metric) for metric in results.metrics]

    for name in ("tables", "figures"):
        (folder / name).mkdir(exist_ok=True)
    for table in tables:
        stem = folder / "tables" / re.sub(r"[^\w-]", "_", table.name)
        stem.with_suffix(".md").write_bytes(to_markdown(table).encode())
        stem.with_suffix(".tex").write_bytes(to_latex(table).encode())
        write_table(table.data.assign(data=results.data_name), stem.with_suffix(".csv"))
    for picture in pictures:
        stem = folder / "figures" / re.sub(r"[^\w-]", "_", picture.name)
        stem.with_suffix(".pdf").write_bytes(picture.pdf)
        stem.with_suffix(".png").write_bytes(picture.png)
    return terminal_table(results)
