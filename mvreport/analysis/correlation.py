"""Correlations between columns, each pair on the rows that have both values."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from scipy import special

from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.group_tests import holm
from mvreport.analysis.measurements import measurements
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError, checked_call, require_choice, require_share
from mvreport.progress import stage
from mvreport.reading import as_frame

METHODS = ("pearson", "spearman")
MOST_VARIABLES = 3000
STORED_PAIRS = 500
FEWEST_ROWS = 3
"""Two points always lie on a line."""
_CANCELLED = 1e-5
"""A pair's sum of squares that has lost this much to subtraction is computed again."""


@dataclass(frozen=True, eq=False, repr=False)
class Correlation(Result):
    kind: ClassVar[str] = "correlation"
    stored: ClassVar[tuple[str, ...]] = ("method", "level", "r", "n", "p", "strongest", "left_out", "unclear")

    origin: Origin
    method: str
    level: float
    r: pd.DataFrame
    """NaN where a pair shares under three rows, or one of the two does not vary on them."""
    n: pd.DataFrame
    left_out: dict[str, str]
    """The reason for each column that is not used."""
    unclear: dict[str, str]
    """What is wrong with each column that is left out as unclear."""
    values: pd.DataFrame

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """A row for each pair, strongest first, with its interval and `p_adjusted` by Holm's method."""
        first, second = np.triu_indices(len(self.r), 1)
        order = np.argsort(-np.abs(self.r.to_numpy()[first, second]).round(12), kind="stable")
        first, second = first[order], second[order]
        r, n = self.r.to_numpy()[first, second], self.n.to_numpy()[first, second]
        df = np.where(np.isnan(r), np.nan, n - 2)
        # For ranks, Bonett and Wright's wider variance.
        variance = (1 + r**2 / 2 * (self.method == "spearman")) / np.where(n > 3, n - 3, np.nan)
        reach = special.ndtri((1 + self.level) / 2) * np.sqrt(variance)
        with np.errstate(divide="ignore"):
            t, z = r * np.sqrt(df / (1 - r**2)), np.arctanh(r)
        p = 2 * special.stdtr(df, -np.abs(t))
        table = {"estimate": r, "n": n, "statistic": t, "df": df, "p_value": p, "p_adjusted": holm(p)}
        return pd.DataFrame(
            {**table, "ci_low": np.tanh(z - reach), "ci_high": np.tanh(z + reach)},
            pd.MultiIndex([self.r.index, self.r.index], [first, second], names=["first", "second"]),
        )

    @property
    def strongest(self) -> pd.DataFrame:
        return self.pairs.head(STORED_PAIRS)

    @cached_property
    def p(self) -> pd.DataFrame:
        """Two-sided and unadjusted. The diagonal is NaN."""
        first, second = self.pairs.index.codes
        square = np.full(self.r.shape, np.nan)
        square[first, second] = square[second, first] = self.pairs["p_value"]
        return pd.DataFrame(square, self.r.index, self.r.columns)

    def by_ranks(self, first: str, second: str) -> float:
        """Spearman's correlation of one pair, as a check on Pearson's."""
        return float(_spearman(self.values[[first, second]].dropna().to_numpy())[0][0, 1])


@checked_call
def correlation(
    data: Any, *, columns: Iterable[str] | None = None, method: str = "pearson", level: float = 0.95
) -> Correlation:
    """Correlate each pair of numeric columns, on the rows that have both values.

    Args:
        data: A table, or the path of one.
        columns: The columns to use. By default, those of numbers or true and false, except a row counter.
        method: "pearson", or "spearman" for ranks.
        level: The confidence level of the intervals.
    """
    require_choice("method", method, METHODS)
    require_share("level", level)
    frame = as_frame(data)
    used, left_out, unclear = measurements(frame, columns, fewest=2)
    if len(used) > MOST_VARIABLES:
        raise MvreportError(
            f"There are {len(used):,} columns to correlate, and the limit is {MOST_VARIABLES:,}. "
            "Choose some with columns, or summarise them with pca."
        )
    names, values = pd.Index(list(used)), np.array(list(used.values())).T
    with stage("Correlating the columns"):
        r, n = _spearman(values) if method == "spearman" else _pearson(values)
    r[n < FEWEST_ROWS] = np.nan
    if np.isnan(r[np.triu_indices(len(r), 1)]).all():
        raise MvreportError(
            f"No two columns share {FEWEST_ROWS} or more rows on which both vary, so there is no correlation."
        )
    missing = {name: int(len(frame) - count) for name, count in zip(names, np.diag(n), strict=True)}
    missing = {name: cells for name, cells in missing.items() if cells}
    in_some_pair = int(((~np.isnan(values)).sum(axis=1) > 1).sum()) if missing else len(frame)
    return Correlation(
        Origin.of(frame, in_some_pair, missing),
        method,
        level,
        pd.DataFrame(r, names, names),
        pd.DataFrame(n, names, names),
        left_out,
        unclear,
        pd.DataFrame(values, columns=names, copy=False),
    )


