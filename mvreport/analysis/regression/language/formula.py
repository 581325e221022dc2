"""A formula's outcome and terms, expanded and ordered as R does it, with its names found in the table."""

import math
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from itertools import product

import pandas as pd

from mvreport.analysis.columns import is_counter, label_column
from mvreport.analysis.regression.language.expressions import FUNCTIONS, PAIRWISE, SHAPES
from mvreport.analysis.regression.language.syntax import COMPARISONS, Node, backticked, parse
from mvreport.errors import MvreportError, find_name, quoted
from mvreport.text import loose

MOST_COEFFICIENTS = 2_000
_SYNONYMS = {"C": "factor", "as.factor": "factor", "relevel": "factor", "ln": "log", "standardize": "scale"}
_CALLABLE = (*SHAPES, "offset", *FUNCTIONS, *PAIRWISE)
_INSTEAD = {
    **dict.fromkeys(("bs", "cr", "rcs", "s"), "For a smooth curve, write ns(x, 3)."),
    "cut": "For a threshold write I(x > 3), and for a smooth curve ns(x, 3). Make bands a column first.",
    "ifelse": "For two groups, write the condition alone: I(x > 3).",
    "mean": "To centre a predictor, write scale(x, scale = FALSE).",
}
_TRUTHS = {"TRUE": "1", "True": "1", "T": "1", "FALSE": "0", "False": "0", "F": "0"}

Product = frozenset[Node]


@dataclass(frozen=True)
class Formula:
    text: str
    outcome: Node
    terms: tuple[tuple[Node, ...], ...]
    """Each term is a product of factors."""
    intercept: bool = True
    offsets: tuple[Node, ...] = ()
    left_out: dict[str, str] = field(default_factory=dict)
    """Columns that `.` passed over, as a `counter` or as `row_labels`."""

    @property
    def outcome_text(self) -> str:
        return self.outcome.written(backticked)

    @property
    def outcome_columns(self) -> tuple[str, ...]:
        return self.outcome.columns

    @property
    def predictor_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for term in self.terms for node in term for name in node.columns))

    @property
    def offset_columns(self) -> tuple[str, ...]:
        return tuple(name for node in self.offsets for name in node.columns)

    @property
    def label_columns(self) -> set[str]:
        """Those that `factor()` declares to be labels, whatever they look like."""
        calls = (node for term in self.terms for node in term if node.calls("factor"))
        return {each.arguments[0].value for each in calls if each.arguments[0].operator == "column"}


def sides(text: object) -> tuple[Node, ...]:
    tree = parse(text) if isinstance(text, str) and "~" in text else Node("")
    if tree.operator != "~":
        shown = quoted(text) if isinstance(text, str) else f"a {type(text).__name__}"
        raise MvreportError(f'formula must be text like "y ~ x + z", not {shown}.')
    return tree.arguments


def read_formula(text: str, frame: pd.DataFrame, reserved: Collection[str] = ()) -> Formula:
    """`reserved` columns have another role, such as weights, so `.` leaves them out."""
    left, right = sides(text)
    outcome = _resolved(left, frame.columns)
    if not outcome.columns:
        raise MvreportError(f"The left side of the formula {quoted(text)} names no column.")
    offsets = [_resolved(node, frame.columns) for node in right.walk() if node.calls("offset")]
    taken = {*reserved, *outcome.columns, *(name for node in offsets for name in node.columns)}
    expansion = _Expansion(frame, taken)
    products = [each for each in expansion.terms(right) if each != {outcome}]
    order = {node: at for at, node in enumerate(expansion.factors)}
    terms = tuple(tuple(sorted(each, key=order.__getitem__)) for each in sorted(products, key=len))
    if not terms and not expansion.intercept:
        raise MvreportError(f"The formula {quoted(text)} leaves nothing to estimate.")
    left_out = {
        name: why for name, why in expansion.left_out.items() if Node("column", (), name) not in order
    }
    inside = tuple(dict.fromkeys(node.arguments[0] for node in offsets))
    return Formula(text.strip(), outcome, terms, expansion.intercept, inside, left_out)


