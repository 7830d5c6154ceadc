"""One look for every figure. A method's colour depends on its name alone."""

import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

FONT = "STIXGeneral"  # Ships with matplotlib, matches Times, and embeds far faster than its default
FONT_SIZE = 9
LINE_SPACING = 1.1
RC: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # Names may hold dollar signs
    "text.hinting": "none",
    "axes.titlesize": FONT_SIZE,
    "axes.titlepad": 3,
    "axes.titley": 1.0,  # A fixed place spares matplotlib from measuring every tick label
    "axes.linewidth": 0.6,
    "axes.edgecolor": "#555555",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "xtick.labelsize": FONT_SIZE - 0.5,
    "ytick.labelsize": FONT_SIZE - 0.5,
    "xtick.major.size": 2,
    "ytick.major.size": 2,
    "xtick.major.pad": 2,
    "ytick.major.pad": 2,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.4,
    "lines.markeredgewidth": 0.7,
    "legend.frameon": False,
    "legend.labelspacing": 0.25,
    "legend.columnspacing": 1.2,
    "legend.handlelength": 2.4,
    "legend.borderpad": 0,
    "legend.borderaxespad": 0,
    "agg.path.chunksize": 500,  # A curve through thousands of variants would take a gigabyte in one piece
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts
}


class Look(NamedTuple):
    colour: str
    marker: str
    dashes: Any = "-"
    hollow: bool = False


# Colours of Okabe and Ito, and of Paul Tol. No 13 colours are distinct to every eye, so markers differ too.
_LOOKS = {
    "nmf": Look("#0072B2", "o"),
    "spectral_subtraction": Look("#E69F00", "s"),
    "spectral_intersections": Look("#009E73", "^"),
    "max": Look("#CC79A7", "v"),
    "algonquin": Look("#56B4E9", "D"),
    "neural_mask": Look("#D55E00", "*"),
    "wiener": Look("#332288", "<"),
    "mmse": Look("#999933", ">"),
    "logmmse": Look("#882255", "p"),
    "omlsa": Look("#44AA99", "h"),
    "suppress": Look("#663333", "d"),
    "noisereduce": Look("#AA4499", "P"),
    "rnnoise": Look("#117733", "X"),
    "unprocessed": Look("#000000", "", "--"),
    "best_gain": Look("#8C8C8C", "", ":"),
    "vad_gate": Look("#8C8C8C", "|", "-."),
    "muted_subtraction": Look("#666666", "x", ":"),
    "oracle_mask": Look("#AAAAAA", "+", "--"),
}
_OTHER_COLOURS = ["#EE3377", "#0099BB", "#997700", "#004488", "#CC3311", "#6F4C9B", "#225522", "#EE8866"]
_OTHER_MARKERS = "osD^v<>ph"
DASHES = ["-", (0, (4, 1.5)), (0, (1, 1)), (0, (5, 1.2, 1, 1.2))]


def method_looks(methods: Iterable[str]) -> dict[str, Look]:
    """Users' methods get a colour from their name, and a marker that parts them if two colours coincide."""
    looks = dict(_LOOKS)
    for place, method in enumerate(sorted(set(methods) - set(_LOOKS))):
        colour = _OTHER_COLOURS[zlib.crc32(method.encode()) % len(_OTHER_COLOURS)]
        looks[method] = Look(colour, _OTHER_MARKERS[place % len(_OTHER_MARKERS)])
    return looks
