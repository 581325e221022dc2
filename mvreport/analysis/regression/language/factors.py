"""Learning a factor's levels or constants from the data, and computing its values for any rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats, Mask, floats, is_date, is_number
from mvreport.analysis.levels import encode, find_level, level_name
from mvreport.analysis.regression.language.bases import Powers, learn_basis
from mvreport.analysis.regression.language.expressions import (
    BASES,
    SHAPES,
    Column,
    Columns,
    bare,
    evaluate,
    is_condition,
    numbers,
    options,
)
from mvreport.analysis.regression.language.syntax import Node
from mvreport.analysis.regression.language.terms import Factor
from mvreport.errors import MvreportError, listed, quoted

# More levels without rows than this are what is left of a filtered table, not something to list.
MOST_EMPTY_LEVELS = 20


def as_column(column: pd.Series, labelled: bool = False) -> Column:
    """Numbers, with dates and durations in days, or labels in their order."""
    if is_number(column) and not labelled:
        return floats(column)
    if not labelled and (is_date(column) or column.dtype.kind == "m"):
        since = (
            column - pd.Timestamp(0, tz=column.dt.tz and "UTC").as_unit("s") if is_date(column) else column
        )
        return floats(since.dt.total_seconds()) / 86_400
    codes, levels = encode(column)
    if is_date(column):
        levels = [level.removesuffix(" 00:00:00") for level in levels]
    labels = pd.Categorical.from_codes(codes, pd.Index(levels, dtype=object), validate=False)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return labels.set_categories(list(dict.fromkeys(map(level_name, column.dtype.categories))))
    return labels


def subject(node: Node) -> Node:
    """What `factor`, `poly`, `ns` or `scale` is applied to; else the expression itself."""
    return bare(node).arguments[0] if bare(node).calls(*SHAPES) else node


def transform_of(node: Node) -> tuple[str | None, float | None]:
    node = bare(node)
    match node.operator, tuple(each.operator for each in node.arguments):
        case "column", _:
            return None, None
        case "call", kinds if kinds == ("column",) or node.calls(*SHAPES):
            return node.value, None
        case "^", ("column", "number"):
            return "power", float(node.arguments[1].value)
        case "/", ("column", "number") if float(node.arguments[1].value):
            return "multiple", 1 / float(node.arguments[1].value)
        case "*", ("column", "number") | ("number", "column"):
            return "multiple", next(float(each.value) for each in node.arguments if each.operator == "number")
    return "condition" if is_condition(node) else "expression", None


def learn(
    node: Node, columns: Columns, used: Mask, frequency: Floats, references: Mapping[str, object]
) -> Factor:
    """As in R, `poly`, `ns` and `scale` learn from every row with a value, used or not."""
    transform, constant = transform_of(node)
    values = evaluate(subject(node), columns)
    if bare(node).calls(*BASES):
        basis = learn_basis(bare(node), numbers(subject(node), columns), frequency)
        return Factor(node, "raw_poly" if isinstance(basis, Powers) else transform, basis=basis)
    if transform not in ("factor", "condition") and not isinstance(values, pd.Categorical):
        return Factor(node, transform, constant)
    labels = as_labels(values)
    counts = np.bincount(labels.codes[used] + 1, minlength=len(labels.categories) + 1)[1:]
    present, empty = list(labels.categories[counts > 0]), tuple(labels.categories[counts == 0])
    levels, empty = (
        (tuple(present), ()) if len(empty) > MOST_EMPTY_LEVELS else (tuple(labels.categories), empty)
    )
    name = bare(subject(node)).written()
    if len(levels) < 2:
        raise MvreportError(
            f"{quoted(name)} is {listed(levels)} in every row, so it can explain nothing. "
            "Take it out of the formula."
        )
    wanted = references.get(name, _written_reference(bare(node)))
    reference = present[0] if wanted is None else find_level(wanted, present, f"reference for {quoted(name)}")
    return Factor(node, transform, None, levels, reference, empty)


def _written_reference(node: Node) -> str | None:
    """The level in R's `relevel(x, ref = "b")` or statsmodels' `C(x, Treatment("b"))`."""
    if not node.calls("factor"):
        return None
    if any(each.calls("c") for argument in node.arguments[1:] for each in argument.walk()):
        raise MvreportError(
            f"{quoted(node.written())} lists levels, which a formula cannot. Name the reference level alone, "
            'as in relevel(x, ref = "b").'
        )
    given = options(node, ("ref",))
    return list(given["ref"].walk())[-1].value if given else None


def as_labels(values: Column) -> pd.Categorical:
    if isinstance(values, pd.Categorical):
        return values
    if values.dtype == bool:
        return pd.Categorical.from_codes(values.astype(np.int8), ["False", "True"])
    return as_column(pd.Series(values.real), labelled=True)


def numeric_values(factor: Factor, columns: Columns) -> list[NDArray[Any]]:
    """A numeric factor's columns."""
    x = numbers(subject(factor.expression), columns)
    with np.errstate(all="ignore"):
        return factor.basis(x) if factor.basis else [x]


def level_codes(factor: Factor, columns: Columns) -> NDArray[np.intp]:
    """Each row's position among a category's levels. Levels that the model has no rows of are refused."""
    labels = as_labels(evaluate(subject(factor.expression), columns))
    known = {level: at for at, level in enumerate(factor.levels) if level not in factor.empty_levels}
    codes: NDArray[np.intp] = np.array([*(known.get(each, -1) for each in labels.categories), -1])[
        labels.codes
    ]
    if codes.min(initial=0) < 0:
        raise MvreportError(
            f"The model has no rows where {quoted(factor.label)} is {listed(labels[codes < 0].unique())}. "
            f"It knows {listed(known)}."
        )
    return codes
