"""Tables for pdflatex that need no package but booktabs."""

import unicodedata
from functools import cache, lru_cache

from repro.report.names import one_line
from repro.report.table import Cell, Table

_ROWS_PER_FLOAT = 40
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)
_COMMANDS = {
    "\\": "textbackslash", "~": "textasciitilde", "^": "textasciicircum", "<": "textless", ">": "textgreater",
    "|": "textbar", "`": "textasciigrave", "ß": "ss", "æ": "ae", "Æ": "AE", "œ": "oe", "Œ": "OE", "ø": "o",
    "Ø": "O", "ł": "l", "Ł": "L", "ı": "i", "–": "textendash", "—": "textemdash", "…": "dots", "†": "dag",
    "‘": "textquoteleft", "’": "textquoteright", "“": "textquotedblleft", "”": "textquotedblright",
}  # fmt: skip
_MATHS = {
    "±": "pm", "×": "times", "·": "cdot", "≤": "leq", "≥": "geq", "≈": "approx", "↑": "uparrow",
    "↓": "downarrow", "→": "rightarrow", "∞": "infty", "µ": "mu", "α": "alpha", "β": "beta", "γ": "gamma",
    "δ": "delta", "ε": "epsilon", "ζ": "zeta", "η": "eta", "θ": "theta", "ι": "iota", "κ": "kappa",
    "λ": "lambda", "μ": "mu", "ν": "nu", "ξ": "xi", "π": "pi", "ρ": "rho", "σ": "sigma", "τ": "tau",
    "υ": "upsilon", "φ": "phi", "χ": "chi", "ψ": "psi", "ω": "omega", "Γ": "Gamma", "Δ": "Delta",
    "Θ": "Theta", "Λ": "Lambda", "Π": "Pi", "Σ": "Sigma", "Φ": "Phi", "Ψ": "Psi", "Ω": "Omega",
}  # fmt: skip
_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*"},  # At the start of a row, \\ would take these
    **{character: f"\\{name}{{}}" for character, name in _COMMANDS.items()},
    **{character: f"$\\{name}$" for character, name in _MATHS.items()},
    "−": "$-$",
    '"': '\\texttt{"}',
}


@lru_cache(maxsize=1024)
def escape(text: str) -> str:
    escaped = "".join(map(_character, unicodedata.normalize("NFC", one_line(text))))
    return escaped.replace("--", "-{}-").replace("--", "-{}-")  # Twice, for runs of three


@cache
def _character(character: str) -> str:
    if character in _ESCAPES or character.isascii():
        return _ESCAPES.get(character, character)
    base, *marks = list(unicodedata.normalize("NFD", character))
    if base.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    # pdflatex's default fonts lack the rest; the code point keeps different names different.
    return f"{{[}}U+{ord(character):04X}{{]}}"


def to_latex(table: Table) -> str:
    """A float cannot break across pages, so a long table becomes several."""
    starts = range(0, len(table.rows) or 1, _ROWS_PER_FLOAT)
    floats = [_float(table, start) for start in starts]
    return (
        "% Needs \\usepackage{booktabs}. With graphicx, a wide table shrinks to fit.\n"
        + "\\clearpage\n".join(floats)
    )


def _float(table: Table, start: int) -> str:
    caption = f"{table.title}{' (continued)' if start else ''}. {table.caption}"
    paragraph = f"p{{{0.62 / max(table.alignment.count('p'), 1):.2f}\\linewidth}}"
    columns = table.alignment.replace("p", paragraph)
    rows = [" & ".join(map(_cell, row)) + r" \\" for row in table.rows[start : start + _ROWS_PER_FLOAT]]
    lines = [
        r"\begin{table*}[tp]",
        r"\centering",
        rf"\caption[{escape(table.title)}]{{{escape(caption)}}}",
        r"\smallskip\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\sbox0{{\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        " & ".join(map(escape, table.header)) + r" \\",
        r"\midrule",
        *rows,
        r"\bottomrule",
        r"\end{tabular}}",
        r"\ifdim\wd0>\linewidth\ifdefined\resizebox\sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi\fi\usebox0",
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def _cell(cell: Cell) -> str:
    text = escape(cell.text)
    return rf"\textbf{{{text}}}" if cell.bold else rf"\textit{{{text}}}" if cell.italic else text
