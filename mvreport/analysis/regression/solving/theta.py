"""The negative binomial's θ, by maximum likelihood."""

import math
from dataclasses import replace

import numpy as np
import scipy  # loads its slow `optimize` on first use
from scipy import special

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.solving.likelihood import Likelihood, Solution
from mvreport.analysis.regression.solving.solver import MOST_STEPS, maximise

LARGEST_THETA = 1e7


def with_estimated_theta(likelihood: Likelihood, solution: Solution) -> tuple[Likelihood, Solution]:
    """Alternate between θ and the coefficients, as MASS::glm.nb does."""
    for _ in range(MOST_STEPS):
        if not solution.converged:
            break
        last = likelihood.family.theta
        theta = _best_theta(
            likelihood, likelihood.family.mean(likelihood.linear_predictor(solution.estimate))
        )
        if math.isclose(theta, last, rel_tol=1e-8 * max(1, min(theta, last))):
            return likelihood, solution
        likelihood = replace(likelihood, family=replace(likelihood.family, theta=theta))
        solution = maximise(likelihood, solution.estimate)
    return likelihood, replace(solution, converged=False)


def _best_theta(likelihood: Likelihood, mu: Floats) -> float:
    y, weights = likelihood.y, np.ascontiguousarray(likelihood.weights)
    counts, position = np.unique(y, return_inverse=True)
    times = np.bincount(position, weights)

    def score(log_theta: float) -> float:
        theta = math.exp(log_theta)
        through_counts = times @ (special.digamma(counts + theta) - special.digamma(theta))
        return float(through_counts + weights @ ((mu - y) / (mu + theta) - np.log1p(mu / theta)))

    excess = float(weights @ ((y - mu) ** 2 - y))
    if excess <= 0:
        return math.inf
    last = likelihood.family.theta
    near = math.log(last if math.isfinite(last) else float(weights @ mu**2) / excess)
    direction = math.copysign(0.1, score(near))
    while score(near + direction) * direction > 0:
        near, direction = near + direction, 3 * direction
        if abs(near) > math.log(LARGEST_THETA * max(1, y.max())):
            return math.inf
    return math.exp(scipy.optimize.brentq(score, near, near + direction, xtol=1e-10))


def theta_std_error(likelihood: Likelihood, mu: Floats) -> float:
    theta, y = likelihood.family.theta, likelihood.y
    if math.isinf(theta):
        return math.nan
    counts, position = np.unique(y, return_inverse=True)
    through_counts = (special.polygamma(1, theta) - special.polygamma(1, counts + theta))[position]
    through_means = 2 / (mu + theta) - 1 / theta - (y + theta) / (mu + theta) ** 2
    information = float(likelihood.weights @ (through_counts + through_means))
    return information**-0.5 if information > 0 else math.nan