def _pearson(values: Floats) -> tuple[Floats, Any]:
    """Every pair's correlation and count, from sums over the rows that have both values."""
    rows, size = values.shape
    low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
    unit = 2.0 ** (1.0 - np.frexp(np.maximum(-low, high))[1])
    # A typical value rather than the mean, so that a column's repeats of it become exact zeros.
    sample = np.sort(np.vstack([values[:: max(rows // 200, 1)], high]), axis=0)
    centre = sample[((~np.isnan(sample)).sum(axis=0) - 1) // 2, np.arange(size)] * unit
    gapped = np.flatnonzero([np.isnan(column).any() for column in values.T])

    products, totals = np.zeros((size, size)), np.zeros(size)
    within = np.zeros((3, size, len(gapped)))
    for block in row_blocks(rows, size):
        x = values[block] * unit - centre
        if len(gapped):
            present = ~np.isnan(x)
            x = np.where(present, x, 0.0)
            partner = present[:, gapped].astype(float)
            within += [power.T @ partner for power in (present.astype(float), x, x * x)]
        products += x.T @ x
        totals += x.sum(axis=0)
    counts = np.full(size, float(rows))
    counts[gapped] = within[0][gapped, np.arange(len(gapped))]
    # Entry [i, j] sums column i over the rows where j has a value.
    n, sums, squares = (np.tile(each[:, None], size) for each in (counts, totals, np.diag(products)))
    n[:, gapped], sums[:, gapped], squares[:, gapped] = within

    means = sums / np.maximum(n, 1)
    spread = squares - means * sums
    r = _ratio(products - (means * sums.T + means.T * sums) / 2, spread * spread.T)
    doubtful = (spread < _CANCELLED * squares) & (n >= FEWEST_ROWS) & (n < rows)
    for first, second in np.argwhere(np.triu(doubtful | doubtful.T, 1)):
        pair = values[:, [first, second]]
        r[first, second] = r[second, first] = _pearson(pair[~np.isnan(pair).any(axis=1)])[0][0, 1]
    return r, n.astype(int)


def _ratio(products: Floats, squares: Floats) -> Floats:
    r = products / np.sqrt(np.where(squares > 0, squares, np.nan))
    return np.where(np.abs(r) > 1 - 1e-14, np.sign(r), r)


def _spearman(values: Floats) -> tuple[Floats, Any]:
    """Pearson's correlation of ranks, which each pair takes among its own shared rows, as R's do."""
    present = ~np.isnan(values.T)
    order, below, through = (np.empty(present.shape, np.int32) for _ in range(3))
    for at, column in enumerate(values.T):
        # NumPy sorts several times slower once there is a NaN.
        filled = np.where(present[at], column, np.inf)
        order[at] = positions = np.argsort(filled)
        ordered = filled[positions]
        edges = np.flatnonzero(np.r_[True, ordered[1:] != ordered[:-1], True])
        below[at, positions] = edges[:-1].repeat(np.diff(edges))
        through[at, positions] = edges[1:].repeat(np.diff(edges))
    r, n = _pearson(np.where(present, np.add(below, through, dtype=float), np.nan).T)

    def doubled_ranks(column: int, rows: Any) -> Any:
        """One column's centred ranks within each set of `rows`, which has a set a line."""
        seen = np.zeros((len(rows), rows.shape[1] + 1), np.int32)
        np.cumsum(rows.take(order[column], axis=1), axis=1, dtype=np.int32, out=seen[:, 1:])
        return (seen.take(below[column], axis=1) + seen.take(through[column], axis=1) - seen[:, -1:]) * rows

    # Where two columns have different gaps, each is ranked again. A tile of such pairs at a time.
    differ = (n < np.diag(n)) | (n < np.diag(n)[:, None])
    side = max(1, int((2e6 / len(values)) ** 0.5))
    tiles = [slice(start, start + side) for start in range(0, len(r), side)]
    for at, down in enumerate(tiles):
        for across in tiles[at:]:
            if differ[down, across].any():
                x, y = (
                    np.array(
                        [doubled_ranks(i, present[other] & present[i]) for i in range(len(r))[own]], float
                    )
                    for own, other in ((down, across), (across, down))
                )
                squares = np.einsum("ijk,ijk->ij", x, x) * np.einsum("jik,jik->ij", y, y)
                r[down, across] = _ratio(np.einsum("ijk,jik->ij", x, y), squares)
                r[across, down] = r[down, across].T
    return r, n
