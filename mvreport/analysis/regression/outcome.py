"""The outcome and the weights as numbers, refusing the cells that a family cannot have."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats, Mask
from mvreport.analysis.levels import level_name, pick_event
from mvreport.analysis.regression.language.expressions import Column, Columns, bare, evaluate, numbers
from mvreport.analysis.regression.language.factors import as_labels, learn, numeric_values, subject
from mvreport.analysis.regression.language.syntax import Node
from mvreport.analysis.regression.settings import Settings
from mvreport.analysis.regression.solving.constants import everywhere, is_everywhere
from mvreport.errors import MvreportError, listed, quoted
from mvreport.reading import place_of

Event = tuple[str | None, str | None]


@dataclass(frozen=True)
class Cells:
    """Columns over all the rows of a table, of which only the `used` ones matter."""

    table: pd.DataFrame
    columns: Columns
    used: Mask

    @cached_property
    def _all_used(self) -> bool:
        return bool(self.used.all())

    def taken(self, values: Column) -> Any:
        if isinstance(values, np.ndarray) and is_everywhere(values, 1):
            return values[: self.used.sum()]
        return values if self._all_used else values[self.used]

    def require(self, name: str, valid: Mask, wanted: str, remedy: str = "") -> None:
        wrong = np.flatnonzero(self.used & ~valid)
        if len(wrong):
            more = f" and {len(wrong) - 1:,} more" if len(wrong) > 1 else ""
            cell = f": it is {level_name(self.table[name].iloc[wrong[0]])}" if name in self.table else ""
            place = place_of(self.table, int(wrong[0]))
            raise MvreportError(
                f"{quoted(name)} must be {wanted}, but is not in {place}{more}{cell}.{remedy}"
            )

    def counts(self, node: Node, role: str, whole: bool, remedy: str = "") -> Floats:
        values = numbers(node, self.columns)
        valid = np.isfinite(values) & (values >= 0)
        if whole:
            with np.errstate(invalid="ignore"):
                valid &= np.abs(values - np.round(values)) < 1e-7
        wanted = f"{'a whole number from zero up' if whole else 'zero or more'}, as {role}"
        self.require(bare(node).written(), valid, wanted, remedy)
        return np.round(values) if whole else values

    def weights(self, role: str, name: str | None, whole: bool) -> Floats:
        return self.counts(Node("column", value=name), role, whole) if name else everywhere(1, len(self.used))


def read_outcome(
    node: Node, cells: Cells, settings: Settings, trials: str | None
) -> tuple[Floats, Floats, Event]:
    """The outcome, each row's trials, and the labels of the event and the non-event if it has them."""
    ones, name = everywhere(1, len(cells.used)), bare(node).written()
    if bare(node).calls("poly", "ns") or (node.calls("cbind") and settings.family != "binomial"):
        raise MvreportError(f"The outcome {quoted(name)} is several columns, but this model takes one.")
    if settings.family == "binomial" and (trials or node.calls("cbind")):
        if settings.event is not None:
            raise MvreportError("event does not apply when the outcome counts events out of trials.")
        return (*_grouped(node, cells, trials), (None, None))
    values = evaluate(subject(node), cells.columns)
    labelled = isinstance(values, pd.Categorical) or values.dtype == bool or bare(node).calls("factor")
    if settings.family == "binomial" or (labelled and settings.family == "gaussian"):
        y, event = _binary(name, values, cells, settings)
        return y, ones, event
    if settings.event is not None:
        raise MvreportError(f"event applies to a binary outcome, but {quoted(name)} is modelled as a number.")
    if settings.family in ("gaussian", "gamma"):
        y = numeric_values(learn(node, cells.columns, cells.used, ones, {}), cells.columns)[0]
        cells.require(name, np.isfinite(y), "a finite number")
        if settings.family == "gamma":
            cells.require(name, y > 0, "above zero for a gamma model")
        return y, ones, (None, None)
    whole = settings.family != "quasi_poisson"
    remedy = " For a rate, give the count and an exposure; quasi_poisson allows fractions." * whole
    return cells.counts(node, "a count", whole, remedy), ones, (None, None)


def _binary(name: str, values: Column, cells: Cells, settings: Settings) -> tuple[Floats, Event]:
    labels = as_labels(values)
    levels = list(
        labels.categories[np.bincount(cells.taken(labels.codes), minlength=len(labels.categories)) > 0]
    )
    if len(levels) != 2:
        needs = "numbers, or two labels" if settings.family == "gaussian" else "two"
        counted = settings.family == "binomial" and len(levels) > 2 and not isinstance(values, pd.Categorical)
        labelled = settings.family == "binomial" and len(levels) > 2 and not counted and name.isidentifier()
        raise MvreportError(
            f"The outcome {quoted(name)} has {len(levels):,} value{'s' * (len(levels) > 1)} "
            f"in the rows used, {listed(levels)}, but this model needs {needs}."
            + " If it counts events in groups, name the groups' sizes with trials." * counted
            + f" For one against the rest, write I({name} == {quoted(levels[-1])})." * labelled
        )
    event = pick_event(levels, settings.event)
    return np.asarray(labels == event, dtype=float), (event, levels[levels[0] == event])


def _grouped(node: Node, cells: Cells, trials: str | None) -> tuple[Floats, Floats]:
    if node.calls("cbind"):
        if trials or len(node.arguments) != 2:
            raise MvreportError("Give either cbind(events, non_events) or the events with trials.")
        events, others = (cells.counts(each, "a count", whole=True) for each in node.arguments)
        sizes = events + others
    else:
        remedy = " With trials, the outcome is the number of events, not their share."
        events = cells.counts(node, "a count of events", True, remedy)
        sizes = cells.weights("trials", trials, whole=True)
        cells.require(bare(node).written(), events <= sizes, f"at most the trials in {quoted(trials)}")
    return events / np.maximum(sizes, 1), sizes
