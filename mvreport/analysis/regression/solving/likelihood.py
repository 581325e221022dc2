"""A model's deviance, score and information at any coefficients, as sums over blocks of rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import linalg, special

from mvreport.analysis.blocks import Sums, block_sums, row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.solving.constants import everywhere, is_everywhere
from mvreport.analysis.regression.solving.design import cross_product, gram, whitener
from mvreport.analysis.regression.solving.family import Family

TEMPORARIES = 6  # arrays alive at once for each linear predictor, which must share the cache


@dataclass(frozen=True)
class Solution:
    estimate: Floats
    deviance: float
    score: Floats
    information: Floats
    converged: bool = False


@dataclass(frozen=True)
class Likelihood:
    matrix: Floats
    y: Floats
    weights: Floats
    offset: Floats
    family: Family

    @cached_property
    def _saturated(self) -> float:
        return self.family.saturated(self.y, self.weights)

    @cached_property
    def _constant_information(self) -> Floats:
        return gram(self.matrix, self.weights)

    def _sums(self, rows: slice, estimates: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The deviance and score of these rows, and their η and mean. Each row of `estimates` is a model."""
        block, y, weights = self.matrix[rows], self.y[rows], self.weights[rows]
        eta = estimates @ block.T
        if not is_everywhere(self.offset, 0):
            eta += self.offset[rows]
        mu = self.family.mean(eta)
        loss, score = self.family.loss(y, eta, mu), self.family.score(y, eta, mu)
        if not is_everywhere(weights, 1):
            loss *= weights
            score *= weights
        return 2 * loss.sum(axis=-1), score @ block, eta, mu

    @np.errstate(all="ignore")
    def evaluate(self, estimate: Floats, observed: bool = False) -> Solution:
        def of_block(rows: slice) -> Sums:
            deviance, score, eta, mu = self._sums(rows, estimate)
            if self.family.linear:
                return deviance, score, 0
            weights = self.weights[rows] * self.family.information(eta, mu)
            if observed:
                weights *= self.family.observed_ratio(self.y[rows], mu)
            return deviance, score, cross_product(self.matrix[rows], weights)

        deviance, score, information = block_sums(of_block, len(self.y), max(len(estimate), TEMPORARIES))
        deviance = float(deviance) + 2 * self._saturated
        if self.family.linear:
            information = self._constant_information
        valid = np.isfinite(deviance) and np.isfinite(score).all() and np.isfinite(information).all()
        return Solution(estimate, deviance if valid else np.inf, score, information)

    @np.errstate(all="ignore")
    def evaluate_many(self, estimates: Floats) -> tuple[Floats, Floats]:
        """The deviance and score of each row of `estimates`, in one pass over the data."""
        width = TEMPORARIES * len(estimates)
        deviances, scores = block_sums(lambda rows: self._sums(rows, estimates)[:2], len(self.y), width)
        return deviances + 2 * self._saturated, scores

    def linear_predictor(self, estimate: Floats) -> Floats:
        return self.matrix @ estimate + self.offset

    def constant_only(self) -> "Likelihood":
        return replace(self, matrix=everywhere(1, len(self.y))[:, None])

    def thinned(self, step: int) -> "Likelihood":
        y, weights, offset = (
            np.ascontiguousarray(each[::step]) for each in (self.y, self.weights, self.offset)
        )
        return replace(
            self, matrix=np.asfortranarray(self.matrix[::step]), y=y, weights=weights, offset=offset
        )


class FirthLikelihood(Likelihood):
    """The logistic likelihood times Jeffreys' prior. Its information is that of logistf's augmented data."""

    @np.errstate(all="ignore")
    def evaluate(self, estimate: Floats, observed: bool = False) -> Solution:
        plain = super().evaluate(estimate)
        penalty, pull, added_weights = self._penalty(estimate)
        information = plain.information + gram(self.matrix, added_weights)
        return Solution(estimate, plain.deviance + penalty, plain.score + pull, information)

    @np.errstate(all="ignore")
    def evaluate_many(self, estimates: Floats) -> tuple[Floats, Floats]:
        deviances, scores = super().evaluate_many(estimates)
        for at, estimate in enumerate(estimates):
            penalty, pull, _ = self._penalty(estimate)
            deviances[at] += penalty
            scores[at] += pull
        return deviances, scores

    def _penalty(self, estimate: Floats) -> tuple[float, Floats, Floats]:
        """What the prior adds to the deviance, to the score, and to each row's weight."""
        eta = self.linear_predictor(estimate)
        mu = special.expit(eta)
        variance = mu * special.expit(-eta)
        try:
            root = whitener(gram(self.matrix, self.weights * variance))
        except np.linalg.LinAlgError:
            return np.inf, np.zeros(len(estimate)), variance
        leverage = self.weights * variance * whitened_lengths(self.matrix, root)
        return (
            2 * float(np.log(root.diagonal()).sum()),
            (leverage * (0.5 - mu)) @ self.matrix,
            leverage * variance,
        )


def whitened_lengths(matrix: Floats, root: Floats) -> Floats:
    """The squared length of each row of `matrix` × `root`, which is upper triangular."""
    blocks = (linalg.blas.dtrmm(1, root, matrix[rows], side=1) for rows in row_blocks(*matrix.shape))
    return np.concatenate([squared_lengths(block) for block in blocks])


def squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))
