"""A table, apart from the formats that it is written in."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd

NOTHING = "–"


class Cell(NamedTuple):
    text: str
    bold: bool = False
    italic: bool = False


@dataclass(frozen=True)
class Table:
    name: str  # The file's stem
    title: str
    caption: str
    header: list[str]
    alignment: str  # A letter for each column: l(eft), r(ight) or p(aragraph)
    rows: list[list[Cell]]
    data: pd.DataFrame  # For the CSV: the same content, one unrounded number to a cell


def number_text(value: float, decimals: int, margin: float = math.nan, failures: int = 0) -> str:
    text = NOTHING if math.isnan(value) else f"{value:z.{decimals}f}".replace("-", "−")
    if not math.isnan(margin):
        # Rounded up, so that an interval never looks narrower than it is.
        text += f" ± {math.ceil(margin * 10**decimals) / 10**decimals:.{decimals}f}"
    return f"{text} †{failures}" if failures else text


def interval_columns(name: str, value: Any, margin: Any) -> dict[str, Any]:
    return {name: value, f"{name}_low": value - margin, f"{name}_high": value + margin}
