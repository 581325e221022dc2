"""The design matrix in a basis where cross-products lose no accuracy, and the columns that add nothing."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg

from mvreport.analysis.blocks import block_sums, row_blocks
from mvreport.analysis.columns import Floats, Mask
from mvreport.analysis.regression.solving.constants import is_everywhere

ALIAS_TOLERANCE = 1e-7  # R's, though measured after centring
ROUNDING = 4 * np.finfo(float).eps
# Cross-products square the condition number: with this variance inflation, eleven digits remain.
MOST_INFLATION = 1e5


@dataclass(frozen=True)
class Design:
    matrix: Floats
    """(The estimable columns − `centre`) × `rotation`."""
    centre: Floats
    rotation: Floats
    estimable: Mask
    combinations: Floats
    """Aliased columns = estimable columns × this."""

    @property
    def to_coefficients(self) -> Floats:
        """Coefficients of the formula's columns = this × coefficients of `matrix`."""
        mapping = self.rotation.copy()
        mapping[0] -= self.centre @ self.rotation
        return mapping

    def rebased(self, columns: Floats) -> Floats:
        """Other rows of the formula's columns, in this basis."""
        return (columns[:, self.estimable] - self.centre) @ self.rotation

    def beyond_the_data(self, columns: Floats, among: Mask) -> Mask:
        """The rows whose value depends on one of these aliased coefficients."""
        own, others = columns[:, ~self.estimable], columns[:, self.estimable]
        size = np.abs(own) + np.abs(others) @ np.abs(self.combinations)
        differs = np.abs(own - others @ self.combinations) > 1e-6 * size
        return np.asarray(differs[:, among[~self.estimable]].any(axis=1))


def cross_product(block: Floats, weights: Floats) -> Floats:
    scaled = block if is_everywhere(weights, 1) else block * np.sqrt(weights)[:, None]
    return scaled.T @ scaled


def gram(matrix: Floats, weights: Floats) -> Floats:
    return np.asarray(
        block_sums(lambda rows: (cross_product(matrix[rows], weights[rows]),), *matrix.shape)[0]
    )


def whitener(information: Floats) -> Floats:
    """The upper triangular W for which W′ × information × W is the identity."""
    triangle, failure = linalg.lapack.dpotrf(information)
    if failure:
        raise np.linalg.LinAlgError
    return np.asarray(linalg.lapack.dtrtri(triangle, overwrite_c=True)[0])


