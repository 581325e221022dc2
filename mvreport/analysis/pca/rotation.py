"""Varimax and promax, as R's `stats` package defines them."""

from dataclasses import dataclass

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.analysis.pca.decomposition import positive_signs
from mvreport.progress import stage

ROTATIONS = ("varimax", "promax")
PROMAX_POWER = 4
MOST_STEPS, MOST_TURNS = 1000, 10_000
FLAT, SETTLED = 1e-9, 1e-10


@dataclass(frozen=True, eq=False)
class Rotated:
    matrix: Floats
    """Takes loadings to rotated (pattern) loadings."""
    pattern: Floats
    correlations: Floats

    def variances(self, of_variables: Floats) -> Floats:
        """Each component's part of the variance that they hold together, given the variables' variances."""
        return np.diag(self.correlations @ (self.pattern.T * of_variables) @ self.pattern)

    def scores(self, standardised: Floats) -> Floats:
        return np.asarray(standardised @ np.linalg.inv(self.matrix).T)


@stage("Rotating the components")
def rotate(loadings: Floats, method: str) -> Rotated:
    matrix = _varimax(loadings)
    if method == "promax":
        matrix = matrix @ _promax(loadings @ matrix)
    unsorted = _turned(loadings, matrix)
    order = np.argsort(-unsorted.variances(np.ones(len(loadings))).round(12), kind="stable")
    return _turned(loadings, (matrix * positive_signs(unsorted.pattern))[:, order])


def _turned(loadings: Floats, matrix: Floats) -> Rotated:
    return Rotated(matrix, loadings @ matrix, np.asarray(np.linalg.inv(matrix.T @ matrix), float))


def _varimax(loadings: Floats) -> Floats:
    """The criterion has local maxima, and only R's own steps are sure to lead to the one that R finds."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    normalised = loadings / np.where(lengths > 1e-12, lengths, np.inf)
    matrix, best = np.eye(loadings.shape[1]), 0.0
    for _ in range(MOST_STEPS):
        rotated = normalised @ matrix
        squares = rotated * rotated
        left, sizes, right = np.linalg.svd(normalised.T @ (rotated * (squares - squares.mean(axis=0))))
        if sizes.sum() <= max(best, FLAT):
            break
        matrix, best = left @ right, sizes.sum()
    return _settle(normalised, matrix)


def _settle(normalised: Floats, matrix: Floats) -> Floats:
    """Turn each pair of axes by Kaiser's angle until none moves.

    R's steps stall on symmetric loadings, and swing to and fro about a very clean structure.
    """
    p = len(normalised)
    turned = np.vstack([normalised @ matrix, matrix])
    turns = 0
    while turns < MOST_TURNS:
        unsettled = np.argwhere(np.triu(np.abs(_angles(turned[:p])) > SETTLED, 1))
        if not len(unsettled):
            break
        turns += len(unsettled)
        for pair in unsettled:
            angle = _angles(turned[:p, pair])[0, 1]
            cos, sin = np.cos(angle), np.sin(angle)
            turned[:, pair] = turned[:, pair] @ np.array([[cos, -sin], [sin, cos]])
    return turned[p:]


def _angles(loadings: Floats) -> Floats:
    """For each pair of columns, the turn in their plane that maximises the varimax criterion."""
    squares = loadings * loadings
    squares -= squares.mean(axis=0)
    gradient, spread = (loadings * squares).T @ loadings, squares.T @ squares
    products = (loadings * loadings).T @ (loadings * loadings) - (loadings.T @ loadings) ** 2 / len(loadings)
    sine = 4 * (gradient - gradient.T)
    cosine = np.add.outer(np.diag(spread), np.diag(spread)) - 2 * spread - 4 * products
    return np.where(np.hypot(sine, cosine) > FLAT, np.arctan2(sine, cosine) / 4, 0.0)


def _promax(varimax: Floats) -> Floats:
    target = varimax * np.abs(varimax) ** (PROMAX_POWER - 1)
    fit = np.linalg.lstsq(varimax, target, rcond=None)[0]
    return np.asarray(fit * np.linalg.norm(np.linalg.inv(fit), axis=1))
