"""How far rows lie from the centre within the kept components, and from those components."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.pca.decomposition import Decomposition


@dataclass(frozen=True)
class Limits:
    """What normal rows exceed with a given chance. NaN where the distance is the same for all of them."""

    t2: float
    q: float
    t2_new: float
    """For a row that did not shape the axes."""

    @classmethod
    def of(cls, axes: Decomposition, kept: int, chance: float) -> "Limits":
        from scipy.special import betainccinv, chdtri

        n, rest = axes.n, axes.eigenvalues[kept:]
        t2 = (n - 1) ** 2 / n * betainccinv(kept / 2, (n - kept - 1) / 2, chance) if kept < n - 1 else np.nan
        share = betainccinv(kept / 2, (n - kept) / 2, chance)
        t2_new = (n * n - 1) / n * share / (1 - share) if share < 1 else np.inf
        q = np.nan
        if rest.any():
            # Box's approximation: a multiple of χ² with the same mean and variance.
            degrees = 1 / ((rest / rest.sum()) ** 2).sum()
            q = rest.sum() / degrees * chdtri(degrees, chance)
        return cls(float(t2), float(q), float(t2_new))

    def excess(self, distances: pd.DataFrame) -> Floats:
        """Each row's larger distance, as a multiple of its limit."""
        return np.asarray(np.fmax(distances["t2"].to_numpy() / self.t2, distances["q"].to_numpy() / self.q))


def distances(axes: Decomposition, values: Floats, kept: int) -> tuple[Floats, Floats]:
    """Hotelling's T², and the squared reconstruction error Q."""
    t2, q = np.empty(len(values)), np.empty(len(values))
    vectors = axes.eigenvectors[:, :kept]
    for rows, block in axes.centred_blocks(values):
        residuals = block.T / axes.divisors[:, None]
        scores = vectors.T @ residuals
        residuals -= vectors @ scores
        t2[rows] = (1 / axes.eigenvalues[:kept]) @ scores**2
        q[rows] = np.einsum("ij,ij->j", residuals, residuals)
    return t2, np.where(q > 1e-24 * axes.eigenvalues[kept - 1], q, 0.0)
