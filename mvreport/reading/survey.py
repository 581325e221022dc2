"""A quick pass over a file's bytes, made while pandas parses, for what its result cannot show."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mvreport.reading.content import Content, undecodable
from mvreport.reading.records import Shape


@dataclass
class Survey:
    separators: int = 0
    lines: int = 0
    """Below the names, without any empty ones at the end."""
    quotes: bool = False
    padded_codes: bool = False
    """Whether some field is a code such as 007."""
    untidy: bool = False
    """Whether some field may have spaces around it, or accents."""


def survey(content: Content, shape: Shape, look_for_codes: bool, look_for_blanks: bool) -> Survey:
    seen, block = Survey(), b""
    for block in content.blocks(shape.above):
        if b"\0" in block:
            raise undecodable(content)
        codes = np.frombuffer(block, np.uint8)
        edges = codes == ord(shape.sep)
        seen.separators += int(np.count_nonzero(edges))
        seen.lines += int(np.count_nonzero(codes == ord("\n")))
        seen.quotes = seen.quotes or b'"' in block
        if look_for_codes or look_for_blanks:
            edges |= codes <= ord('"')  # Line ends, blanks and quotes.
        if look_for_codes and not seen.padded_codes:
            seen.padded_codes = _has_padded_code(codes, edges)
        if look_for_blanks and not seen.untidy:
            blanks = (codes == blank for blank in b" \t" if blank != ord(shape.sep) and blank in block)
            seen.untidy = bool(codes.max() > 127) or any(_touches(each, edges) for each in blanks)
    seen.lines += bool(block) - block[len(block.rstrip(b"\r\n")) :].count(b"\n")
    return seen


def _touches(blanks: NDArray[np.bool_], edges: NDArray[np.bool_]) -> bool:
    return bool(blanks[0] or blanks[-1] or (blanks[1:-1] & (edges[:-2] | edges[2:])).any())


def _has_padded_code(codes: NDArray[np.uint8], edges: NDArray[np.bool_]) -> bool:
    digits = codes - ord("0") < 10
    starts = (codes[:-1] == ord("0")) & digits[1:]
    starts[1:] &= edges[:-2]
    ends = np.flatnonzero(starts) + 1
    while len(ends):
        if ends[-1] == len(codes) or edges[ends].any():
            return True
        ends = ends[digits[ends]] + 1
    return False
