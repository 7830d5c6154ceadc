"""A grid of panels with a legend and a footnote, laid out in inches and rendered to PDF and PNG.

The layout is arithmetic because matplotlib's layout solvers cost more than the drawing itself.
"""

import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from repro.report.captions import SYNTHETIC, sentences
from repro.report.folder import Results
from repro.report.names import one_line
from repro.report.style import FONT, FONT_SIZE, LINE_SPACING, Look
from repro.report.table import number_text

DPI = 170
CHARACTER = 0.47 * FONT_SIZE / 72  # The usual width, in inches
_LINE = 1.3 * FONT_SIZE / 72
_GRID_COLOUR = "#E4E4E4"


@dataclass(frozen=True)
class Picture:
    name: str  # The file's stem
    title: str
    caption: str
    pdf: bytes
    png: bytes
    inches: float  # Its width


class Canvas:
    def __init__(
        self,
        results: Results,
        panels: int,
        columns: int,
        *,
        size: tuple[float, float] = (1.95, 1.3),
        gap: tuple[float, float] = (0.14, 0.27),
        left: float = 0.62,
        right: float = 0.1,
        legend: dict[str, Look] | None = None,
        note: str = "",
    ) -> None:
        self.columns = columns = min(columns, panels)
        rows = -(-panels // columns)
        self.size = size
        width = left + columns * (size[0] + gap[0]) - gap[0] + right
        note = sentences(SYNTHETIC if results.synthetic else "", note)
        footnote = textwrap.wrap(drawable(note), int(width / (0.82 * CHARACTER)))
        labels = [wrapped(label, width - 0.6, lines=3) for label in legend or {}]
        longest = max((len(line) for label in labels for line in label.splitlines()), default=0)
        legend_columns = max(1, int((width - 0.1) / (longest * CHARACTER + 0.48)))
        legend_lines = max(
            sum(labels[at].count("\n") + 1 for at in column)
            for column in np.array_split(np.arange(len(labels)), legend_columns)
        )
        top = 0.26 + legend_lines * _LINE + 0.06 * bool(labels)
        bottom = 0.46 + 0.82 * _LINE * len(footnote)
        height = top + rows * (size[1] + gap[1]) - gap[1] + bottom

        self.figure = Figure((width, height), dpi=DPI)
        self.axes: list[Axes] = []
        for panel in range(panels):
            row, column = divmod(panel, columns)
            x, y = left + column * (size[0] + gap[0]), height - top - size[1] - row * (size[1] + gap[1])
            self.axes.append(self.figure.add_axes((x / width, y / height, size[0] / width, size[1] / height)))
        last_row = panels - (rows - 1) * columns
        self._middle = (left + (last_row * (size[0] + gap[0]) - gap[0]) / 2, (bottom + height - top) / 2)
        self._bottom = bottom
        if footnote:
            self._text(0.06, 0.04, "\n".join(footnote), size=0.8 * FONT_SIZE, color="#444444", va="bottom")
        if legend:
            handles = [Line2D([], [], **line_style(look)) for look in legend.values()]
            place = (0.5, 1 - 0.05 / height)
            box = self.figure.legend(
                handles, ["-"] * len(handles), loc="upper center", bbox_to_anchor=place, ncols=legend_columns
            )
            # Set afterwards, because matplotlib drops labels that start with an underscore.
            for text, label in zip(box.get_texts(), labels, strict=True):
                text.set(text=label, linespacing=LINE_SPACING)

    def is_lowest(self, panel: int) -> bool:
        return panel + self.columns >= len(self.axes)

    def title(self, panel: int, text: str) -> None:
        self.axes[panel].set_title(wrapped(text, self.size[0] + 0.1))

    def label_axes(self, x: str, y: str = "") -> None:
        width, height = self.figure.get_size_inches()
        self._text(
            self._middle[0],
            self._bottom - 0.22,
            wrapped(x, 2 * min(self._middle[0], width - self._middle[0])),
            ha="center",
            va="top",
        )
        if y:
            self._text(0.05, self._middle[1], wrapped(y, height), rotation=90, ha="left", va="center")

    def picture(self, name: str, title: str, caption: str) -> Picture:
        pdf, png = io.BytesIO(), io.BytesIO()
        self.figure.savefig(pdf, format="pdf", metadata={"CreationDate": None, "Title": one_line(title)})
        self.figure.savefig(png, format="png", pil_kwargs={"compress_level": 3})
        return Picture(name, title, caption, pdf.getvalue(), png.getvalue(), self.figure.get_figwidth())

    def _text(self, x: float, y: float, text: str, **options: Any) -> None:
        width, height = self.figure.get_size_inches()
        self.figure.text(x / width, y / height, text, linespacing=LINE_SPACING, **options)


def line_style(look: Look) -> dict[str, Any]:
    face = "white" if look.hollow else look.colour
    return {"color": look.colour, "marker": look.marker, "markerfacecolor": face, "linestyle": look.dashes}


def draw_curve(axes: Axes, x: np.ndarray, value: np.ndarray, margin: np.ndarray, look: Look) -> None:
    """A line with its intervals as bars. A lone point always has a marker."""
    style = line_style(look._replace(marker=look.marker or ("_" if len(x) == 1 else "")))
    every = 1 if look.dashes == "none" else max(1, len(x) // 12)
    axes.add_artist(Line2D(x, value, markevery=every, zorder=2.1, **style))
    bars = np.column_stack([value - margin, value + margin, np.full(len(x), np.nan)]).ravel()
    axes.add_artist(Line2D(np.repeat(x, 3), bars, color=look.colour, linewidth=0.7, alpha=0.75))


def value_range(values: Sequence[np.ndarray], margins: Sequence[np.ndarray]) -> tuple[float, float]:
    """Limits that hold every value, and its interval unless that would flatten the curves."""
    value, margin = np.concatenate(values), np.nan_to_num(np.concatenate(margins))
    known = ~np.isnan(value)
    if not known.any():
        return 0, 1
    value, margin = value[known], margin[known]
    margin = np.minimum(margin, np.ptp(value) or np.inf)
    low, high = float((value - margin).min()), float((value + margin).max())
    room = 0.06 * (high - low) if high - low > 1e-9 * max(abs(high), 1e-3) else 0.1 * max(abs(high), 1)
    return low - room, high + room


def scale_y(axes: Axes, limits: tuple[float, float], labelled: bool = True) -> None:
    """Ticks are matplotlib's dearest objects, so inner panels get only the grid, as a single line."""
    ticks = [
        tick
        for tick in MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*limits)
        if limits[0] <= tick <= limits[1]
    ]
    axes.set_ylim(limits)
    decimals = max(0, -int(np.floor(np.log10(ticks[1] - ticks[0]) + 1e-6))) if len(ticks) > 1 else 3
    marked = ticks if labelled else []
    axes.set_yticks(marked, [number_text(tick, decimals) for tick in marked])
    across = np.tile([0, 1, np.nan], len(ticks))
    transform = axes.get_yaxis_transform()
    axes.add_artist(
        Line2D(across, np.repeat(ticks, 3), color=_GRID_COLOUR, lw=0.5, zorder=0, transform=transform)
    )


def mark_x(axes: Axes, places: Sequence[float], labels: Sequence[str], inches: float) -> None:
    """Label as many of the places as fit."""
    labels = [wrapped(label, 0.9) for label in labels]
    needed = len(labels) * (max(map(len, labels), default=0) + 1) * CHARACTER
    step = max(1, int(np.ceil(needed / inches)))
    axes.set_xticks(places[::step], labels[::step])


def tick_text(value: float) -> str:
    return f"{round(value, 14):zg}".replace("-", "−")


def wrapped(text: str, inches: float, lines: int = 1) -> str:
    """Fit text to a width. What is cut comes from the middle, as names often differ at their ends."""
    text, room = drawable(text), max(4, int(inches / CHARACTER))
    if len(text) > room * lines:
        half = (room * lines - 1) // 2
        text = f"{text[:half]}…{text[-half:]}"
    return "\n".join(textwrap.wrap(text, room))


def drawable(text: str) -> str:
    """Characters that the font lacks become code points, where they would all be the same empty box."""
    return "".join(c if c.isascii() or ord(c) in _glyphs() else f"[U+{ord(c):04X}]" for c in one_line(text))


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(font_manager.get_font(font_manager.findfont(FONT)).get_charmap())
