"""Whether the variables are correlated enough for components to summarise them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.analysis.pca.decomposition import Decomposition

SINGULAR = 1e-14
"""The share of a variable's variance that the others must leave unexplained."""


@dataclass(frozen=True)
class Statistics:
    n: int
    variables: int
    rank: int
    kept: int
    explained: float
    """The share of the variance that the kept components hold."""
    singular: Literal["too few rows", "dependent columns"] | None
    """Why the correlation matrix has no inverse, which leaves the rest NaN."""
    kmo: float = np.nan
    bartlett_chi2: float = np.nan
    bartlett_df: float = np.nan
    bartlett_p: float = np.nan


def assess(axes: Decomposition, kept: int) -> tuple[Statistics, Floats]:
    """The overall statistics, and each variable's Kaiser–Meyer–Olkin measure."""
    from scipy.special import chdtrc

    n, p = axes.n, len(axes.centre)
    sizes = n, p, axes.rank, kept, float(axes.eigenvalues[:kept].sum() / axes.eigenvalues.sum())
    if n <= p:
        return Statistics(*sizes, "too few rows"), np.full(p, np.nan)
    # The loadings are a square root of the correlation matrix, and far better conditioned.
    inverse_root = np.asarray(np.linalg.inv(axes.loadings), float) if axes.rank == p else None
    if inverse_root is None or (inflation := (inverse_root**2).sum(axis=0)).max() > 1 / SINGULAR:
        return Statistics(*sizes, "dependent columns"), np.full(p, np.nan)
    inverse_root /= np.sqrt(inflation)
    plain, partial = _off_diagonal_squares(axes.loadings), _off_diagonal_squares(inverse_root.T)
    chi2 = max(0.0, -2 * float(np.linalg.slogdet(axes.loadings)[1]) * (n - 1 - (2 * p + 5) / 6))
    df = p * (p - 1) // 2
    with np.errstate(invalid="ignore"):
        overall, each = plain.sum() / (plain + partial).sum(), plain / (plain + partial)
    return Statistics(*sizes, None, float(overall), chi2, df, float(chdtrc(df, chi2))), each


def _off_diagonal_squares(root: Floats) -> Floats:
    squares = (root @ root.T) ** 2
    np.fill_diagonal(squares, 0)
    return np.asarray(np.where(squares > 1e-28, squares, 0).sum(axis=0))
