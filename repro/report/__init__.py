"""Statistics, tables, figures and the HTML page of a result folder."""

from pathlib import Path


def write_report(folder: Path) -> str:
    """Write `tables/`, `figures/` and `report.html` into a result folder. Returns the terminal's table."""
    from repro.report.writing import write_all  # pandas and matplotlib are slow to import

    return write_all(Path(folder))
