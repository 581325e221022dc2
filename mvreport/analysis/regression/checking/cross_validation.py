"""Predictions for rows that the model was not fitted to."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mvreport import progress
from mvreport.analysis.blocks import row_blocks
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.solving.likelihood import Likelihood, Solution
from mvreport.analysis.regression.solving.solver import maximise, starting_point

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

FOLDS = 5
WARM_STEPS = 12
TOLERANCE = 1e-8
"""Predictions need fewer digits than reported estimates, and in a large table one pass gives them."""
LEAST_KNOWN = 0.01
"""With less than this share of the information on some coefficient, the other folds cannot estimate it."""

Positions = NDArray[np.intp]


def deal(counts: Floats, order: Positions, rng: np.random.Generator) -> Iterator[Floats]:
    """Each fold's share of each row's count.

    Rows are taken in the given order, so that the order of the file does not change the folds.
    """
    in_order = counts[order]
    single, several = rng.permutation(order[in_order == 1]), order[in_order > 1]
    shared = rng.multinomial(counts[several].astype(np.int64), np.full(FOLDS, 1 / FOLDS))
    for fold in range(FOLDS):
        share = np.zeros(len(counts))
        share[single[fold::FOLDS]], share[several] = 1, shared[:, fold]
        yield share


def folds(
    fit: "Regression", events: Floats, non_events: Floats, order: Positions
) -> Iterator[tuple[Floats, Floats]]:
    """The events and non-events held out of each row, with the events spread evenly over the folds.

    Trials that the standard errors take as dependent, those of a cluster or of a row, stay together instead.
    """
    rng, rows = np.random.default_rng(fit.seed), fit.rows
    if rows.clusters is not None:
        met = np.unique(rows.clusters[order], return_index=True)[1].argsort()
        shares = (each[rows.clusters] for each in deal(np.ones(len(met)), met, rng))
    elif fit.se and rows.trials.max() > 1:
        shares = (each / rows.frequency for each in deal(rows.frequency, order, rng))
    else:
        return zip(deal(events, order, rng), deal(non_events, order, rng), strict=True)
    return ((share * events, share * non_events) for share in shares)


@progress.stage("Cross-validating")
def held_out(
    fit: "Regression", events: Floats, non_events: Floats, order: Positions
) -> tuple[Positions, Floats, Floats, Floats] | None:
    """Fold after fold: its rows, their probabilities by the model refitted without it, and their outcomes.

    None if there is nothing to validate, or a refit has no estimates.
    """
    if not fit.statistics.df_model:
        return None
    pieces = []
    for out_events, out_others in folds(fit, events, non_events, order):
        out = np.flatnonzero(out_events + out_others > 0)
        out_events, out_others = out_events[out], out_others[out]
        if out_events.sum() == events.sum() or out_others.sum() == non_events.sum():
            return None
        trials = events[out] + non_events[out]
        kept, kept_events = trials - out_events - out_others, events[out] - out_events
        weights, y = np.array(fit.rows.weights), fit.rows.y.copy()
        weights[out] *= kept / trials
        y[out] = kept_events / np.where(kept > 0, kept, 1)
        training = replace(fit.likelihood, weights=weights, y=y)
        refit = _refit(fit, training) or _steadied(fit, training)
        if not refit.converged:
            return None
        probability = fit.distribution.mean(training.linear_predictor(refit.estimate)[out])
        pieces.append((out, probability, out_events, out_others))
    rows, probability, all_events, all_others = map(np.concatenate, zip(*pieces, strict=True))
    return rows, probability, all_events, all_others


def _refit(fit: "Regression", training: Likelihood) -> Solution | None:
    """None where these rows lack a level or separate the outcomes, which leaves no finite estimates."""
    # The whole fit's score is zero, so that of the rows kept gives a first step without new information.
    family, score = fit.distribution, np.zeros(len(fit.root))
    for rows in row_blocks(*training.matrix.shape):
        at = fit.linear_predictor[rows], fit.fitted[rows]
        kept, whole = (
            each.weights[rows] * family.score(each.y[rows], *at) for each in (training, fit.likelihood)
        )
        score += (kept - whole) @ training.matrix[rows]
    start = fit.solution.estimate + fit.root @ (score @ fit.root) / (1 - 1 / FOLDS)
    refit = maximise(training, start, most_steps=WARM_STEPS, tolerance=TOLERANCE)
    known = refit.converged and np.linalg.eigvalsh(fit.root.T @ refit.information @ fit.root)[0] > LEAST_KNOWN
    return refit if known else None


def _steadied(fit: "Regression", training: Likelihood) -> Solution:
    """Keep the estimates finite much as Firth's penalty does, for any link.

    Each held-out row stays as a fraction of a trial, its leverage, with the training rows' share of events in
    place of its outcome. So a level that only the fold has is predicted at that share.
    """
    added = (fit.rows.weights - training.weights) * fit.leverage / fit.rows.trials
    events, weights = training.weights * training.y, training.weights + added
    events += added * events.sum() / training.weights.sum()
    steadied = replace(training, weights=weights, y=events / np.where(weights > 0, weights, 1))
    return maximise(steadied, starting_point(steadied, fit.has_intercept), tolerance=TOLERANCE)
