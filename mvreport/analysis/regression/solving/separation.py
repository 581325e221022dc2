"""Whether the likelihood has no maximum, and which coefficients run off to infinity.

Along a separating direction, the row that moves most has a residual no larger than the gain of the next
Newton step. So after convergence only rows fitted almost exactly can be separated, and a direction must
leave all the others unmoved. Usually there is no such row or no such direction, and the check ends there.
"""

import numpy as np
import scipy  # loads its slow `optimize` on first use
from scipy import linalg

from mvreport.analysis.columns import Floats, Mask
from mvreport.analysis.regression.solving.constants import everywhere
from mvreport.analysis.regression.solving.design import gram, whitener
from mvreport.analysis.regression.solving.likelihood import Likelihood, Solution, squared_lengths

ALMOST_EXACT = 1e-4
NEGLIGIBLE = 1e-7


def separated_rows(likelihood: Likelihood, solution: Solution) -> Mask:
    """The rows whose outcome some combination of the columns predicts perfectly."""
    side = likelihood.family.at_boundary(likelihood.y)
    suspects = side != 0
    if solution.converged and suspects.any():
        mu = likelihood.family.mean(likelihood.linear_predictor(solution.estimate))
        suspects &= np.abs(likelihood.y - mu) * likelihood.weights < ALMOST_EXACT * likelihood.weights.mean()
    separated = np.zeros(len(side), dtype=bool)
    if suspects.any():
        directions, to_position = _unconstrained(likelihood.matrix, ~suspects)
        if directions.size:
            moves = (likelihood.matrix @ directions)[suspects] * side[suspects, None]
            separated[suspects] = _can_rise(moves, to_position @ solution.estimate)
    return separated


def diverging(likelihood: Likelihood, separated: Mask, to_coefficients: Floats) -> Mask:
    """The coefficients that the remaining rows do not determine."""
    directions, _ = _unconstrained(likelihood.matrix, ~separated)
    every_direction, _ = _unconstrained(likelihood.matrix, np.zeros_like(separated))
    free, total = (squared_lengths(to_coefficients @ each) for each in (directions, every_direction))
    return np.asarray(free > 1e-10 * total)


def _unconstrained(matrix: Floats, fixed: Mask) -> tuple[Floats, Floats]:
    """The directions that move no fixed row, with moves of length 1, and the map to their coordinates."""
    everything, held = gram(matrix, everywhere(1, len(matrix))), gram(matrix, fixed.astype(float))
    root = whitener(everything)
    shares, vectors = linalg.eigh(root.T @ held @ root)
    directions = root @ vectors[:, shares < 1e-11]
    return directions, directions.T @ everything


def _can_rise(moves: Floats, guess: Floats) -> Mask:
    """The rows that a direction can move up while it moves none down."""
    lengths = np.sqrt(squared_lengths(moves))
    movable: Mask = lengths > NEGLIGIBLE * lengths.max()
    moves = moves[movable] / lengths[movable, None]
    # The way the solver was heading is nearly always the proof, which spares the linear programme.
    rises = moves @ guess > NEGLIGIBLE * np.linalg.norm(guess)
    if not rises.all():
        distinct, position = np.unique(moves.round(12), axis=0, return_inverse=True)
        rises = _by_linear_programme(distinct)[position.ravel()]
    movable[movable] = rises
    return movable


def _by_linear_programme(moves: Floats) -> Mask:
    rises = np.zeros(len(moves), dtype=bool)
    while not rises.all():
        rest = moves[~rises]
        best = scipy.optimize.linprog(-rest.sum(axis=0), A_ub=-rest, b_ub=np.zeros(len(rest)), bounds=(-1, 1))
        found = rest @ best.x > 10 * NEGLIGIBLE if best.success else np.zeros(0, dtype=bool)
        if not found.any():
            break
        rises[~rises] = found
    return rises
