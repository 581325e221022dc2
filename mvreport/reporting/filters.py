"""The filters of report text: the tables' own number formats, for use in sentences."""

import re
from collections.abc import Callable, Iterable
from importlib import import_module
from numbers import Real
from typing import Any

from markupsafe import Markup

from mvreport.errors import MvreportError, checked_call, quoted, unknown
from mvreport.exhibits import formats, latex
from mvreport.reporting.markup import code_span, escape

NUMBER_FORMATS: dict[str, Callable[..., str]] = {
    style.__name__: style
    for style in (
        formats.number,
        formats.significant,
        formats.fixed,
        formats.ratio,
        formats.exact,
        formats.scientific,
        formats.count,
        formats.counted,
        formats.percent,
        formats.level,
        formats.p_value,
        formats.p_clause,
    )
}


def _styled(name: str, *options: Any) -> formats.Format:
    if name not in NUMBER_FORMATS:
        raise unknown("number format", name, NUMBER_FORMATS)
    return lambda value: NUMBER_FORMATS[name](value, *options)


def _of_one_number(style: Callable[..., str]) -> Callable[..., str]:
    checked = checked_call(style)

    def write(value: Any, *args: Any, **kwargs: Any) -> str:
        if hasattr(value, "__len__"):
            given = quoted(value) if isinstance(value, str) else f"{len(value):,} values"
            raise MvreportError(f"The filter {style.__name__} takes one number, not {given}.")
        # A line must not break inside "< 0.1%" or "2 × 10⁹".
        return re.sub(r"(?<=[<>≈×]) | (?=×)", "\u00a0", checked(value, *args, **kwargs))

    return write


def interval(low: float, high: float, style: str = "number", *options: Any) -> str:
    return formats.interval(low, high, _styled(style, *options))


def series(items: Iterable[object], joiner: str = "and", most: int | None = None) -> Markup:
    return Markup(formats.series(map(escape, items), escape(joiner), most))


def tex(value: object, style: str = "number", *options: Any) -> Markup:
    """A number or a name, for use between dollar signs."""
    if isinstance(value, Real):
        return Markup(latex.number(float(value), _styled(style, *options)))
    return Markup(latex.text(str(value)))


def _of_a_fit(name: str) -> Callable[..., str]:
    def write(fit: Any, *args: Any, **kwargs: Any) -> str:
        if getattr(fit, "kind", None) != "regression":
            raise MvreportError(f"The filter {name} takes a fitted model, not {type(fit).__name__}.")
        inline: Callable[..., str] = getattr(import_module("mvreport.exhibits.regression.inline"), name)
        return checked_call(inline)(fit, *args, **kwargs)

    return write


FILTERS: dict[str, Callable[..., str]] = {
    **{name: _of_one_number(style) for name, style in NUMBER_FORMATS.items()},
    **{name: _of_a_fit(name) for name in ("estimate", "odds_ratio", "rate_ratio")},
    "interval": interval,
    "series": series,
    "code": code_span,
    "tex": tex,
}