def _resolved(node: Node, columns: pd.Index) -> Node:
    """An expression with its names replaced by the table's columns and its functions known."""
    if node.operator == "name" and node.value in _TRUTHS and node.value not in columns:
        return Node("number", value=_TRUTHS[node.value])
    if node == Node("name", value="pi") and "pi" not in map(loose, columns):
        return Node("number", value=repr(math.pi))
    if node.operator in ("name", "backticked"):
        return Node("column", value=find_name(node.value, columns))
    if node.calls("Q"):
        return Node("column", value=find_name(node.arguments[0].value, columns))
    if node.operator == "=":
        keyword, value = node.arguments
        truth = Node("number", value=_TRUTHS[value.value]) if value.value in _TRUTHS else None
        return Node(
            "=", (keyword, truth if truth and value.operator == "name" else _resolved(value, columns))
        )
    if node.operator == "call":
        function = node.value.removeprefix("np.")
        function = _SYNONYMS.get(function, function)
        if function not in (*_CALLABLE, "c", "cbind", "Treatment"):
            # A header such as "Weight (kg)" reads like a call.
            if any(loose(name) == loose(node.written()) for name in columns):
                return Node("column", value=find_name(node.written(), columns))
            remedy = f"Compute it as a column of the table first, or use {', '.join(_CALLABLE)}."
            raise MvreportError(
                f"A formula has no function {quoted(node.value)}. {_INSTEAD.get(function, remedy)}"
            )
        node = replace(node, value=function)
    arguments = tuple(_resolved(each, columns) for each in node.arguments)
    if node.calls("factor") and arguments[0].calls("factor"):  # relevel(factor(x), "b")
        arguments = (arguments[0].arguments[0], *(arguments[1:] or arguments[0].arguments[1:]))
    return replace(node, arguments=arguments)


class _Expansion:
    def __init__(self, frame: pd.DataFrame, taken: Collection[str]) -> None:
        self.frame, self.taken = frame, taken
        self.intercept = True
        self.factors: dict[Node, None] = {}
        self.left_out: dict[str, str] = {}

    def terms(self, node: Node, adding: bool = True) -> list[Product]:
        match node.operator, node.arguments:
            case "number", _ if node.value in ("0", "1"):
                self.intercept = (node.value == "1") == adding
                return []
            case "name", _ if node.value == ".":
                return [self.factor(Node("column", value=name)) for name in self.other_columns()]
            case "(", (inside,) if inside.operator == "|":
                raise MvreportError(
                    f"{quoted(node.written())} is a random effect, which mvreport does not fit. Give the "
                    "groups as a category, or as cluster."
                )
            case "(", (inside,) if inside.operator in COMPARISONS:
                return self.terms(Node("call", (inside,), "I"))
            case "(" | "+", arguments:
                return _distinct(term for each in arguments for term in self.terms(each, adding))
            case "-", (*first, second):
                kept = self.terms(first[0], adding) if first else []
                removed = set(self.terms(second, not adding))
                return [term for term in kept if term not in removed]
            case "^", (base, Node("number", _, power)) if power.isdigit() and power != "0":
                return self.power(node, self.terms(base, adding), int(power))
            case "*" | ":" | "/" | "%in%", (first, second):
                return self.combined(node, self.terms(first, adding), self.terms(second, adding))
            case "name" | "backticked" | "call", _:
                factor = _resolved(node, self.frame.columns)
                if factor.columns:
                    return [] if factor.calls("offset") else [self.factor(factor)]
        raise MvreportError(
            f"{quoted(node.written())} is not a term of a formula. "
            "Put arithmetic inside I(), and a column's name that looks like it inside backticks."
        )

    def factor(self, node: Node) -> Product:
        self.factors[node] = None
        return frozenset([node])

    def power(self, node: Node, base: list[Product], power: int) -> list[Product]:
        if len(base) == 1 and power > 1:
            # R reads x^2 as x, which is never what was meant.
            raise MvreportError(f"For a power write I({node.written()}): a bare ^ crosses terms.")
        terms = base
        for _ in range(min(power, len(base)) - 1):
            terms = _distinct(left | right for left, right in product(base, terms))
        return terms

    def combined(self, node: Node, left: list[Product], right: list[Product]) -> list[Product]:
        if not left or not right:
            raise MvreportError(f"{quoted(node.written())} is not a term. Put arithmetic inside I().")
        if node.operator == "/":
            return _distinct([*left, *(term.union(*left) for term in right)])
        if node.operator == "%in%":
            return _distinct(term.union(*right) for term in left)
        crossed = _distinct(first | second for first, second in product(left, right))
        return crossed if node.operator == ":" else _distinct([*left, *right, *crossed])

    def other_columns(self) -> list[str]:
        others = [name for name in self.frame.columns if name not in self.taken]
        self.left_out = {name: "counter" for name in others if is_counter(self.frame[name])}
        if (labels := label_column(self.frame)) in others:
            self.left_out[str(labels)] = "row_labels"
        return [name for name in others if name not in self.left_out]


def _distinct(terms: Iterable[Product]) -> list[Product]:
    found: dict[Product, None] = {}
    for term in terms:
        found[term] = None
        if len(found) > MOST_COEFFICIENTS:
            raise MvreportError(
                f"The formula has more than {MOST_COEFFICIENTS:,} terms, the limit for coefficients. "
                "Use fewer predictors or interactions."
            )
    return list(found)
