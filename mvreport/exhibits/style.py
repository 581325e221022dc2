"""The look that all figures share, in Okabe and Ito's colours, which colour-blind readers can tell apart."""

import textwrap

from mvreport.text import visible

BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER = "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00"
INK, GREY, FAINT = "#1f2328", "#6e7781", "#d8dee4"
PALETTE = (BLUE, ORANGE, GREEN, PURPLE, SKY, AMBER, INK, GREY)
MARKERS = ("o", "^", "s", "D", "v", "P", "X", "*")
DIVERGING, SEQUENTIAL = "RdBu", "Blues"
BAND_ALPHA = 0.18
FONT_SIZE, SMALL_FONT_SIZE = 10.0, 9.0
MOST_POINTS = 2000
"""Past this many rows a scatter plot is binned."""


def short(label: object, width: int = 28) -> str:
    """A label on one line, cut in the middle, since long names often differ only at one end."""
    text = visible(str(label))
    tail = (width - 1) // 3
    return text if len(text) <= width else f"{text[: width - 1 - tail]}…{text[len(text) - tail :]}"


def wrapped(label: object, width: int = 40, lines: int = 2) -> str:
    return "\n".join(textwrap.wrap(short(label, width * lines - width // 4), width))
