"""Setting equations: as MathML, which browsers typeset without a script, and in lines that fit a page."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from xml.etree import ElementTree

from markupsafe import Markup

from mvreport.errors import MvreportError, quoted

_EQUATION_LINE = 62
_GROUPED_NUMBER = re.compile(r"\d+(?:\{,\}\d{3})+(?:\.\d+)?")
# The converter knows these environments only under other names.
_ENVIRONMENTS = {
    r"\begin{aligned}": r"\begin{align*}",
    r"\end{aligned}": r"\end{align*}",
    r"\begin{gathered}": r"\begin{array}{c}",
    r"\end{gathered}": r"\end{array}",
}


def _as_one_piece(number: re.Match[str]) -> str:
    """The converter would take the comma for an operator, and leave a gap after it."""
    return rf"\text{{{number[0].replace('{,}', ',')}}}"


@lru_cache(maxsize=1024, typed=True)
def mathml(latex: str, block: bool = False) -> Markup:
    from latex2mathml.converter import convert_to_element

    braces = re.sub(r"\\.", "", latex)
    if braces.count("{") != braces.count("}"):
        raise MvreportError(f"The braces in the maths {quoted(latex)} do not pair up.")
    known = re.sub(r"\\(?:begin|end)\{\w+\}", lambda found: _ENVIRONMENTS.get(found[0], found[0]), latex)
    try:
        math = convert_to_element(
            _GROUPED_NUMBER.sub(_as_one_piece, known), display="block" if block else "inline"
        )
    except Exception as error:  # the converter's errors share no base class
        raise MvreportError(
            f"The maths {quoted(latex)} cannot be typeset ({type(error).__name__})."
        ) from error
    # The converter's own serialiser unescapes everything, which would let text become tags.
    for element in math.iter():
        element.text = element.text and html.unescape(element.text)
        if element.tag == "mtext":
            element.text = re.sub(r"\\([$%&#_])", r"\1", element.text or "")
            # Browsers count text as blank space, and then leave no gap around an operator beside it.
            element.tag = "mn" if re.fullmatch(r"[\d,.]+", element.text) else "mi"
            element.attrib.setdefault("mathvariant", "normal")
        elif re.fullmatch(r"\\[a-zA-Z]+", element.text or ""):
            raise MvreportError(f"The maths {quoted(latex)} has an unknown command, {element.text}.")
        element.attrib.pop("href", None)
    return Markup(ElementTree.tostring(math, encoding="unicode", short_empty_elements=False))


def equation_lines(terms: Sequence[str]) -> list[Markup]:
    """The terms, gathered into lines that fit a page."""
    lines, room = [""], _EQUATION_LINE
    for term in terms:
        length = len(re.sub(r"\\[a-zA-Z]+|[{}\\^_ ]", "", term)) + 2
        if lines[-1] and length > room:
            lines, room = [*lines, ""], _EQUATION_LINE
        lines[-1], room = f"{lines[-1]} {term}".strip(), room - length
    return [Markup(line) for line in lines]
