"""A formula and a table → the rows, outcome, weights and terms that are fitted."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats, Mask, complete_rows, is_date, row_labels
from mvreport.analysis.regression.language.coding import coded_terms, coefficients_of, spans
from mvreport.analysis.regression.language.expressions import Columns, bare, numbers
from mvreport.analysis.regression.language.factors import (
    as_column,
    learn,
    numeric_values,
    subject,
    transform_of,
)
from mvreport.analysis.regression.language.formula import Formula, read_formula
from mvreport.analysis.regression.language.syntax import Node
from mvreport.analysis.regression.language.terms import Coefficient, Factor, Outcome, Term
from mvreport.analysis.regression.outcome import Cells, read_outcome
from mvreport.analysis.regression.settings import Settings
from mvreport.analysis.regression.solving.constants import everywhere, is_everywhere
from mvreport.analysis.result import Origin
from mvreport.errors import MvreportError, find_name, listed, quoted


@dataclass(frozen=True)
class Rows:
    """The rows that a model is fitted to."""

    y: Floats
    """For a binomial model, the share of each row's trials that are events."""
    weights: Floats
    """Trials × precision × frequency."""
    frequency: Floats
    trials: Floats
    offset: Floats
    columns: Columns
    """The predictors and whatever the offset is made from."""
    used: Mask
    clusters: NDArray[np.intp] | None
    weightless: int
    """Complete rows left out because their weight or number of trials is zero."""
    table: pd.DataFrame = field(repr=False)

    @cached_property
    def labels(self) -> pd.Index:
        return row_labels(self.table)[self.used]

    @cached_property
    def count(self) -> float:
        """The number of rows, with each repeated by its frequency."""
        return float(self.frequency.sum())

    def quantiles(self, name: str, shares: list[float]) -> Floats:
        """Values that a column holds, with these shares of the rows at or below them."""
        weights = None if is_everywhere(self.frequency, 1) else self.frequency
        return np.quantile(np.asarray(self.columns[name]), shares, method="inverted_cdf", weights=weights)


@dataclass(frozen=True)
class Model:
    formula: Formula
    outcome: Outcome
    terms: tuple[Term, ...]
    rows: Rows
    origin: Origin

    @property
    def intercept(self) -> bool:
        return self.formula.intercept

    @cached_property
    def coefficients(self) -> tuple[Coefficient, ...]:
        return coefficients_of(self.terms, self.intercept)

    @cached_property
    def spans(self) -> list[slice]:
        return spans(self.terms, self.intercept)


def prepare(text: str, frame: pd.DataFrame, settings: Settings, also_complete: Iterable[str] = ()) -> Model:
    roles = {role: find_name(name, frame.columns, f"{role} column") for role, name in settings.roles.items()}
    formula = read_formula(text, frame, roles.values())
    exposure = [roles["exposure"]] if "exposure" in roles else []
    inputs = dict.fromkeys([*formula.predictor_columns, *formula.offset_columns, *exposure])
    names = list(dict.fromkeys([*formula.outcome_columns, *inputs, *roles.values(), *also_complete]))
    labelled = {*formula.label_columns, *also_complete, roles.get("cluster")}
    complete, missing = complete_rows(as_labelled(frame, [name for name in names if name in labelled]), names)
    # Under pandas 3 this shares memory until the caller writes; before that it is a copy.
    table = frame.copy(deep=int(pd.__version__.split(".")[0]) < 3)
    clusters = roles.pop("cluster", None)
    needed = {*formula.outcome_columns, *inputs, *roles.values()}
    dates = {name for name in formula.label_columns if is_date(table[name])}
    cells = Cells(table, {name: as_column(table[name], labelled=name in dates) for name in needed}, complete)

    y, trials, event = read_outcome(formula.outcome, cells, settings, roles.get("trials"))
    frequency = cells.weights("frequency_weights", roles.get("frequency_weights"), whole=True)
    precision = cells.weights("precision_weights", roles.get("precision_weights"), whole=False)
    varying = [each for each in (trials, frequency, precision) if not is_everywhere(each, 1)]
    weights = np.prod(varying, axis=0) if varying else frequency
    used = complete & (weights > 0) if varying else complete
    if not used.any():
        raise MvreportError("Every complete row has a weight, or a number of trials, of zero.")
    cells = Cells(table, cells.columns, used)

    factors = _factors(formula, cells, frequency, settings.reference)
    for node in formula.offsets:
        cells.require(
            f"offset({node.written()})", np.isfinite(numbers(node, cells.columns)), "a finite number"
        )
    for name in exposure:
        cells.require(
            name, numbers(Node("column", value=name), cells.columns) > 0, "above zero, as an exposure"
        )
    columns = {name: cells.taken(cells.columns[name]) for name in inputs}
    rows = Rows(
        y=cells.taken(y),
        weights=cells.taken(weights),
        frequency=cells.taken(frequency),
        trials=cells.taken(trials),
        offset=offset_of(formula, roles.get("exposure"), columns, int(used.sum())),
        columns=columns,
        used=used,
        clusters=_cluster_codes(table[clusters][used]) if clusters else None,
        weightless=int(complete.sum() - used.sum()),
        table=table,
    )
    outcome = Outcome(
        Factor(formula.outcome, *transform_of(formula.outcome)).label,
        formula.outcome_columns,
        transform_of(formula.outcome)[0],
        *event,
        **roles,
        offsets=tuple(node.written() for node in formula.offsets),
    )
    _require_variation(outcome, rows, settings.family)
    return Model(
        formula, outcome, coded_terms(formula, factors), rows, Origin.of(frame, len(rows.y), missing)
    )


