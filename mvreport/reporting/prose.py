"""Jinja for report text: values are escaped for Markdown, and nothing undefined prints as a blank."""

import dataclasses
import datetime
import math
import re
from collections.abc import Callable, Iterable, Iterator, KeysView, Mapping, ValuesView
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.ext import Extension
from jinja2.filters import make_attrgetter
from jinja2.lexer import Token, TokenStream
from jinja2.runtime import Context
from jinja2.utils import missing
from markupsafe import Markup

from mvreport.errors import MvreportError, unknown
from mvreport.exhibits import formats
from mvreport.reporting.filters import FILTERS, series
from mvreport.reporting.markup import CODE_SPAN, FENCED_CODE, escape, plain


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
        asked: Any = self._undefined_name
        absent = [each for each in asked if each not in names] if isinstance(asked, list) else []
        return str(unknown(kind, absent[0] if absent else asked, names))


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
        # A value from the data, or one already rounded, is neither padded with zeros nor rounded again.
        short = abs(float(value)) >= 1e-6 and math.isclose(value, float(f"{value:.7g}"), rel_tol=1e-13)
        return escape((formats.exact if short else formats.number)(float(value)))
    if isinstance(value, list | tuple | pd.Index | KeysView | ValuesView | Iterator):
        return series(map(printed, value))
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return escape(value.date())
    if value is None or value is pd.NA or value is pd.NaT:
        raise MvreportError("This has no value to print. To call something for its effect, use {% do … %}.")
    if callable(value):
        raise MvreportError(f"{getattr(value, '__name__', 'This')} is a function. Call it, with brackets.")
    has_no_words = (type(value).__str__, type(value).__repr__) == (object.__str__, object.__repr__)
    if has_no_words or isinstance(value, Iterable) or dataclasses.is_dataclass(value):
        raise MvreportError(
            f"A {type(value).__name__} cannot stand in a sentence. Pick one value, or use show()."
        )
    return escape(value)


def _in_code(value: object) -> Markup:
    """Code shows a backslash as it is, so a value goes there unescaped, unless it could break out."""
    escaped = printed(value)
    text = plain(escaped)
    return escaped if isinstance(value, Markup) or re.search(r"[`<|]|~~~|\]\(", text) else Markup(text)


class _ValuesInCode(Extension):
    """Sends each `{{ value }}` that stands in a code span or block through `_in_code`."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        tokens = list(stream)
        text = "".join(
            each.value if each.type == "data" else "\x02" * (each.type == "variable_begin") for each in tokens
        )
        pieces = re.finditer(rf"(?m)(?P<code>{FENCED_CODE}|{CODE_SPAN})|\\[`\\]|\x02", text)
        in_code = iter([bool(each["code"]) for each in pieces for _ in range(each[0].count("\x02"))])
        wrapped = False
        for token in tokens:
            if token.type == "variable_end" and wrapped:
                closing = [("rparen", ")"), ("pipe", "|"), ("name", "_in_code")]
                yield from (Token(token.lineno, *each) for each in closing)
            yield token
            if token.type == "variable_begin" and (wrapped := next(in_code)):
                yield Token(token.lineno, "lparen", "(")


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
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols", _ValuesInCode],
        )
        self.filters.update(FILTERS, join=_join, escape=escape, e=escape, _in_code=_in_code)

    def _parse(self, source: str, name: str | None, filename: str | None) -> nodes.Template:
        try:
            return super()._parse(source, name, filename)
        except jinja2.TemplateSyntaxError as error:
            error.filename = filename  # which the lexer leaves out
            raise

    def getitem(self, obj: Any, argument: Any) -> Any:
        # Jinja falls back on attributes, so a misspelt row "size" or "mean" would give a wrong number.
        if isinstance(obj, pd.Series | pd.DataFrame) and isinstance(argument, str) and argument not in obj:
            return self.undefined(obj=obj, name=argument)
        return super().getitem(obj, argument)
