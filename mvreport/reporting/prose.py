"""Jinja for report text: values are escaped for Markdown, and nothing undefined prints as a blank."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import jinja2
import pandas as pd
from jinja2 import nodes
from jinja2.compiler import CodeGenerator, Frame
from jinja2.runtime import Context
from jinja2.utils import missing

from mvreport.errors import unknown
from mvreport.reporting.filters import FILTERS
from mvreport.reporting.markup import escape
from mvreport.reporting.printing import ValuesInCode, in_code, join, joined, printed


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
    joined = staticmethod(joined)

    def __init__(self, loader: jinja2.BaseLoader, compiled: jinja2.BytecodeCache | None) -> None:
        super().__init__(
            loader=loader,
            bytecode_cache=compiled,
            autoescape=True,
            # Asking for the context stops Jinja from printing constants by its own rules.
            finalize=jinja2.pass_context(lambda _, value: printed(value)),
            undefined=_Undefined,
            trim_blocks=True,
            lstrip_blocks=True,
            optimized=False,
            extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols", ValuesInCode],
        )
        self.filters.update(FILTERS, join=join, escape=escape, e=escape, _in_code=in_code)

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
