"""Names and numbers as LaTeX that MathML, GitHub and Word all typeset alike."""

import re

from mvreport.exhibits import formats
from mvreport.text import visible

# Inside \text{} the typesetters disagree about escapes; in maths mode they agree.
_SYMBOLS = {
    "\\": r"\backslash",
    "{": r"\lbrace",
    "}": r"\rbrace",
    "$": r"\$",
    "%": r"\%",
    "#": r"\#",
    "&": r"\&",
    "_": r"\_",
    "^": r"\wedge",
    "~": r"\sim",
    "<": r"\lt",
    ">": r"\gt",
    "|": r"\vert",
    "*": r"\ast",
    "`": r"\grave{}",
}
_SPECIAL = re.compile(f"([{re.escape(''.join(_SYMBOLS))}])")
_PLAIN_DIGITS = str.maketrans("⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "-0123456789")


def text(name: str) -> str:
    """A user's name, upright and literal."""
    pieces = filter(None, _SPECIAL.split(visible(name)))
    return "".join(f"{{{_SYMBOLS[each]}}}" if each in _SYMBOLS else rf"\text{{{each}}}" for each in pieces)


def number(value: float, style: formats.Format = formats.number) -> str:
    mantissa, times, power = style(value).replace("−", "-").replace(",", "{,}").partition(" × 10")
    return rf"{mantissa} \times 10^{{{power.translate(_PLAIN_DIGITS)}}}" if times else mantissa


def signed(value: float, style: formats.Format = formats.number) -> str:
    """A later term of a sum: "+ 1.555", "- 0.173"."""
    return f"{'-' if value < 0 else '+'} {number(abs(value), style)}"
