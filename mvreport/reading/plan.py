"""Which columns of delimited text pandas may type, as their first cells show. The others stay text."""

import re
from itertools import islice, zip_longest
from typing import Any

from mvreport.reading.cells import MISSING, MISSING_NUMBER, MOST_ANSWERS
from mvreport.reading.layout import Row, holds_values
from mvreport.reading.numerals import Numbers, are_lists, form_of, shapes_of
from mvreport.reading.options import Options
from mvreport.text import loose

_PLAIN = re.compile(r"[-+]?(?:(?:0|9\d*)(?:[.,]\d*)?|[.,]\d+)(?:[eE][-+]?\d+)?")


class Plan:
    decimal: str
    trusted: bool
    """Whether that mark holds for any column. Beside semicolons or decimal commas, 1.234 may be 1234."""
    numbers: dict[int, set[str]]
    """The columns that pandas types, with the shapes of their cells."""
    whole: list[int]
    """Those of them that show no decimals."""
    varied: dict[int, set[str]]
    """The columns of text that seldom repeats, such as names and times, with their cells."""
    wordy: list[int]
    """Those of them that show no number, which pandas reads twice as fast if not told that they are text."""

    def __init__(self, header: Row, rows: list[Row], sep: str, options: Options) -> None:
        self._options = options
        columns = islice(zip_longest(header, *rows, fillvalue=""), len(header))
        self._cells = [set(cells[1:]) - {""} for cells in columns]
        self._filled = [cells.difference(MISSING_NUMBER, options.na or ()) for cells in self._cells]
        asked = set(map(loose, options.types))
        free = {
            at: each for at, each in enumerate(self._filled) if not asked or loose(header[at]) not in asked
        }

        shapes = {at: set(shapes_of(cells)) for at, cells in free.items() if not are_lists(cells)}
        plain = set(filter(_PLAIN.fullmatch, set().union(*shapes.values())))
        numeric = set().union(*(each for each in shapes.values() if each <= plain or holds_values(each)))
        marks = {form.marks for form in map(form_of, numeric) if form} - {".,"}
        self.decimal = "." if sep == "," else options.decimal or ("," if marks == {","} else ".")
        self.trusted = self.decimal == options.decimal if options.decimal else sep != ";" and "," not in marks

        plain = {each for each in plain if ".,".replace(self.decimal, "") not in each}
        integers = {each for each in plain if each.lstrip("+-").isdigit()}
        self.numbers = {
            at: each
            for at, each in shapes.items()
            if each <= plain
            and (each or self._cells[at] <= MISSING)
            and (self.trusted or each <= integers or Numbers(list(each)).proven_mark)
        }
        self.whole = [at for at, each in self.numbers.items() if each <= integers]
        many = max(MOST_ANSWERS, 0.8 * len(rows))
        self.varied = {
            at: cells
            for at, cells in free.items()
            if at not in self.numbers and len(cells) > many and max(map(len, cells)) > 2
        }
        self.wordy = [at for at, cells in self.varied.items() if not any(map(form_of, shapes_of(cells)))]

    def settings(self) -> dict[str, Any]:
        """The arguments of `read_csv` that carry it out."""
        na = self._options.na
        markers = {at: ["", "NA", *(self._cells[at] - self._filled[at]), *(na or ())] for at in self.numbers}
        texts = [at for at in range(len(self._cells)) if at not in self.numbers]
        if not texts:  # Markers by column slow pandas on a wide table.
            return {"decimal": self.decimal, "na_values": set().union(*markers.values())}
        markers |= {at: self.text_markers(at) for at in texts}
        dtypes = {at: "category" if self._is_few_words(at) else str for at in texts if at not in self.wordy}
        return {"decimal": self.decimal, "na_values": markers, "dtype": dtypes}

    def text_markers(self, at: int) -> list[str]:
        """What is missing in a column read as text. Among a few labels, that is decided later."""
        na = self._options.na
        return ["", *(MISSING if na is None else na)] if at in self.varied else [""]

    def _is_few_words(self, at: int) -> bool:
        """Such a column is far quicker as a Categorical. Without a word in it, pandas would make 007 a 7."""
        words = any(cell[0].isalpha() and not cell.lower().startswith("inf") for cell in self._filled[at])
        return words and at not in self.varied and not (self._options.drop_lines or self._options.types)
