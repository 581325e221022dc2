"""Numbers as people write them: $1,234.50, 1.234,5, (12), 7 %, −3."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

EXACT_BELOW = 2**53
DECIMAL_COMMA = "The decimal mark in {} is a comma."
_SHAPE = str.maketrans("12345678", "99999999")
_CURRENCY = (
    r"(?:[A-Z]{1,2}\$|[$¢£¥\u20a0-\u20bf฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč)"
)
_UNIT = r"(?<= )[^\W\d][\w/]{0,7}|°[CF]?|[a-zμ]{1,3}"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]? ?(?:(?P<money>{_CURRENCY}) ?[-+(]? ?)?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]{0,60}\d)?\.?)(?P<power>[eE][-+]?\d{1,3})?"
    rf"(?P<after>\)? ?(?:(?P<sign>%|{_CURRENCY})|(?P<unit>{_UNIT}))? ?[-)]?)"
)
_DIGITS = {
    mark: re.compile(
        rf"(?:\d*|9\d{{0,2}}(?P<by>[{other}' ])(?:\d{{2,3}}(?P=by))*\d{{3}})(?:[{mark}]\d*)?", re.ASCII
    )
    for mark, other in (".,", ",.")
}
_PLAIN = {
    ".": str.maketrans("", "", ",' "),
    ",": str.maketrans(",", ".", ".' "),
}
_CHOICES = re.compile(r"(?:[1-9]|1\d)(?:,(?:[1-9]|1\d))?")
_PAIR = re.compile(r"0(?:,9)?|9\d{0,2}(?:,9\d?)?")
_LOOKALIKES = str.maketrans("−–‐‑’", "----'")
_INFINITE = {"inf": np.inf, "+inf": np.inf, "infinity": np.inf, "-inf": -np.inf, "-infinity": -np.inf}


@dataclass(frozen=True)
class Form:
    """What all cells that differ only in their digits have in common."""

    start: int
    end: int
    marks: str
    """The decimal marks under which it is a number: both for 12, and for 1,234."""
    digits: str
    negative: bool
    bracketed: bool
    sign: str
    unit: str

    @property
    def twofold(self) -> bool:
        return len(self.marks) == 2 and not set(self.digits).isdisjoint(".,")


def form_of(cell: str) -> Form | None:
    return _form(_tidy(cell).translate(_SHAPE))


def shapes_of(cells: Collection[str]) -> list[str]:
    """Each cell with 9 for its digits from 1 to 9."""
    return "\0".join(cells).translate(_SHAPE).split("\0") if cells else []


def _tidy(text: str) -> str:
    if text.isascii():
        return text
    # Superscripts and fractions would otherwise turn into digits, and 10² into 102.
    return unicodedata.normalize(
        "NFKC", re.sub("[²³¹¼-¾\u2070-\u209f\u2150-\u218f\u2460-\u24ff]", "^", text)
    ).translate(_LOOKALIKES)


@lru_cache(maxsize=4096)
def _form(shape: str) -> Form | None:
    found = _NUMBER.fullmatch(shape)
    if not found or (found["money"] and (found["sign"] or found["unit"])):
        return None
    digits, around = found["digits"], found["before"] + found["after"]
    marks = "".join(mark for mark, pattern in _DIGITS.items() if pattern.fullmatch(digits))
    bracketed = "(" in around
    if not marks or around.count("(") != around.count(")") or sum(map(around.count, "-+(")) > 1:
        return None
    if len(marks) == 2 and re.search("[.,]", digits):
        if found["power"]:
            marks = "," if "," in digits else "."
        elif found["money"] in ("$", "£") and "," in digits:
            marks = "."
    return Form(
        start=found.start("digits"),
        end=found.start("after"),
        marks=marks,
        digits=digits + (found["power"] or ""),
        negative=bracketed or "-" in around,
        bracketed=bracketed,
        sign=found["money"] or found["sign"] or "",
        unit=found["unit"] or "",
    )


def are_lists(cells: Collection[str]) -> bool:
    """Whether cells such as 1, 1,2 and 2,4 look like the choices ticked in a survey, not like decimals."""
    if not all(map(_CHOICES.fullmatch, cells)):
        return False
    pairs = [tuple(map(int, cell.split(","))) for cell in cells if "," in cell]
    rising = all(first < second for first, second in pairs)
    return rising and 1 < len(pairs) < len(cells) and any(second != 5 for _, second in pairs)


def has_fractions(column: pd.Series) -> bool:
    values = column.to_numpy()
    return column.dtype.kind == "f" and bool((np.floor(values) < values).any())


class Numbers:
    """A column's distinct cells, seen as numbers. Each shape of cell is parsed once."""

    def __init__(self, cells: Sequence[str], mark: str | None = None, units: bool = False) -> None:
        self._cells = _tidy("\0".join(cells)).split("\0") if cells else []
        self._shapes = shapes_of(self._cells)
        counts = Counter(self._shapes)
        found = {shape: form for shape in counts if (form := _form(shape))}
        marks: Counter[str] = Counter()
        signs: Counter[str] = Counter()
        for shape, form in found.items():
            if units or not form.unit:
                marks[form.marks] += counts[shape]
                signs[form.sign or form.unit] += counts[shape]
        self.own_mark = max(".,", key=marks.__getitem__) if marks["."] or marks[","] else None
        self.mark = self.own_mark or mark
        bare = signs.pop("", 0)
        self.sign = max(signs, key=signs.__getitem__, default="")
        # Among percentages a bare 0.3 could be 30%, while a bare amount among dollars is just unformatted.
        if self.sign == "%" and bare > signs["%"]:
            self.sign = ""
        self.forms = {
            shape: form
            for shape, form in found.items()
            if (self.mark or ".") in form.marks
            and (form.sign or form.unit) in (self.sign, "" if self.sign != "%" or shape == "0" else "%")
        }

    @cached_property
    def values(self) -> NDArray[np.float64]:
        """NaN for a cell that is no number."""
        plain, values = _PLAIN[self.mark or "."], []
        for cell, shape in zip(self._cells, self._shapes, strict=True):
            if form := self.forms.get(shape):
                value = float(cell[form.start : form.end].translate(plain))
                values.append(-value if form.negative else value)
            else:
                values.append(_INFINITE.get(cell.lower(), np.nan))
        return np.array(values, dtype=np.float64)

    @cached_property
    def whole(self) -> bool:
        return not self._has(f"{self.mark or '.'}eE")

    @property
    def grouped(self) -> bool:
        return self._has(".,' ".replace(self.mark or ".", ""))

    def _has(self, signs: str) -> bool:
        return any(sign in form.digits for form in self.forms.values() for sign in signs)

    @cached_property
    def proven_mark(self) -> str | None:
        """The decimal mark, unless every cell could also be a pair of numbers, as 1,2 or 120,80 can."""
        return None if all(map(_PAIR.fullmatch, self.forms)) else self.own_mark

    @property
    def has_unit(self) -> bool:
        return any(form.unit for form in self.forms.values())

    @property
    def are_codes(self) -> bool:
        """Whole numbers that would lose something as numbers: leading zeros, or their last digits."""
        padded = any(re.fullmatch(r"0\d+", shape) for shape in self.forms)
        too_long = np.abs(self.values[np.isfinite(self.values)]) >= EXACT_BELOW
        return not self._has(".,eE") and (padded or bool(too_long.any()))

    def twofold(self) -> int | None:
        """The position of a cell such as 1,234, when nothing decides how to read it."""
        shapes = (shape for shape, form in self.forms.items() if form.twofold and self.mark is None)
        return next(map(self._shapes.index, shapes), None)

    def changes(self) -> list[str]:
        """What reading them did, each as a sentence with a place for the columns' names."""
        sentences = {
            DECIMAL_COMMA: self.mark == "," and not self.whole,
            "Thousands separators were removed from {}.": self.grouped,
            "Numbers in brackets in {} were read as negative.": any(f.bracketed for f in self.forms.values()),
            f'The {"unit" if self.has_unit else "sign"} "{self.sign}" was removed from {{}}.': self.sign,
        }
        return [sentence for sentence, applies in sentences.items() if applies]
