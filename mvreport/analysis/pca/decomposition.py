"""The principal axes of an array, as accurate as a singular value decomposition of all its rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from mvreport.analysis.blocks import for_each_block, row_blocks
from mvreport.analysis.columns import Floats, Mask
from mvreport.errors import MvreportError

MOST_COMPONENTS = 5000
WELL_CONDITIONED = 1e-6
"""Above this ratio of smallest to largest eigenvalue, a cross-product keeps ten digits of each."""
ROUNDING = 2e-14
"""The relative error of numbers that have been through a spreadsheet's 15 digits."""
NEAR_TIE = 1e-8


@dataclass(frozen=True, eq=False)
class Decomposition:
    n: int
    centre: Floats
    deviations: Floats
    divisors: Floats
    """The standard deviations for a correlation PCA, otherwise ones."""
    eigenvalues: Floats
    eigenvectors: Floats
    loadings: Floats
    """Correlations of variables (rows) with components (columns)."""

    @property
    def scaled(self) -> bool:
        return self.divisors is self.deviations

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigenvalues))

    @property
    def variances(self) -> Floats:
        """Of the variables as analysed."""
        return (self.deviations / self.divisors) ** 2

    def centred_blocks(self, values: Floats) -> Iterator[tuple[slice, Floats]]:
        return ((rows, values[rows] - self.centre) for rows in row_blocks(*values.shape))

    def project(self, values: Floats, components: int | list[int]) -> Floats:
        """Scores on this many leading components, or on those at these positions."""
        chosen = slice(components) if isinstance(components, int) else components
        weights = self.eigenvectors[:, chosen] / self.divisors[:, None]
        scores = np.empty((weights.shape[1], len(values)))

        def fill(rows: slice) -> None:
            np.matmul(weights.T, (values[rows] - self.centre).T, out=scores[:, rows])

        for_each_block(fill, *values.shape)
        return scores.T


def constant_columns(values: Floats) -> Mask:
    """The columns whose values are equal but for rounding, as 0.3 and 0.1 + 0.2 are."""

    def flat(rows: Floats) -> Mask:
        return np.asarray(np.ptp(rows, axis=0) <= 4 * np.spacing(np.abs(rows[0])))

    suspects = flat(values[:100])
    suspects[suspects] = flat(values[:, suspects])
    return suspects


def decompose(values: Floats, scale: bool = True) -> Decomposition:
    """The min(n − 1, p) components of a finite array that has no constant column."""
    n, p = values.shape
    if min(n - 1, p) > MOST_COMPONENTS:
        raise MvreportError(
            f"A PCA of {n:,} rows and {p:,} columns is too large: one of the two must be at most "
            f"{MOST_COMPONENTS:,}. Choose fewer with columns=."
        )
    with np.errstate(all="ignore"):
        centre, deviations, lengths, axes = _tall_axes(values) if n > p else _wide_axes(values)
    rounding = ROUNDING * (lengths[0] + np.abs(axes) @ np.abs(centre / deviations))
    rank = np.flatnonzero(lengths > np.minimum(rounding, 1e-7))[-1] + 1
    lengths[rank:] = 0
    loadings = axes.T * lengths
    if not scale:
        # With the largest columns first, small singular values keep their relative accuracy.
        order = np.argsort(-deviations, kind="stable")
        axes, lengths, turn = np.linalg.svd((loadings * deviations[:, None])[order], full_matrices=False)
        axes, loadings = axes[np.argsort(order)].T, loadings @ turn.T
        lengths[rank:], loadings[:, rank:] = 0, 0
    signs = positive_signs(axes.T)
    divisors = deviations if scale else np.ones(p)
    loadings = np.clip(loadings * signs, -1, 1)
    return Decomposition(n, centre, deviations, divisors, lengths**2, axes.T * signs, loadings)


def positive_signs(vectors: Floats) -> Floats:
    """The signs that make each column's largest entry (the first, in a near tie) positive."""
    sizes = np.abs(vectors)
    largest = np.argmax(sizes >= sizes.max(axis=0) * (1 - NEAR_TIE), axis=0)
    return np.where(vectors[largest, np.arange(vectors.shape[1])] < 0, -1.0, 1.0)


def _wide_axes(values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Means, standard deviations, and the singular values and axes (rows) of the standardised data."""
    degrees = len(values) - 1
    shifted = values - values[0]
    deviations = _checked(shifted.std(axis=0, ddof=1))
    standardised = (shifted - shifted.mean(axis=0)) / (deviations * np.sqrt(degrees))
    axes, lengths, _ = np.linalg.svd(standardised.T, full_matrices=False)
    return values[0] + shifted.mean(axis=0), deviations, lengths[:degrees], axes.T[:degrees]


def _tall_axes(values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """The same, from cross-products."""
    sample = np.sort(values[:: max(1, len(values) // 100)], axis=0)
    centre, covariance = _moments(values, sample[len(sample) // 2])
    deviations = _checked(np.sqrt(np.diag(covariance)))
    lengths, axes = _root(covariance, deviations)
    if lengths[-1] ** 2 < WELL_CONDITIONED * lengths[0] ** 2:
        # Squaring has blurred the short axes. Along the axes just found, the columns differ in
        # length but are all but uncorrelated, so a second cross-product loses nothing.
        _, covariance = _moments(values, centre, axes / deviations)
        spreads = np.sqrt(np.maximum(np.diag(covariance), 1e-40))
        lengths, turn = _root(covariance, spreads)
        _, lengths, axes = np.linalg.svd((lengths[:, None] * turn * spreads) @ axes)
    return centre, deviations, lengths, axes


def _moments(values: Floats, near: Floats, axes: Floats | None = None) -> tuple[Floats, Floats]:
    """Means and covariances in one pass, about a point `near` the mean, optionally along other axes."""
    n, p = values.shape
    sums, products = np.zeros(p), np.zeros((p, p))
    for rows in row_blocks(n, p):
        block = (values[rows] - near).T
        if axes is not None:
            block = axes @ block
        sums += block @ np.ones(block.shape[1])
        products += block @ block.T
    return near + sums / n, (products - np.outer(sums, sums / n)) / (n - 1)


def _root(covariance: Floats, deviations: Floats) -> tuple[Floats, Floats]:
    variances, axes = np.linalg.eigh(covariance / deviations / deviations[:, None])
    return np.sqrt(np.maximum(variances[::-1], 0)), axes.T[::-1]


def _checked(deviations: Floats) -> Floats:
    if not ((deviations > 1e-140) & (deviations < 1e140)).all():
        raise MvreportError(
            "A column's standard deviation is below 1e-140 or above 1e140, so its variance cannot be "
            "computed. Change its unit."
        )
    return deviations
