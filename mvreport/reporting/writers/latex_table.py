"""A table as LaTeX, for a manuscript that loads booktabs."""

import re

from mvreport.exhibits.model import Table
from mvreport.reporting.writers.grid import Grid, Spot

_GREEK = {"α": "alpha", "β": "beta", "η": "eta", "θ": "theta", "κ": "kappa", "λ": "lambda", "ρ": "rho"}
_SYMBOLS = {
    "−": "-",
    "×": r"\times",
    "≈": r"\approx",
    "∞": r"\infty",
    "≥": r"\geq",
    "≤": r"\leq",
    "÷": r"\div",
}
_ESCAPES = str.maketrans(
    {
        **{each: "\\" + each for each in "&%$#_{}"},
        **{each: f"${each}$" for each in "<>|"},
        **{each: f"{{{each}}}" for each in "[]*"},  # after a row's \\ these would be its options
        **{each: f"${command}$" for each, command in _SYMBOLS.items()},
        **{each: f"$\\{name}$" for each, name in {**_GREEK, "σ": "sigma", "χ": "chi", "Δ": "Delta"}.items()},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "\u00a0": "~",
    }
)
_RAISED = "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(_RAISED, "-0123456789")
_ALIGNMENT = {"left": "l", "center": "c", "decimal": "r"}


def _escaped(text: str) -> str:
    return re.sub(
        f"[{_RAISED}]+", lambda found: f"$^{{{found[0].translate(_LOWERED)}}}$", text.translate(_ESCAPES)
    )


def _spanning(text: str, span: int, align: str) -> str:
    return text if span == 1 else rf"\multicolumn{{{span}}}{{{_ALIGNMENT[align]}}}{{{text}}}"


def _cell(spot: Spot, bold: bool, indented: bool) -> str:
    lines = [_escaped(line) for line in spot.lines]
    text = lines[0]
    if len(lines) > 1:
        stacked = r" \\ ".join(lines)
        text = rf"\begin{{tabular}}[t]{{@{{}}{_ALIGNMENT[spot.align]}@{{}}}}{stacked}\end{{tabular}}"
    if text and (bold or spot.style == "strong"):
        text = rf"\textbf{{{text}}}"
    if spot.padding:
        text += rf"\phantom{{{_escaped(spot.padding)}}}"
    return _spanning(rf"\quad {text}" if indented else text, spot.span, spot.align)


def latex_table(table: Table, caption: str) -> str:
    grid = Grid(table)
    head = [[_spanning(_escaped(name), span, "center") for name, span in grid.groups]] if grid.grouped else []
    head.append([_escaped(header) for header in grid.headers])
    body = [
        [
            _cell(spot, row.style == "heading", row.style == "indented" and at == 0)
            for at, spot in enumerate(row.spots)
        ]
        for row in grid.rows
    ]
    return "\n".join(
        [
            r"\begin{table}",
            r"\centering",
            *([rf"\caption{{{_escaped(caption)}}}"] if caption else []),
            rf"\begin{{tabular}}{{{''.join(_ALIGNMENT[column.align] for column in grid.columns)}}}",
            r"\toprule",
            *(" & ".join(row) + r" \\" for row in head),
            r"\midrule",
            *(" & ".join(row) + r" \\" for row in body),
            r"\bottomrule",
            r"\end{tabular}",
            r"\end{table}",
            "",
        ]
    )
