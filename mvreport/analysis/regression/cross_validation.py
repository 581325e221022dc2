"""Predictions for rows that the model was not fitted to."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mvreport import progress
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.discrimination import Scores

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

FOLDS = 5


def deal(counts: Floats, order: NDArray[np.intp], rng: np.random.Generator) -> Floats:
    """Share each row's count among the folds, as a folds × rows array.

    Rows are taken in the given order, so that the order of the file does not change the folds.
    """
    shares = np.zeros((FOLDS, len(counts)))
    in_order = counts[order]
    single, several = order[in_order == 1], order[in_order > 1]
    shares[rng.permutation(len(single)) % FOLDS, single] = 1
    shares[:, several] = rng.multinomial(counts[several].astype(np.int64), np.full(FOLDS, 1 / FOLDS)).T
    return shares


def held_out_scores(
    fit: "Regression", events: Floats, non_events: Floats, order: NDArray[np.intp]
) -> Scores | None:
    """Each trial's probability by the model refitted without its fold; None if a refit has no estimates.

    Folds have equal shares of the events. With clusters they hold whole clusters instead.
    """
    rng = np.random.default_rng(fit.seed)
    if fit.rows.clusters is None:
        held_events, held_others = deal(events, order, rng), deal(non_events, order, rng)
    else:
        fold = rng.permutation(fit.rows.clusters.max() + 1)[fit.rows.clusters] % FOLDS
        inside = fold == np.arange(FOLDS)[:, None]
        held_events, held_others = inside * events, inside * non_events
    trials = events + non_events
    pieces = []
    with progress.stage("Cross-validating"):
        for out_events, out_others in zip(held_events, held_others, strict=True):
            kept_events, kept = events - out_events, trials - out_events - out_others
            if not 0 < kept_events.sum() < kept.sum():
                return None
            refit = fit.refit(weights=fit.rows.weights * kept / trials, y=kept_events / np.maximum(kept, 1))
            if not refit.converged:
                return None
            out = np.flatnonzero(kept < trials)
            pieces.append(
                (fit.distribution.mean(refit.linear_predictor[out]), out_events[out], out_others[out])
            )
    probability, all_events, all_others = map(np.concatenate, zip(*pieces, strict=True))
    return Scores.of(probability, all_events, all_others)
