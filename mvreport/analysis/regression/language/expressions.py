"""The values of the arithmetic inside a formula, such as `log(x)` and `I(x^2)`."""

import operator
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.analysis.levels import find_level
from mvreport.analysis.regression.language.syntax import COMPARISONS, Node
from mvreport.errors import MvreportError, quoted

Column: TypeAlias = NDArray[Any] | pd.Categorical
Columns = Mapping[str, Column]
"""A column of one value stands for that value in every row."""

# All of these accept complex numbers, which is how slopes are taken.
FUNCTIONS: dict[str, Callable[[Any], Any]] = {
    "I": np.positive,
    "as.numeric": np.positive,
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "exp": np.exp,
    "sqrt": np.sqrt,
    "sin": np.sin,
    "cos": np.cos,
    "abs": lambda x: x * np.sign(x.real),
}
PAIRWISE: dict[str, Callable[[Any, Any], Any]] = {
    "pmin": lambda x, y: np.where(y.real < x.real, y, x),
    "pmax": lambda x, y: np.where(y.real > x.real, y, x),
}
BASES = ("poly", "ns", "scale")
SHAPES = ("factor", *BASES)
"""Functions that learn levels or constants from the data, and so stand only outermost."""
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": operator.pow,
    "%%": lambda x, y: x - y * np.floor(x.real / y.real),
}
_LOGIC: dict[str, Callable[..., Any]] = {
    **dict(zip(COMPARISONS, (np.less, np.less_equal, np.greater, np.greater_equal), strict=False)),
    "==": np.equal,
    "!=": np.not_equal,
    "&": np.logical_and,
    "|": np.logical_or,
    "!": np.logical_not,
}


def bare(node: Node) -> Node:
    """An expression without the `I()` and brackets around it."""
    while (node.operator == "(" or node.calls("I")) and len(node.arguments) == 1:
        node = node.arguments[0]
    return node


def is_condition(node: Node) -> bool:
    return bare(node).operator in (*_LOGIC, "%in%")


def evaluate(node: Node, columns: Columns) -> Column:
    """Labels for a category, true or false for a condition, else numbers, which may not be finite."""
    node = bare(node)
    if node.operator == "column":
        return columns[node.value]
    with np.errstate(all="ignore"):
        if node.operator in ("==", "!=") and node.arguments[1].operator == "text":
            return _is_among(node, node.arguments[1:], columns) == (node.operator == "==")
        if node.operator == "%in%" and node.arguments[1].calls("c"):
            return _is_among(node, node.arguments[1].arguments, columns)
        values = [numbers(each, columns) for each in node.arguments if each.operator != "="]
        match node.operator, values:
            case "number", _:
                return np.array([float(node.value)])
            case "text", _:
                raise MvreportError(
                    f"Text such as {node.written()} can only follow ==, != or %in%. For any other condition, "
                    "compute a column of the table first."
                )
            case "-" | "+", [only]:
                return -only if node.operator == "-" else only
            case sign, _ if sign in _ARITHMETIC:
                return reduce(_ARITHMETIC[sign], values)
            case sign, _ if sign in _LOGIC:
                return np.asarray(_LOGIC[sign](*(each.real for each in values)))
            case "call", [only] if node.value in FUNCTIONS and len(node.arguments) == 1:
                return np.asarray(FUNCTIONS[node.value](only))
            case "call", [first, second] if node.value in PAIRWISE:
                return np.where(np.isnan(second), np.nan, PAIRWISE[node.value](first, second))
            case "call", [only, *_] if node.value == "log":
                base = numbers(options(node, ("base",))["base"], columns)
                return np.asarray(np.log(only) / np.log(base))
    hint = f" {node.value}() cannot stand inside another expression." if node.calls(*SHAPES) else ""
    raise MvreportError(f"The formula cannot compute {quoted(node.written())}.{hint}")


def numbers(node: Node, columns: Columns) -> NDArray[Any]:
    values = evaluate(node, columns)
    if not isinstance(values, pd.Categorical):
        return values.astype(float) if values.dtype == bool else values
    try:
        lookup = [float({"True": "1", "False": "0"}.get(level, level)) for level in values.categories]
    except ValueError:
        raise MvreportError(
            f"{quoted(node.written())} holds labels such as {quoted(values.categories[0])}, "
            "but the model needs numbers from it."
        ) from None
    return np.array([*lookup, np.nan])[values.codes]  # type: ignore[no-any-return]


def options(call: Node, names: tuple[str, ...]) -> dict[str, Node]:
    """A call's arguments after the first, by position or keyword."""
    found = {}
    for at, argument in enumerate(call.arguments[1:]):
        keyword = argument.operator == "="
        name = argument.arguments[0].value if keyword else "".join(names[at : at + 1])
        if name not in names or name in found:
            allowed = f"one variable, then {', '.join(names)}"
            raise MvreportError(f"{call.value}() takes {allowed}, not {quoted(argument.written())}.")
        found[name] = argument.arguments[1] if keyword else argument
    return found


def _is_among(comparison: Node, wanted: Sequence[Node], columns: Columns) -> Any:
    values = evaluate(comparison.arguments[0], columns)
    if not isinstance(values, pd.Categorical):
        if any(each.operator == "text" for each in wanted):
            raise MvreportError(f"{quoted(comparison.written())} compares numbers with text.")
        return reduce(np.logical_or, (values.real == numbers(each, columns).real for each in wanted))
    if any(each.operator not in ("text", "number") for each in wanted):
        raise MvreportError(f"Put the labels in {quoted(comparison.written())} inside quotes.")
    place = f"A label in {quoted(comparison.written())}"
    return values.isin([find_level(each.value, list(values.categories), place) for each in wanted])
