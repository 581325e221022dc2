"""What a value becomes when report text prints it or joins it to other text."""

import dataclasses
import datetime
import math
import re
from collections.abc import Iterable, Iterator, KeysView, ValuesView
from typing import Any

import jinja2
import numpy as np
import pandas as pd
from jinja2.ext import Extension
from jinja2.filters import make_attrgetter
from jinja2.lexer import Token, TokenStream
from markupsafe import Markup

from mvreport.errors import MvreportError
from mvreport.exhibits import formats
from mvreport.reporting.filters import series
from mvreport.reporting.markup import CODE_SPAN, FENCED_CODE, escape, plain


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


def in_code(value: object) -> Markup:
    """Code shows a backslash as it is, so a value goes there unescaped, unless it could break out."""
    escaped = printed(value)
    text = plain(escaped)
    return escaped if isinstance(value, Markup) or re.search(r"[`<|]|~~~|\]\(", text) else Markup(text)


class ValuesInCode(Extension):
    """Sends each `{{ value }}` that stands in a code span or block through `in_code`."""

    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        tokens = list(stream)
        text = "".join(
            each.value if each.type == "data" else "\x02" * (each.type == "variable_begin") for each in tokens
        )
        pieces = re.finditer(rf"(?m)(?P<code>{FENCED_CODE}|{CODE_SPAN})|\\[`\\]|\x02", text)
        are_code = iter([bool(each["code"]) for each in pieces for _ in range(each[0].count("\x02"))])
        wrapped = False
        for token in tokens:
            if token.type == "variable_end" and wrapped:
                closing = [("rparen", ")"), ("pipe", "|"), ("name", "_in_code")]
                yield from (Token(token.lineno, *each) for each in closing)
            yield token
            if token.type == "variable_begin" and (wrapped := next(are_code)):
                yield Token(token.lineno, "lparen", "(")


def joined(parts: Iterable[object], separator: object = "") -> str:
    """Jinja would escape the plain parts of a mixed string for HTML only."""
    pieces = list(parts)
    if any(isinstance(each, Markup) for each in (*pieces, separator)):
        return Markup(str(escape(separator)).join(map(escape, pieces)))
    return str(separator).join(map(str, pieces))


@jinja2.pass_environment
def join(environment: jinja2.Environment, items: Iterable[object], d: str = "", attribute: Any = None) -> str:
    return joined(items if attribute is None else map(make_attrgetter(environment, attribute), items), d)
