"""Linear regression on the principal components of the predictors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats, complete_rows
from mvreport.analysis.measurements import numbers_in
from mvreport.analysis.pca import PCA, pca
from mvreport.analysis.pca.decomposition import Decomposition, constant_columns, decompose
from mvreport.analysis.pca.result import MOST_STORED_CELLS
from mvreport.analysis.pca.rules import RULES
from mvreport.analysis.regression import Regression, lm
from mvreport.analysis.regression.inference import wald_table
from mvreport.analysis.regression.language.expressions import SHAPES, bare, numbers
from mvreport.analysis.regression.language.formula import Formula, read_formula
from mvreport.analysis.regression.language.syntax import Node, backticked
from mvreport.analysis.regression.language.terms import INTERCEPT
from mvreport.analysis.regression.prediction import as_rows
from mvreport.analysis.regression.statistics import Statistics
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError, checked_call, find_name, listed, quoted, require_choice
from mvreport.progress import stage
from mvreport.reading import as_frame, place_of

MOST_FOLDS = 1000
FEWEST_ROWS_TO_VALIDATE = 6


@dataclass(frozen=True, eq=False, repr=False)
class PCR(Result):
    kind: ClassVar[str] = "pcr"
    stored: ClassVar[tuple[str, ...]] = (
        *("formula", "rule", "kept", "scaled", "left_out", "statistics", "coefficients"),
        *("component_coefficients", "weights", "explained", "folds", "cross_validation"),
    )

    origin: Origin
    formula: str
    pca: PCA
    regression: Regression
    """Of the outcome on the kept components."""
    predictors: dict[str, Node]
    left_out: dict[str, str]
    folds: int | None = None
    cross_validation: pd.DataFrame | None = None
    """By number of components from 0: the held-out `rmse`, its `std_error`, and the held-out `r2`."""

    def stored_names(self) -> Iterable[str]:
        return [name for name in self.stored if name != "weights" or self.weights.size <= MOST_STORED_CELLS]

    def failed_checks(self) -> tuple[str, ...]:
        return self.regression.failed_checks()

    @property
    def rule(self) -> str:
        return self.pca.rule if self.cross_validation is None else "cv"

    @property
    def kept(self) -> int:
        return self.pca.kept

    @property
    def scaled(self) -> bool:
        return self.pca.scaled

    @property
    def statistics(self) -> Statistics:
        return self.regression.statistics

    @property
    def component_coefficients(self) -> pd.DataFrame:
        return self.regression.coefficients

    @property
    def weights(self) -> pd.DataFrame:
        """The eigenvectors of the kept components."""
        return self.pca.eigenvectors.iloc[:, : self.kept]

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """In the predictors' own units. The errors take the components as given."""
        fit, axes = self.regression, self.pca.decomposition
        slopes = self.weights.to_numpy() / axes.divisors[:, None]
        back = np.block(
            [[np.ones((1, 1)), -axes.centre[None] @ slopes], [np.zeros((len(slopes), 1)), slopes]]
        )
        errors = fit.std_errors(back @ fit.design.to_coefficients)
        estimates = back @ fit.coefficients["estimate"].to_numpy()
        terms = [INTERCEPT, *self.pca.variables]
        return wald_table(estimates, errors, fit.level, fit.wald_df, terms).rename_axis("term")

    @cached_property
    def explained(self) -> pd.DataFrame:
        """Each component's share of the variance of the `predictors` and of the `outcome`, kept or not."""
        axes, y = self.pca.decomposition, self.regression.rows.y
        slopes = _slopes(axes, self.pca.selection.values, y)
        shares = self.pca.explained.iloc[: axes.rank].to_frame("predictors").rename_axis("component")
        return shares.assign(outcome=slopes**2 * axes.eigenvalues[: axes.rank] / y.var(ddof=1))

    @checked_call
    def predict(self, new: Any = None) -> pd.DataFrame:
        """The outcome with its intervals, for new rows of the predictors or else for the fitted ones."""
        if new is None:
            return self.regression.predict()
        frame = as_frame(as_rows(new))
        wanted = {name for node in self.predictors.values() for name in node.columns}
        frame = frame.rename(columns={find_name(name, frame.columns): name for name in sorted(wanted)})
        frame = _with_computed(frame, self.predictors)
        return self.regression.predict(self.pca.transform(frame).set_axis(frame.index))


