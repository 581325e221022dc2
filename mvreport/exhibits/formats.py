"""How numbers are written. Tables and sentences share these, so they cannot disagree."""

import math
from collections.abc import Callable, Iterable

import pandas as pd

Format = Callable[[float], str]

UNDEFINED = "undefined"
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_PLAIN_RANGE = (1e-6, 1e12)


def _special(value: float | None) -> str | None:
    if value is None or pd.isna(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return "0" if value == 0 else None


def _places(value: float, decimals: int) -> str:
    return f"{value:,.{max(decimals, 0)}f}".replace("-", "−")


def _magnitude(value: float, digits: int) -> int:
    """The power of ten of a value, once rounded to this many significant digits."""
    return int(f"{value:.{digits - 1}e}".partition("e")[2])


def _is_plain(value: float) -> bool:
    return _PLAIN_RANGE[0] <= abs(value) < _PLAIN_RANGE[1]


def scientific(value: float, digits: int = 3) -> str:
    if (special := _special(value)) is not None:
        return special
    mantissa, _, power = f"{value:.{digits - 1}e}".partition("e")
    return f"{mantissa.replace('-', '−')} × 10{str(int(power)).translate(_SUPERSCRIPTS)}"


def significant(value: float, digits: int = 3) -> str:
    """This many significant digits, but every digit before the point: 0.0534, 4.73, 1,961."""
    if (special := _special(value)) is not None:
        return special
    if not _is_plain(value):
        return scientific(value, digits)
    return _places(value, digits - 1 - _magnitude(value, digits))


def number(value: float, decimals: int | None = None) -> str:
    """A quantity on any scale: 1.386, −0.000173, 1,960.96.

    By default it has three decimals, and fewer from 1,000 up. A value too small for its decimals keeps
    three significant digits.
    """
    if (special := _special(value)) is not None:
        return special
    smallest = 0.01 if decimals is None else 0.5 * 10.0**-decimals
    if not _is_plain(value) or abs(value) <= smallest:
        return significant(value)
    return _places(value, min(3, 5 - _magnitude(value, 6)) if decimals is None else decimals)


def fixed(value: float, decimals: int = 3) -> str:
    """A quantity on a known scale, such as a correlation, where digits far down mean nothing."""
    if (special := _special(value)) is not None:
        return special
    if not _is_plain(value) and abs(value) > 1:
        return scientific(value)
    for places in (decimals, decimals + 1):
        if round(value, places):
            return _places(value, places)
    return "≈ 0"


def ratio(value: float, decimals: int = 3) -> str:
    """A ratio, with enough decimals to show its distance from 1: 0.841, 0.99983."""
    if _special(value) is None and 1e-9 < abs(value - 1) < 10.0 ** (1 - decimals):
        return _places(value, max(decimals, 1 - _magnitude(value - 1, 2)))
    return number(value) if decimals == 3 else number(value, decimals)


def exact(value: float) -> str:
    """A value from the data, as typed: 4, 34.5, 12,839."""
    if (special := _special(value)) is not None:
        return special
    if not _is_plain(value):
        return scientific(value, 6)
    text = _places(value, 7 - _magnitude(value, 8))
    return text.rstrip("0").rstrip(".") if "." in text else text


def count(value: float) -> str:
    return _special(value) or _places(value, 0 if value == round(value) else 1)


def percent(share: float, decimals: int = 1) -> str:
    """A share as a percentage, which is 0% or 100% only when it is exactly so."""
    if (special := _special(share)) is not None:
        return "0%" if special == "0" else special
    step = 10.0**-decimals
    if math.isclose(share, 1, rel_tol=1e-12):
        return "100%"
    if round(100 * share, decimals) == 0:
        return f"< {_places(step, decimals)}%" if share > 0 else f"> {_places(-step, decimals)}%"
    if share < 1 and round(100 * share, decimals) == 100:
        return f"> {_places(100 - step, decimals)}%"
    return f"{_places(100 * share, decimals)}%"


def level(share: float) -> str:
    """A confidence level or a threshold that the user chose: 95%, 97.5%."""
    return f"{exact(100 * share)}%"


def p_value(p: float) -> str:
    if p is None or pd.isna(p):
        return UNDEFINED
    if p < 0.001:
        return "< 0.001"
    if 0.9995 <= p < 1 - 1e-12:
        return "> 0.999"
    # At three decimals 0.0496 would seem to sit on the usual threshold, not under it.
    return _places(math.floor(p * 1e4) / 1e4, 4) if 0.0495 <= p < 0.05 else _places(p, 3)


def p_clause(p: float) -> str:
    """A p-value for a sentence: "p = 0.007", "p < 0.001"."""
    text = p_value(p).replace(" ", "\u00a0")
    if text == UNDEFINED:
        return "p undefined"
    return f"p\u00a0{text}" if text[0] in "<>" else f"p\u00a0=\u00a0{text}"


def interval(low: float, high: float, style: Format = number) -> str:
    return UNDEFINED if pd.isna(low) and pd.isna(high) else f"{style(low)} to {style(high)}"


def counted(amount: float, one: str, many: str | None = None) -> str:
    """ "1 row", "1,200 rows"."""
    return f"{count(amount)} {one if amount == 1 else many or one + 's'}"


def series(items: Iterable[object], joiner: str = "and", most: int | None = None) -> str:
    """ "a, b and c", or past `most` items "a, b and 7 others"."""
    words = [str(item) for item in items]
    if most is not None and len(words) > most + 1:
        words = [*words[:most], f"{count(len(words) - most)} others"]
    return f"{', '.join(words[:-1])} {joiner} {words[-1]}" if len(words) > 1 else "".join(words)
