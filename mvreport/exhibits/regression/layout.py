"""The rows of a table of coefficients: categories under headings, with their references, and not too many."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from mvreport.analysis.regression import Regression
from mvreport.exhibits import formats, style
from mvreport.exhibits.model import Cell, Column, Row
from mvreport.exhibits.regression.naming import LONGEST_NAME, row_name, term_name

MOST_ROWS = 40
FEW_LEVELS = 8
"""When a table must be cut, no term keeps more rows than this at the cost of another."""
Cells = Sequence[Cell | str]


def strongest(strength: pd.Series, owners: Sequence[object], most: int) -> pd.Index:
    """The labels of at most `most` rows, in their own order. Each owner's best few go before any others."""
    if len(strength) <= most:
        return strength.index
    size = strength.abs().fillna(0).round(6)
    rank = size.groupby(pd.factorize(pd.Series(owners), use_na_sentinel=False)[0]).rank(
        "first", ascending=False
    )
    order = np.lexsort((-size, rank > FEW_LEVELS))[: min(most, int((rank <= FEW_LEVELS).sum()))]
    return strength.index[np.sort(order)]


def shown_coefficients(fit: Regression, labels: Sequence[str], most: int) -> pd.Index:
    table, info = fit.coefficients.loc[labels], fit.coefficient_info
    strength = (table["estimate"] / table["std_error"]).where(
        [bool(info[label].term) for label in labels], np.inf
    )
    return strongest(strength, [term and term.label for term in (info[label].term for label in labels)], most)


def coefficient_rows(
    fit: Regression,
    labels: Sequence[str],
    cells: Callable[[str], Cells],
    reference: Cells,
    below: Callable[[str], Sequence[Row]] = lambda label: (),
) -> list[Row]:
    """`reference` fills a reference level's row, and `below` gives any rows that follow a plain one."""

    def filled(label: str) -> Cells:
        return [Cell("not estimable", "muted", len(reference))] if label in fit.aliased else cells(label)

    rows = []
    for term, run in groupby(labels, lambda label: fit.coefficient_info[label].term):
        factor = term.factors[0] if term and len(term.factors) == 1 else None
        if not (term and factor and factor.levels and factor.transform != "condition"):
            for label in run:
                rows += [Row([row_name(fit, label), *filled(label)]), *below(label)]
            continue
        by_level = {fit.coefficient_info[label].parts[0].level: filled(label) for label in run}
        if term.contrasts[0]:
            by_level = {factor.reference: reference, **by_level}
        rows.append(Row([term_name(fit, term.label)], "heading"))
        rows += [
            Row([style.short(level, LONGEST_NAME), *each], "indented") for level, each in by_level.items()
        ]
        if hidden := len(factor.levels) - len(by_level):
            rows.append(Row([Cell(formats.counted(hidden, "more level"), "muted")], "indented"))
    return rows


def reference_cells(width: int) -> list[Cell | str]:
    return [Cell("reference", "muted"), *[""] * (width - 1)]


def interval_column(fit: Regression, group: str = "") -> Column:
    return Column(f"{formats.level(fit.level)} interval", "center", group)
