"""A model's deviance, score and information at any coefficients, as sums over blocks of rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.design import cross_product, whitener
from mvreport.analysis.regression.family import Family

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

    def _blocks(self) -> Iterator[slice]:
        return row_blocks(len(self.y), max(self.matrix.shape[1], TEMPORARIES))

    @cached_property
    def _saturated(self) -> float:
        return self.family.saturated(self.y, self.weights)

    @cached_property
    def _constant_information(self) -> Floats:
        return np.asarray(
            sum(cross_product(self.matrix[rows], self.weights[rows]) for rows in self._blocks())
        )

    def _sums(self, rows: slice, estimates: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """The deviance and score of these rows, and their η and mean. Each row of `estimates` is a model."""
        block, y, weights = self.matrix[rows], self.y[rows], self.weights[rows]
        eta = estimates @ block.T
        if not _is_all(self.offset, 0):
            eta += self.offset[rows]
        mu = self.family.mean(eta)
        loss, score = self.family.loss(y, eta, mu), self.family.score(y, eta, mu)
        if not _is_all(weights, 1):
            loss *= weights
            score *= weights
        return 2 * loss.sum(axis=-1), score @ block, eta, mu

    @np.errstate(all="ignore")
    def evaluate(self, estimate: Floats, observed: bool = False) -> Solution:
        deviance, score = 2 * self._saturated, np.zeros(len(estimate))
        information = self._constant_information if self.family.linear else np.zeros((len(score), len(score)))
        for rows in self._blocks():
            own_deviance, own_score, eta, mu = self._sums(rows, estimate)
            deviance += float(own_deviance)
            score += own_score
            if not self.family.linear:
                weights = self.weights[rows] * self.family.information(eta, mu)
                if observed:
                    weights *= self.family.observed_ratio(self.y[rows], mu)
                information += cross_product(self.matrix[rows], weights)
        valid = np.isfinite(deviance) and np.isfinite(score).all() and np.isfinite(information).all()
        return Solution(estimate, deviance if valid else np.inf, score, information)

    @np.errstate(all="ignore")
    def evaluate_many(self, estimates: Floats) -> tuple[Floats, Floats]:
        """The deviance and score of each row of `estimates`, in one pass over the data."""
        deviances, scores = np.full(len(estimates), 2 * self._saturated), np.zeros(estimates.shape)
        for rows in row_blocks(len(self.y), TEMPORARIES * len(estimates)):
            deviance, score, _, _ = self._sums(rows, estimates)
            deviances += deviance
            scores += score
        return deviances, scores

    def linear_predictor(self, estimate: Floats) -> Floats:
        return self.matrix @ estimate + self.offset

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
        try:
            root = whitener(plain.information)
        except np.linalg.LinAlgError:
            return replace(plain, deviance=np.inf)
        score, information = plain.score, plain.information
        for rows in self._blocks():
            block = self.matrix[rows]
            mu = self.family.mean(block @ estimate + self.offset[rows])
            variance = self.family.variance(mu)
            leverage = self.weights[rows] * variance * squared_lengths(block @ root)
            score += (leverage * (0.5 - mu)) @ block
            information += cross_product(block, leverage * variance)
        return Solution(estimate, plain.deviance + 2 * float(np.log(np.diag(root)).sum()), score, information)

    def evaluate_many(self, estimates: Floats) -> tuple[Floats, Floats]:
        """Each model has its own penalty, so they cannot share a pass."""
        pairs = [(each.deviance, each.score) for each in map(self.evaluate, estimates)]
        return np.array([deviance for deviance, _ in pairs]), np.array([score for _, score in pairs])


def squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def everywhere(value: float, rows: int) -> Floats:
    """A constant column that takes no memory, and that sums can recognise and skip."""
    return np.broadcast_to(float(value), rows)


def _is_all(column: Floats, value: float) -> bool:
    return column.strides == (0,) and bool(column[0] == value)
