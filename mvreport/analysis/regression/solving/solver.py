"""The one solver: Newton's method with step halving."""

import math
from dataclasses import replace

import numpy as np
from scipy import linalg

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.solving.family import Family
from mvreport.analysis.regression.solving.likelihood import Likelihood, Solution

MOST_STEPS = 200
MOST_HALVINGS = 60
TOLERANCE = 1e-14
THINNING = 32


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