@checked_call
def pcr(
    formula: str,
    data: Any,
    *,
    components: int | float | str | None = None,
    scale: bool = True,
    names: str | Sequence[str] | Mapping[str, str] | None = None,
    folds: int = 10,
    se: str | None = None,
    level: float = 0.95,
    seed: int = 0,
) -> PCR:
    """Regress an outcome on the leading principal components of numeric predictors.

    Args:
        formula: Such as `"price ~ size + log(lot)"`. Each predictor is one column of numbers.
        data: A table, or the path of one.
        components: How many to use: as for `pca`, or "cv" for the number that predicts held-out rows best.
        scale: Standardise the predictors, or only centre them.
        names: For the kept components, as for `pca`.
        folds: For "cv". As many as there are rows, or more, leaves out one row at a time.
        se: HC0, HC1, HC2 or HC3, for errors that are robust to unequal variance.
        level: The coverage of the intervals.
        seed: Fixes the folds, and parallel analysis.
    """
    if isinstance(components, str):
        require_choice("components", components, (*RULES, "cv"))
    if not isinstance(folds, Integral) or not 2 <= folds <= MOST_FOLDS:
        raise MvreportError(f"folds must be a whole number from 2 to {MOST_FOLDS:,}, not {quoted(folds)}.")
    frame = as_frame(data)
    parsed = read_formula(formula, frame)
    options = {"scale": scale, "level": level, "seed": seed}
    if not isinstance(components, str) or components != "cv":
        return _fit(parsed, frame, se, components=components, names=names, **options)
    trial = _fit(parsed, frame, se, components=1, **options)
    folds = min(folds, trial.origin.rows_used)
    errors = _cross_validate(trial, folds, seed)
    # Of two numbers that differ only by rounding, the smaller.
    relative = (errors["rmse"] / errors["rmse"].iloc[0]).round(9)
    chosen = _fit(parsed, frame, se, components=int(relative.iloc[1:].idxmin()), names=names, **options)
    return replace(chosen, folds=folds, cross_validation=errors)


def _fit(formula: Formula, frame: pd.DataFrame, se: str | None, **options: Any) -> PCR:
    predictors = _predictors(formula)
    complete, missing = complete_rows(frame, [*formula.outcome_columns, *formula.predictor_columns])
    rows = _with_computed(frame if complete.all() else frame[complete], predictors)
    axes = pca(rows, list(predictors), **options)
    left_out = formula.left_out | axes.left_out
    if missing and axes.left_out:
        # A constant column's gaps must not cost any rows.
        terms = tuple((predictors[name],) for name in axes.variables)
        return _fit(replace(formula, terms=terms, left_out=left_out), frame, se, **options)
    if len(rows) < axes.kept + 2:
        raise MvreportError(
            f"A regression on {axes.kept:,} component{'s' * (axes.kept > 1)} needs at least "
            f'{axes.kept + 2:,} rows, and there are {len(rows):,}. Ask for fewer components, or for "cv".'
        )
    scores = _with_scores(rows.drop(columns=list(predictors)), axes, formula.outcome_columns)
    on_scores = f"{formula.outcome_text} ~ {' + '.join(map(backticked, axes.scores.columns))}"
    regression = lm(on_scores, scores, se=se, level=axes.level, seed=axes.seed)
    # Both steps saw only the complete rows, and must still count the others.
    origin = Origin.of(frame, len(rows), missing)
    steps = replace(axes, origin=origin), replace(regression, origin=origin)
    return PCR(origin, formula.text, *steps, {name: predictors[name] for name in axes.variables}, left_out)


def _predictors(formula: Formula) -> dict[str, Node]:
    if not formula.intercept or formula.offsets:
        raise MvreportError("Components are centred, so pcr needs its intercept, and takes no offset.")
    if both := [name for name in formula.predictor_columns if name in formula.outcome_columns]:
        raise MvreportError(f"{listed(both)} cannot be on both sides of the formula.")
    for term in formula.terms:
        if len(term) > 1 or term[0].calls(*SHAPES):
            raise MvreportError(
                "A predictor of pcr is one column of numbers, such as x, log(x), I(x^2) or I(x * z), "
                f"not {quoted(':'.join(node.written() for node in term))}."
            )
    return {bare(node).written(): bare(node) for (node,) in formula.terms}