def as_labelled(frame: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """With these columns' text marked as labels, so that codes are not refused as garbled numbers."""
    marked = frame.copy(deep=False)
    for name in names:
        if pd.api.types.is_string_dtype(frame[name]):
            marked[name] = frame[name].astype("category")
    return marked


def offset_of(formula: Formula, exposure: str | None, columns: Columns, rows: int) -> Floats:
    logged = [Node("call", (Node("column", value=exposure),), "log")] if exposure else []
    parts = [numbers(node, columns) for node in (*formula.offsets, *logged)]
    return np.asarray(sum(parts, np.zeros(rows))) if parts else everywhere(0, rows)


def _factors(formula: Formula, cells: Cells, frequency: Floats, reference: object) -> dict[Node, Factor]:
    nodes = dict.fromkeys(node for term in formula.terms for node in term)
    factors = {node: learn(node, cells.columns, cells.used, frequency, {}) for node in nodes}
    references = _references(reference, [factor for factor in factors.values() if factor.levels])
    for node, factor in factors.items():
        if factor.label in references:
            factors[node] = learn(node, cells.columns, cells.used, frequency, references)
        elif (
            factor.transform and factor.transform != "condition" and bare(subject(node)).operator != "column"
        ):
            cells.require(factor.label, np.isfinite(numbers(subject(node), cells.columns)), "a finite number")
        if factor.transform == "raw_poly":
            cells.require(
                factor.label, np.isfinite(numeric_values(factor, cells.columns)[-1]), "a finite number"
            )
        elif factor.transform == "condition":
            for side in bare(node).walk():
                if side.operator == "call" and side.value != "c":
                    cells.require(side.written(), ~np.isnan(numbers(side, cells.columns)), "a number")
    return factors


def _references(given: object, categories: list[Factor]) -> dict[str, object]:
    """From a mapping, or from a command line's text: `race=white`, or `white` where that is clear."""
    if given is None:
        return {}
    names = [factor.label for factor in categories]
    if not names:
        raise MvreportError("reference needs a category as a predictor. For numbers, write factor(x).")
    if isinstance(given, Mapping):
        return {find_name(name, names, "category"): level for name, level in given.items()}
    found: dict[str, object] = {}
    for each in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
        name, equals, level = str(each).partition("=")
        owners = [factor.label for factor in categories if str(each) in factor.levels or len(names) == 1]
        if equals and not any(str(each) in factor.levels for factor in categories):
            found[find_name(name.strip(), names, "category")] = level.strip()
        elif len(owners) == 1:
            found[owners[0]] = each
        else:
            raise MvreportError(
                f"reference is {quoted(each)}. Write it as category=level, for one of {listed(names)}."
            )
    return found


def _cluster_codes(column: pd.Series) -> NDArray[np.intp]:
    codes, found = pd.factorize(column)
    if len(found) < 2:
        raise MvreportError(f"cluster needs at least two groups, but {quoted(column.name)} has one.")
    return np.asarray(codes)


def _require_variation(outcome: Outcome, rows: Rows, family: str) -> None:
    only = float(rows.y[0])
    if only != rows.y.min() or only != rows.y.max():
        return
    if family == "binomial":
        hopeless, value = only in (0, 1), "an event" if only else "a non-event"
    else:
        hopeless, value = only == 0 or not rows.offset.any(), f"{only:g}"
    if hopeless:
        raise MvreportError(
            f"The outcome {quoted(outcome.label)} is {value} in every row used: there is nothing to explain."
        )
