"""The one solver: Newton's method with step halving."""

import math
from dataclasses import replace

import numpy as np
import scipy  # loads its slow `optimize` on first use
from scipy import linalg, special

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.family import Family
from mvreport.analysis.regression.likelihood import Likelihood, Solution, everywhere

MOST_STEPS = 200
MOST_HALVINGS = 60
TOLERANCE = 1e-14
THINNING = 32
LARGEST_THETA = 1e7


def maximise(
    likelihood: Likelihood,
    start: Floats,
    free: Floats | None = None,
    most_steps: int = MOST_STEPS,
    tolerance: float = TOLERANCE,
) -> Solution:
    """Climb from `start`, along the columns of `free` only if they are given."""
    observed = likelihood.family.climbs_by_observed
    point = likelihood.evaluate(start, observed)
    total_weight = float(likelihood.weights.sum())
    for steps in range(most_steps if math.isfinite(point.deviance) else 0):
        step = _newton_step(point, free)
        gain = float(point.score @ step)
        scale = (
            point.deviance + 1e-10 * total_weight if likelihood.family.estimates_dispersion else total_weight
        )
        # Least squares is solved by its first step; the second only removes rounding error.
        if steps == 1 if likelihood.family.linear else gain <= tolerance * scale:
            top = point.estimate + step
            point = replace(point, estimate=top, deviance=point.deviance - gain)
            # Standard errors come from the expected information, as in R.
            return replace(likelihood.evaluate(top) if observed else point, converged=True)
        for _ in range(MOST_HALVINGS):
            trial = likelihood.evaluate(point.estimate + step, observed)
            if likelihood.family.linear or _improves(point, trial, step):
                break
            step = step / 2
        else:
            break
        point = trial
    return point


def _improves(point: Solution, trial: Solution, step: Floats) -> bool:
    rise = trial.deviance - point.deviance
    if not rise < 1e-6 * (abs(point.deviance) + 1):
        return False
    # Near the top the change in deviance is lost in rounding, but the slope is not.
    expected = point.score @ step
    return bool(rise < -0.1 * expected or abs(trial.score @ step) < 0.9 * expected)


def _newton_step(point: Solution, free: Floats | None) -> Floats:
    if free is None:
        return solve(point.information, point.score)
    return free @ solve(free.T @ point.information @ free, point.score @ free)


def solve(information: Floats, score: Floats) -> Floats:
    if not len(score):
        return score
    try:
        return np.asarray(linalg.cho_solve((np.linalg.cholesky(information), True), score))
    except np.linalg.LinAlgError:
        unit = 1 / np.sqrt(np.maximum(np.diag(information), np.finfo(float).tiny))
        return np.asarray(unit * (linalg.pinvh(unit[:, None] * information * unit) @ (unit * score)))


def starting_point(likelihood: Likelihood, intercept: bool) -> Floats:
    family, y, weights = likelihood.family, likelihood.y, likelihood.weights
    size = likelihood.matrix.shape[1]
    if len(y) > THINNING * max(1000, 50 * size) and not family.linear:
        # A fit to a few of the rows lands close enough to save half of the passes over all of them.
        sample = likelihood.thinned(THINNING)
        rough = maximise(sample, starting_point(sample, intercept), most_steps=12)
        if rough.converged and not family.bounded:
            return rough.estimate
    with np.errstate(all="ignore"):
        if intercept:
            mean = (y * weights).sum() / weights.sum()
            level = mean if family.linear else family.statsmodels.link(mean)
            offset = likelihood.offset.min() if family.bounded else likelihood.offset.mean()
            return np.append((level - offset) / likelihood.matrix[0, 0], np.zeros(size - 1))
        if family.linear:
            return np.zeros(size)
        target = family.statsmodels.link(family.statsmodels.starting_mu(y))
    return maximise(
        replace(likelihood, y=target, family=Family("gaussian", "identity")), np.zeros(size)
    ).estimate


def constant_only(likelihood: Likelihood) -> Likelihood:
    return replace(likelihood, matrix=everywhere(1, len(likelihood.y))[:, None])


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