def condition(matrix: Floats, weights: Floats, intercept: bool) -> Design:
    """Takes over `matrix`, and changes it in place."""
    rows, size = matrix.shape
    # Any value near the middle of a column serves, so a sample's mean does.
    centre = matrix[:: 1 + rows // 1024].mean(axis=0) * intercept
    centre[:intercept] = 0
    products = np.zeros((size, size))
    with np.errstate(all="ignore"):
        for block in row_blocks(rows, size):
            matrix[block] -= centre
            products += cross_product(matrix[block], weights[block])
        shifts = np.abs(centre) * np.sqrt(weights.sum())
        if _is_well_conditioned(products, shifts):
            return Design(matrix, centre, np.eye(size), np.ones(size, dtype=bool), np.zeros((size, 0)))
    return _orthogonalised(matrix, weights, centre, shifts)


def _is_well_conditioned(products: Floats, shifts: Floats) -> bool:
    try:
        variances = (whitener(products) ** 2).sum(axis=1)
    except np.linalg.LinAlgError:
        return False
    in_range = np.abs(np.log10(np.diag(products))) < 100
    return bool((in_range & (variances * (np.diag(products) + (1e-10 * shifts) ** 2) < MOST_INFLATION)).all())


def _orthogonalised(matrix: Floats, weights: Floats, centre: Floats, shifts: Floats) -> Design:
    rows, size = matrix.shape
    triangle = np.zeros((size, size), order="F")
    for block in row_blocks(rows, size):
        below = matrix[block] * np.sqrt(weights[block])[:, None]
        triangle = linalg.lapack.dtpqrt(0, min(size, 32), triangle, below, True, True)[0]
    lengths = np.hypot.reduce(triangle, axis=0)
    estimable, combinations, triangle = _without_aliases(triangle, lengths, lengths + shifts)
    rank = len(triangle)
    rotation = linalg.solve_triangular(triangle, np.eye(rank)) if rank else triangle
    for block in row_blocks(rows, size):
        matrix[block, :rank] = matrix[block][:, estimable] @ rotation
    if centre.any():
        through_centres = centre[~estimable] - centre[estimable] @ combinations
        magnitude = np.abs(centre[~estimable]) + np.abs(centre[estimable]) @ np.abs(combinations)
        constant = combinations[0] + through_centres
        combinations[0] = np.where(np.abs(constant) > 1e-9 * magnitude, constant, 0)
    return Design(matrix[:, :rank], centre[estimable], rotation, estimable, combinations)


def _without_aliases(triangle: Floats, lengths: Floats, uncentred: Floats) -> tuple[Mask, Floats, Floats]:
    """Go from left to right, as R does, and drop each column that those before it already give."""
    size = len(triangle)
    estimable = lengths > 0
    triangle, kept, combinations = (
        np.ascontiguousarray(triangle),
        np.eye(size, order="F"),
        np.zeros((size, size)),
    )
    at = 0
    for column in np.flatnonzero(estimable):
        below = triangle[at : column + 1, column]
        left_over = float(np.hypot.reduce(below, initial=0))
        if left_over <= 0.01 * lengths[column] + ROUNDING * uncentred[column]:
            before = np.flatnonzero(estimable[:column])
            shares = linalg.lapack.dtrtrs(kept[:, :at], triangle[:, column])[0][:at] if at else np.zeros(0)
            noise = ROUNDING * (uncentred[column] + np.abs(shares) @ uncentred[before])
            if left_over <= (tolerance := ALIAS_TOLERANCE * lengths[column] + noise):
                estimable[column] = False
                combinations[before, column] = np.where(
                    np.abs(shares) * lengths[before] > tolerance, shares, 0
                )
                continue
        if below[1:].any():  # a reflection closes the gap that the dropped columns left
            mirror = below / left_over
            mirror[0] += np.copysign(1, mirror[0])
            rest = triangle[at : column + 1, column:]
            rest -= np.outer(mirror, mirror @ rest / abs(mirror[0]))
        kept[: at + 1, at] = triangle[: at + 1, column]
        at += 1
    return estimable, combinations[np.ix_(estimable, ~estimable)], kept[:at, :at]


def regressed(columns: Floats, matrix: Floats) -> Floats:
    """The coefficients that give `columns` from a design's `matrix`."""
    return np.asarray(np.linalg.solve(matrix.T @ matrix, matrix.T @ columns))


def is_spanned(columns: Floats, basis: Floats) -> bool:
    """Whether each of `columns` is a combination of those of `basis`."""
    products = basis.T @ basis
    unit = 1 / np.sqrt(np.maximum(np.diag(products), np.finfo(float).tiny))
    inverse = unit[:, None] * linalg.pinvh(unit[:, None] * products * unit, rtol=1e-15) * unit
    shares = inverse @ (basis.T @ columns)
    for _ in range(2):  # the second round removes the rounding error of the first
        left_over, correction = np.zeros(columns.shape[1]), np.zeros(shares.shape)
        for rows in row_blocks(*basis.shape):
            residuals = columns[rows] - basis[rows] @ shares
            left_over += (residuals**2).sum(axis=0)
            correction += basis[rows].T @ residuals
        shares += inverse @ correction
    return bool((left_over <= ALIAS_TOLERANCE**2 * np.einsum("ij,ij->j", columns, columns)).all())