def _with_computed(frame: pd.DataFrame, predictors: Mapping[str, Node]) -> pd.DataFrame:
    """The table with a column for each predictor that is an expression."""
    table = frame.copy(deep=False)
    for name, node in predictors.items():
        if node.operator != "column":
            inputs = {column: numbers_in(frame, column) for column in node.columns}
            values, known = numbers(node, inputs), ~np.isnan(list(inputs.values())).any(axis=0)
            if len(wrong := np.flatnonzero(known & ~np.isfinite(values))):
                raise MvreportError(
                    f"{quoted(name)} is not a finite number in {place_of(frame, int(wrong[0]))}."
                )
            table[name] = np.where(known, values, np.nan)
    return table


def _with_scores(others: pd.DataFrame, axes: PCA, outcome: Iterable[str]) -> pd.DataFrame:
    """The other columns stay, since one of them may name the rows."""
    if taken := [name for name in outcome if name in axes.scores.columns]:
        raise MvreportError(f"The outcome and a component are both called {listed(taken)}. Give other names.")
    scores = axes.scores.set_axis(others.index)
    table = pd.concat([others.drop(columns=scores.columns, errors="ignore"), scores], axis=1)
    table.attrs = others.attrs
    return table


def _slopes(axes: Decomposition, values: Floats, y: Floats) -> Floats:
    """The outcome's slope on each component. As they are uncorrelated, none depends on the others."""
    centred = y - y.mean()
    products = np.sum([centred[rows] @ block for rows, block in axes.centred_blocks(values)], axis=0)
    along = (products / axes.divisors) @ axes.eigenvectors[:, : axes.rank]
    return np.asarray(along / (axes.eigenvalues[: axes.rank] * (axes.n - 1)))


@stage("Cross-validating")
def _cross_validate(fit: PCR, folds: int, seed: int) -> pd.DataFrame:
    values, y = fit.pca.selection.values, fit.regression.rows.y
    if len(y) < FEWEST_ROWS_TO_VALIDATE:
        raise MvreportError(
            f"Cross-validation needs at least {FEWEST_ROWS_TO_VALIDATE} rows, and there are {len(y)}."
        )
    # Dealt from a sorted order, so that the order of the file does not change the folds.
    fold = np.empty(len(y), dtype=np.intp)
    fold[np.lexsort((fit.pca.scores.iloc[:, 0], y))] = np.random.default_rng(seed).permutation(len(y)) % folds
    unit = y.std()
    sums = [_held_out_sums(values, (y - y.mean()) / unit, fold == at, fit.scaled) for at in range(folds)]
    reached = min(each.shape[1] for each in sums)
    squares, fourth_powers = np.sum([each[:, :reached] for each in sums], axis=0) / len(y)
    rmse = np.sqrt(squares)
    of_squares = np.sqrt(np.maximum(fourth_powers - squares**2, 0) / (len(y) - 1))
    table = {
        "rmse": unit * rmse,
        "std_error": unit * of_squares / (2 * np.maximum(rmse, 1e-300)),
        "r2": 1 - squares,
    }
    return pd.DataFrame(table).rename_axis("components")


def _held_out_sums(values: Floats, y: Floats, held: Any, scale: bool) -> Floats:
    """Σ error² and Σ error⁴ of the held rows, from 0 components up, with everything learnt from the rest."""
    seen, unseen = (values.T.compress(rows, axis=1).T for rows in (~held, held))
    if (flat := constant_columns(seen)).all():
        raise MvreportError(
            "No predictor varies once a fold is left out, so there is nothing to cross-validate."
        )
    if flat.any():
        seen, unseen = seen[:, ~flat], unseen[:, ~flat]
    axes = decompose(seen, scale)
    slopes = _slopes(axes, seen, y[~held])[: len(seen) - 2]
    steps = np.vstack([np.full(len(unseen), y[~held].mean()), (axes.project(unseen, len(slopes)) * slopes).T])
    squares = (y[held] - steps.cumsum(axis=0)) ** 2
    return np.array([squares.sum(axis=1), (squares * squares).sum(axis=1)])
