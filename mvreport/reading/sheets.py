"""Excel and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Callable, Sequence
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from mvreport.errors import MvreportError, find_name, listed, quoted
from mvreport.reading.cells import tidy_text
from mvreport.reading.content import Content
from mvreport.reading.layout import HEAD_ROWS, Grid, empty_note, find_header
from mvreport.reading.memory import TEXT_BYTES, require_room
from mvreport.reading.numerals import EXACT_BELOW, form_of
from mvreport.reading.options import Options

_CELL_BYTES = 32
"""The library holds every cell of a sheet's rectangle, however few are filled."""


def read_sheet(content: Content, options: Options, notes: list[str]) -> Grid:
    excel = _check_workbook(content)
    with content.open() as stream, CalamineWorkbook.from_filelike(stream) as book:
        sheet = _choose(book, options.sheet, partial(book.get_sheet_by_name, load_merged_cells=excel))
        require_room(content.name, (sheet.total_height + 1) * (sheet.total_width + 1) * TEXT_BYTES)
        rows = sheet.to_python(skip_empty_area=False)
        if len(book.sheet_names) > 1:
            notes.append(
                f"The sheet {quoted(sheet.name)} was read, of {len(book.sheet_names)} in the workbook."
            )
    head = [[tidy_text(_text(cell)) for cell in row] for row in rows[: (options.skip or 0) + HEAD_ROWS]]
    at = find_header(content.name, head, range(1, len(head) + 1), options, notes)
    filled = [
        place
        for place in range(at + 1, len(rows))
        if any(type(cell) is not str or cell.strip() for cell in rows[place])
    ]
    notes += empty_note(filled[-1] - at - len(filled) if filled else 0, "row")
    merged = [
        (top, bottom, left)
        for (top, left), (bottom, _) in (sheet.merged_cell_ranges if excel else [])
        if at < top < min(bottom, len(rows) - 1) and left < len(rows[top])
    ]
    for top, bottom, left in merged:
        for row in rows[top + 1 : bottom + 1]:
            row[left] = rows[top][left]
    notes += ["A cell merged over several rows gave its value to each."] if merged else []
    columns = [_column(cells) for cells in zip(*(rows[place] for place in filled), strict=True)]
    return Grid(
        head[at], pd.DataFrame(dict(enumerate(columns))), np.array(filled, dtype=np.intp) + 1, "sheet row"
    )


def _check_workbook(content: Content) -> bool:
    """Whether it is Excel's. The library ends the process when memory runs out, so check sizes first."""
    if content.start(2) != b"PK":
        return True
    with content.open() as stream, zipfile.ZipFile(stream) as archive:
        names = archive.namelist()
        if not any(name == "content.xml" or name.startswith("xl/") for name in names):
            raise MvreportError(
                f"{quoted(content.name)} is a zip archive of {listed(names, most=4)}, not a workbook. "
                "Unpack it and name the data file."
            )
        require_room(content.name, 2 * max(each.file_size for each in archive.infolist()))
        for name in filter(re.compile(r"xl/worksheets/[^/]*\.xml").fullmatch, names):
            with archive.open(name) as part:
                corner = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(corner[1])))
                reach = f"{content.name}, with cells as far as {corner[1].decode()}{corner[2].decode()}"
                require_room(reach, width * int(corner[2]) * _CELL_BYTES)
    return "content.xml" not in names


def _choose(book: CalamineWorkbook, wanted: str | int | None, load: Callable[[str], Any]) -> Any:
    """The sheet asked for, else the first visible one that is more than a column of notes."""
    names = book.sheet_names
    if wanted is not None:
        numbered = {str(at): name for at, name in enumerate(names, 1)}
        by_number = str(wanted) in numbered and (isinstance(wanted, int) or wanted not in names)
        return load(numbered[str(wanted)] if by_number else find_name(wanted, names, "sheet"))
    narrow = []
    for each in book.sheets_metadata:
        if each.visible == SheetVisibleEnum.Visible and each.typ == SheetTypeEnum.WorkSheet:
            sheet = load(each.name)
            if sheet.width > 1 and sheet.height > 1:
                return sheet
            narrow.append(sheet)
    return max(narrow, key=lambda sheet: sheet.height) if narrow else load(names[0])


def _column(cells: Sequence[Any]) -> pd.Series:
    values = [None if cell == "" else cell for cell in cells]
    kinds = set(map(type, values)) - {type(None)}
    if kinds <= {int, float}:
        numbers = pd.Series(values, dtype=np.float64)
        return (
            numbers.astype(np.int64)
            if ((numbers % 1 == 0) & (numbers.abs() < EXACT_BELOW)).all()
            else numbers
        )
    return pd.Series([None if cell is None else _text(cell) for cell in values], dtype=object)


def _text(cell: Any) -> str:
    if type(cell) is not float:
        return cell.isoformat() if isinstance(cell, date) else str(cell)
    text = repr(cell).removesuffix(".0")
    # A fourth decimal keeps a true 1.234 from being taken for thousands among cells of text.
    return text + "0" if (form := form_of(text)) and form.twofold else text
