"""Jinja for report text: values are escaped for Markdown, and nothing undefined prints as a blank."""

import datetime
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.filters import make_attrgetter
from jinja2.runtime import Context
from jinja2.utils import missing
from markupsafe import Markup

from mvreport.analysis.result import Result
from mvreport.errors import MvreportError, unknown
from mvreport.exhibits import formats
from mvreport.reporting.filters import FILTERS, series
from mvreport.reporting.markup import escape


class UnknownVariableError(jinja2.UndefinedError):
    """Raised with the name alone: whoever renders the template knows which names exist."""


class _Undefined(jinja2.StrictUndefined):
    __slots__ = ()

    def __init__(
        self, hint: str | None = None, obj: Any = missing, name: str | None = None, exc: Any = None
    ) -> None:
        is_variable = hint is None and obj is missing
        super().__init__(hint, obj, name, UnknownVariableError if is_variable else jinja2.UndefinedError)

    @property
    def _undefined_message(self) -> str:
        if self._undefined_hint or self._undefined_obj is missing:
            return self._undefined_hint or str(self._undefined_name)
        kind, names = _names_in(self._undefined_obj)
        return str(unknown(kind, self._undefined_name, names))


def _names_in(owner: Any) -> tuple[str, Iterable[object]]:
    if type(owner).__name__ in ("_LocIndexer", "_AtIndexer"):
        return "label", [label for axis in owner.obj.axes for label in axis]
    if isinstance(owner, pd.DataFrame):
        return "column", owner.columns
    if isinstance(owner, pd.Series):
        return "row", owner.index
    if isinstance(owner, Mapping):
        return "entry", owner
    if isinstance(owner, list | tuple) and not hasattr(owner, "_fields"):
        return "item", range(len(owner))
    return "attribute", [name for name in dir(owner) if not name.startswith("_")]


def printed(value: object) -> Markup:
    """What `{{ value }}` puts in the Markdown."""
    if isinstance(value, str | jinja2.Undefined):
        return escape(value)
    if isinstance(value, float | np.floating):
        return escape(formats.number(float(value)))
    if isinstance(value, list | tuple | pd.Index):
        return series(map(printed, value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return escape(value.date())
    if value is None or value is pd.NA or value is pd.NaT:
        raise MvreportError("This has no value to print. To call something for its effect, use {% do … %}.")
    if isinstance(value, Result | pd.DataFrame | pd.Series | np.ndarray):
        raise MvreportError(
            f"A {type(value).__name__} cannot stand in a sentence. Pick one value, or use show()."
        )
    if callable(value):
        raise MvreportError(f"{getattr(value, '__name__', 'This')} is a function. Call it, with brackets.")
    return escape(value)


def _joined(parts: Iterable[object], separator: object = "") -> str:
    """Jinja would escape the plain parts of a mixed string for HTML only."""
    pieces = list(parts)
    if any(isinstance(each, Markup) for each in (*pieces, separator)):
        return Markup(str(escape(separator)).join(map(escape, pieces)))
    return str(separator).join(map(str, pieces))


@jinja2.pass_environment
def _join(
    environment: jinja2.Environment, items: Iterable[object], d: str = "", attribute: Any = None
) -> str:
    return _joined(items if attribute is None else map(make_attrgetter(environment, attribute), items), d)


class _CodeGenerator(CodeGenerator):
    def visit_Concat(self, node: nodes.Concat, frame: Frame) -> None:
        self.write("environment.joined((")
        for part in node.nodes:
            self.visit(part, frame)
            self.write(", ")
        self.write("))")

    def visit_Getitem(self, node: nodes.Getitem, frame: Frame) -> None:
        """`table.iloc[:, 0]`, which Jinja parses and then compiles to bad Python."""
        axes = node.arg.items if isinstance(node.arg, nodes.Tuple) else []
        if not any(isinstance(axis, nodes.Slice) for axis in axes):
            super().visit_Getitem(node, frame)
            return
        self.visit(node.node, frame)
        self.write("[")
        for axis in axes:
            self.visit(axis, frame)
            self.write(", ")
        self.write("]")


class _Context(Context):
    def call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        for argument in (*args, *kwargs.values()):
            if isinstance(argument, _Undefined):
                argument._fail_with_undefined_error()
        return super().call(function, *args, **kwargs)


class ProseEnvironment(jinja2.Environment):
    code_generator_class = _CodeGenerator
    context_class = _Context
    joined = staticmethod(_joined)

    def __init__(self, loader: jinja2.BaseLoader) -> None:
        super().__init__(
            loader=loader,
            autoescape=True,
            # Asking for the context stops Jinja from printing constants by its own rules.
            finalize=jinja2.pass_context(lambda _, value: printed(value)),
            undefined=_Undefined,
            trim_blocks=True,
            lstrip_blocks=True,
            optimized=False,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        )
        self.filters.update(FILTERS, join=_join, escape=escape, e=escape)

    def getitem(self, obj: Any, argument: Any) -> Any:
        # Jinja falls back on attributes, so a misspelt row "size" or "mean" would give a wrong number.
        if isinstance(obj, pd.Series | pd.DataFrame) and isinstance(argument, str) and argument not in obj:
            return self.undefined(obj=obj, name=argument)
        return super().getitem(obj, argument)
