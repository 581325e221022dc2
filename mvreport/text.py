"""Users' text, made safe to show and easy to match."""

import unicodedata

_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32)}
# Direction overrides would reorder the numbers beside a label; the rest cannot be written in XML.
_UNPRINTABLE = [*range(0x7F, 0xA0), *range(0x202A, 0x202F), *range(0x2066, 0x206A), *range(0xD800, 0xE000)]
_VISIBLE = {
    **_CONTROL_PICTURES,
    **dict.fromkeys([*_UNPRINTABLE, 0xFFFE, 0xFFFF], 0xFFFD),
    **dict.fromkeys(map(ord, "\t\n\r\x85\u2028\u2029"), ord(" ")),
}


def visible(text: str) -> str:
    """Text on one line, with a visible stand-in for each control character."""
    return text if text.isprintable() else text.replace("\r\n", " ").translate(_VISIBLE)


def loose(name: object) -> str:
    """A name without its case, spaces and punctuation, so that `PinkSlip` can find `Pink slip`."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", str(name)).casefold()))
