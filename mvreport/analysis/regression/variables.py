"""Each predictor column over the rows used: its kind, range, role in the formula, and counts by level."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats, is_date
from mvreport.analysis.regression.language.expressions import bare
from mvreport.analysis.regression.language.factors import as_labels, subject
from mvreport.analysis.regression.language.terms import Variable
from mvreport.analysis.regression.model import Model, Rows
from mvreport.analysis.regression.solving.constants import is_everywhere

_STRAIGHT = (None, "factor", "scale", "multiple")


def describe_variable(model: Model, name: str) -> Variable:
    terms = [term for term in model.terms if name in term.variables]
    factors = [factor for term in terms for factor in term.factors if name in factor.variables]
    partners = tuple(dict.fromkeys(other for term in terms for other in term.variables if other != name))
    wrapped = any(
        bare(subject(factor.expression)).operator != "column" for factor in factors if factor.levels
    )
    curved = wrapped or any(factor.transform not in _STRAIGHT for factor in factors)
    curved |= any(sum(name in factor.variables for factor in term.factors) > 1 for term in terms)
    simple = len(terms) == 1 and not partners and not curved and factors[0].transform in (None, "factor")
    values, weights = model.rows.columns[name], model.rows.frequency

    if isinstance(values, pd.Categorical) or (not wrapped and any(factor.levels for factor in factors)):
        labels = as_labels(values)
        counts = np.bincount(labels.codes, weights, len(labels.categories))
        levels = tuple(labels.categories[counts > 0])
        reference = next((each.reference for each in factors if each.reference in levels), levels[0])
        typical = labels.categories[counts.argmax()]
        return Variable(
            name, "category", typical, levels, reference, None, None, None, partners, False, simple
        )
    low, high = float(values.min()), float(values.max())
    mean, sd = moments(values, model.rows)
    if (low, high) == (0, 1) and ((values == 0) | (values == 1)).all():
        return Variable(
            name, "binary", float(mean > 0.5), ("0", "1"), "0", 0, 1, sd, partners, curved, simple
        )
    kind = "date" if is_date(model.rows.table[name]) else "number"
    return Variable(name, kind, mean, (), None, low, high, sd, partners, curved, simple)


def moments(values: Floats, rows: Rows) -> tuple[float, float]:
    """The mean and standard deviation, with each row repeated by its frequency."""
    unweighted = is_everywhere(rows.frequency, 1)
    mean = float(values.mean() if unweighted else rows.frequency @ values / rows.count)
    deviations = values - mean
    squares = deviations @ (deviations if unweighted else rows.frequency * deviations)
    return mean, float(np.sqrt(squares / (rows.count - 1)))


def level_counts(model: Model, variables: dict[str, Variable], counts_events: bool) -> pd.DataFrame:
    rows, outcome = model.rows, model.outcome
    size = rows.frequency * rows.trials
    summed = {"n": rows.frequency, "events": size * rows.y}
    if outcome.trials or model.formula.outcome.calls("cbind"):
        summed["trials"] = size
    if outcome.exposure:
        summed["exposure"] = rows.frequency * rows.columns[outcome.exposure]
    keys, blocks = [], [np.zeros((0, len(summed)))]
    for name, variable in variables.items():
        if variable.levels:
            codes = _positions(model, variable)
            keys += [(name, level) for level in variable.levels]
            blocks.append(np.transpose([np.bincount(codes, each) for each in summed.values()]))
    index = pd.MultiIndex.from_tuples(keys, names=["variable", "level"])
    table = pd.DataFrame(np.vstack(blocks), index, list(summed))
    table["mean"] = table["events"] / table.get("trials", table["n"])
    whole = [
        name
        for name in ("n", "events", "trials")
        if name in table and np.allclose(table[name].round(), table[name])
    ]
    table[whole] = table[whole].round().astype(int)
    return table if counts_events else table.drop(columns="events")


def _positions(model: Model, variable: Variable) -> NDArray[np.intp]:
    values = model.rows.columns[variable.name]
    if variable.kind == "binary":
        return np.asarray(values, dtype=np.intp)
    return np.asarray(as_labels(values).set_categories(variable.levels).codes, dtype=np.intp)
