"""A column of text as its distinct cells, and what those cells seem to be."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.reading.dates import Dates, looks_like_date
from mvreport.reading.numerals import Numbers, form_of

MISSING = frozenset(
    {"NA", "N/A", "n/a", "N.A.", "n.a.", "NaN", "nan", "-NaN", "-nan", "<NA>", "NaT", "NULL", "null", "\\N"}
    | {"#N/A", "#NA", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"}
)
MISSING_NUMBER = MISSING | {"na", "Na", "N/a", "NAN", "Nan", "Null", "None", "missing", "Missing", ".", "?"}
"""These could be labels, but among numbers or dates they mean missing."""
TEXT = pd.Series(["text"]).dtype
_SAMPLE = 300
MOST_ANSWERS = 24
"""A column with more spellings than this is no yes or no."""
MOST_STEPS = 12
"""A rating scale has no more; a measurement usually has."""
_BAND = re.compile(
    r"(?:>=?|≥|over|more than) ?(\d+)|(\d+) ?(?:\+|(?:or|and) \w+|(?:[-–]|to) ?\d+)", re.IGNORECASE
)
_ANSWERS = {"yes", "no", "true", "false"}


@dataclass(frozen=True)
class Cells:
    """Work on a column is done once for each distinct cell, then spread over the rows."""

    codes: NDArray[np.intp]
    """Each row's position in `distinct`, or −1 if it is missing."""
    distinct: list[str]

    @classmethod
    def of(cls, column: pd.Series) -> "Cells":
        if isinstance(column.dtype, pd.CategoricalDtype):
            codes, distinct = column.array.codes.astype(np.intp), column.dtype.categories
        else:
            codes, distinct = pd.factorize(column)
        return cls(codes, list(map(str, distinct.to_numpy(object))))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.distinct) + 1)[1:]

    def spread(self, values: Any) -> pd.Series:
        """A value for each distinct cell, as a value for each row."""
        return pd.Series(pd.api.extensions.take(values, self.codes, allow_fill=True), copy=False)

    def respelt(self, spellings: Collection[str | None]) -> "Cells":
        """With a new spelling for each distinct cell, or None to make it missing."""
        moves, distinct = pd.factorize(np.array([*spellings, None], dtype=object))
        return Cells(moves[self.codes], distinct.tolist())

    def without(self, markers: Collection[str]) -> "Cells":
        if not markers or frozenset(markers).isdisjoint(self.distinct):
            return self
        return self.respelt([None if cell in markers else cell for cell in self.distinct])

    def tidied(self) -> "Cells":
        tidy = list(map(tidy_text, self.distinct))
        return (self if tidy == self.distinct else self.respelt(tidy)).without({""})

    def twins(self) -> list[list[int]]:
        """The groups of labels that look alike, each with its commonest spelling first."""
        groups = defaultdict(list)
        for at, cell in enumerate(self.distinct):
            groups[unicodedata.normalize("NFKC", cell).casefold().strip().rstrip(".")].append(at)
        return [
            sorted(group, key=lambda at: (-self.counts[at], self.distinct[at].swapcase()))
            for group in groups.values()
            if len(group) > 1
        ]

    def merged(self, only_answers: bool) -> "Cells":
        """With one spelling for labels that look alike: all of them, or just yes, no, true and false."""
        if only_answers and len(self.distinct) > MOST_ANSWERS:
            return self
        letters = {cell.casefold() for cell in self.distinct} in ({"y", "n"}, {"t", "f"})
        spellings = list(self.distinct)
        for first, *others in self.twins():
            if not only_answers or letters or spellings[first].casefold() in _ANSWERS:
                for at in others:
                    spellings[at] = spellings[first]
        return self if spellings == self.distinct else self.respelt(spellings)

    def _may_hold(self, test: Callable[[str], object]) -> bool:
        """A cheap look at some cells, which spares a long column of names the full one."""
        return any(map(test, self.distinct[:: len(self.distinct) // _SAMPLE + 1]))

    def _mostly(self, readable: NDArray[np.bool_]) -> bool:
        good, odd = int(readable.sum()), int((~readable).sum())
        by_rows = 2 * self.counts[readable].sum() >= self.counts.sum()
        return bool(by_rows and good >= min(odd, 2) and good) or good > max(odd, MOST_STEPS // 2)

    def as_numbers(self, mark: str | None = None) -> Numbers | None:
        """The numbers, if that is what the column holds, perhaps with some stray cells."""
        if not self._may_hold(lambda cell: form_of(cell) or cell.lower().endswith("inf")):
            return None
        numbers = Numbers(self.distinct, mark)
        readable = ~np.isnan(numbers.values)
        if not self._mostly(readable) or numbers.are_codes or self._is_scale(numbers.values):
            return None
        return numbers

    def as_dates(self, order: str | None = None) -> Dates | None:
        """The dates, if that is what the column holds, perhaps with some stray cells."""
        if not self._may_hold(looks_like_date):
            return None
        dates = Dates(self.distinct, order)
        return dates if self._mostly(dates.values.notna()) else None

    def _is_scale(self, values: NDArray[np.float64]) -> bool:
        """Whether these are a few counts and then bands above them, as in 1, 2, 3-5, 6+."""
        steps = values[~np.isnan(values)]
        if (
            len(values) > MOST_STEPS
            or len(steps) == len(values)
            or steps.min() > 1
            or steps.max() > MOST_STEPS
        ):
            return False
        bands = [_BAND.fullmatch(self.distinct[at]) for at in np.flatnonzero(np.isnan(values))]
        return bool((steps % 1 == 0).all()) and all(
            band and int(band[1] or band[2]) >= steps.max() for band in bands
        )

    def has_doubtful_na(self) -> bool:
        """Whether "NA" stands among other two-letter codes, where it could be Namibia or North America."""
        codes = [cell for cell in self.distinct[:_SAMPLE] if cell not in MISSING]
        alike = all(re.fullmatch("[A-Z]{2}", cell) for cell in codes)
        return alike and len(codes) > 1 and "NA" in self.distinct


def tidy_text(cell: str) -> str:
    """Without spaces around it, and with each accent in one form."""
    return (
        cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell.strip("\ufeff\u200b").strip())
    )
