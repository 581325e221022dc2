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

    @classmethod
    def of(cls, axes: Decomposition, kept: int, chance: float) -> "Limits":
        """For the rows that shape the axes.

        Whatever the eigenvalues, a normal row's standardised scores are part of a direction drawn at
        random in n − 1 dimensions. T² and Q are both weighted sums of their squares.
        """
        from scipy.special import betainccinv

        n, rest = axes.n, axes.eigenvalues[kept : axes.rank]
        t2 = betainccinv(kept / 2, (n - kept - 1) / 2, chance) if kept < n - 1 else np.nan
        q = _on_the_sphere(rest, n - 1, chance) if len(rest) else np.nan
        return cls(float(t2 * (n - 1) ** 2 / n), q * (n - 1) ** 2 / n)

    @classmethod
    def of_new_rows(cls, axes: Decomposition, kept: int, chance: float) -> "Limits":
        """For rows that the axes were not fitted to, which lie farther from them."""
        n, rest = axes.n, axes.eigenvalues[kept : axes.rank]
        t2 = (n + 1) / n * kept * (n - 1) / (n - kept) * _upper_f(kept, n - kept, chance)
        if not len(rest):
            return cls(t2, np.nan)
        # Box's χ² becomes an F, with the error variance and the leverage of a regression on the scores.
        degrees, spare = 1 / ((rest / rest.sum()) ** 2).sum(), n - kept - 1
        mean = rest.sum() * (n - 1) / spare * (n + 1) / spare
        return cls(t2, float(mean * _upper_f(degrees, degrees * spare, chance)))

    def excess(self, distances: pd.DataFrame) -> Floats:
        """Each row's larger distance, as a multiple of its limit."""
        return np.asarray(np.fmax(distances["t2"].to_numpy() / self.t2, distances["q"].to_numpy() / self.q))


def _upper_f(above: float, below: float, chance: float) -> float:
    from scipy.special import betaincinv

    return float(below / above * (1 / betaincinv(below / 2, above / 2, chance) - 1))


def _on_the_sphere(weights: Floats, dimensions: int, chance: float) -> float:
    """What Σ weight × u² exceeds with this chance, for a random unit vector u. The first weight is largest.

    A saddlepoint approximation, which unlike a matched χ² holds in the far tail that many rows reach.
    """
    from scipy.special import ndtri

    relative = np.append(weights / weights[0], 0)
    counts = np.append(np.ones(len(weights)), dimensions - len(weights))
    low, high, wanted = -30.0, 31.0, -ndtri(chance)
    for _ in range(50):
        tilt = (low + high) / 2
        variances = 1 / (1 - relative + relative * np.exp(-tilt))
        variances *= dimensions / (counts @ variances)
        root = np.sqrt(counts @ (variances - 1 - np.log(variances)))
        score = np.sqrt(counts @ (variances - 1) ** 2 / 2)
        deviate = np.sign(tilt) * (root + np.log(score / root) / root)
        low, high = (tilt, high) if deviate < wanted else (low, tilt)
    return float(weights @ variances[:-1] / dimensions)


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
