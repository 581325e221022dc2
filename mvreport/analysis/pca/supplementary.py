"""Columns that are set against the components without shaping them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.levels import encode


@dataclass(frozen=True, eq=False)
class Groups:
    """Where the levels of a category lie. Rows whose level is missing are not counted."""

    sizes: pd.Series
    means: pd.DataFrame
    eta_squared: pd.Series
    """The share of each component's variance that lies between the levels."""

    @property
    def chance(self) -> float:
        """The mean η² of groups of these sizes formed at random."""
        return (len(self.sizes) - 1) / max(int(self.sizes.sum()) - 1, 1)

    @property
    def p_values(self) -> pd.Series:
        """Of each component's one-way analysis of variance. NaN for one group, or one row in each."""
        from scipy.special import betainc

        between, within = len(self.sizes) - 1, int(self.sizes.sum()) - len(self.sizes)
        unexplained = (1 - self.eta_squared).clip(lower=0).rename("p_value")
        return betainc(within / 2 or np.nan, between / 2 or np.nan, unexplained)

    @classmethod
    def of(cls, column: pd.Series, scores: pd.DataFrame) -> "Groups":
        codes, levels = encode(column)
        known = slice(None) if codes.min() >= 0 else codes >= 0
        codes, values = codes[known], scores.to_numpy()[known]
        sizes = np.bincount(codes)
        means = np.column_stack([np.bincount(codes, each) for each in values.T]) / sizes[:, None]
        with np.errstate(invalid="ignore", divide="ignore"):
            shares = sizes @ (means - values.mean(axis=0)) ** 2 / (len(values) * values.var(axis=0))
        index = pd.Index(levels, name=column.name)
        return cls(
            pd.Series(sizes, index, name="n"),
            pd.DataFrame(means, index, scores.columns),
            pd.Series(shares, scores.columns, name="eta_squared"),
        )


def correlate(columns: Floats, scores: Floats) -> Floats:
    """Each column's correlation with each component, over the rows where it has a value."""
    correlations = np.full((columns.shape[1], scores.shape[1]), np.nan)
    for row, column in zip(correlations, columns.T, strict=True):
        known = ~np.isnan(column)
        if known.sum() > 1 and np.ptp(column[known]) > 0:
            x, y = column[known] - column[known].mean(), scores[known] - scores[known].mean(axis=0)
            with np.errstate(invalid="ignore", divide="ignore"):
                row[:] = x @ y / (np.linalg.norm(x) * np.linalg.norm(y, axis=0))
    return correlations
