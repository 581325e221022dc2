"""From a path to a DataFrame that remembers its file."""

import os
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from typing import Any

import pandas as pd

from mvreport import progress
from mvreport.errors import MvreportError, checked_call, quoted
from mvreport.reading import typed
from mvreport.reading.columns import typed_frame
from mvreport.reading.content import Content, find, unpack
from mvreport.reading.delimited import read_delimited
from mvreport.reading.frames import from_table
from mvreport.reading.layout import Grid
from mvreport.reading.memory import ADVICE
from mvreport.reading.options import Options
from mvreport.reading.rows import drop_lines as drop_requested
from mvreport.reading.rows import require_data_rows
from mvreport.reading.source import Source, set_lines, set_source
from mvreport.text import visible

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TYPED = {
    (b"PAR1\x15",): typed.read_parquet,
    (b"$FL2", b"$FL3"): typed.read_spss,
    (
        b"<stata_dta>",
        *(bytes([release, order, 1]) for release in range(102, 116) for order in (1, 2)),
    ): typed.read_stata,
}


@checked_call
def read(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    na: str | Iterable[str] | None = None,
    dates: str | None = None,
    skip: int | None = None,
    drop_lines: int | Iterable[int] | None = None,
    keep_lines: int | Iterable[int] | None = None,
    types: str | Iterable[str] | Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Read delimited text, a workbook, or a Parquet, Stata or SPSS file. "-" is standard input.

    An ordinary file needs no option. Where a file is ambiguous, the error names the one to set.

    Args:
        sheet: Sheet of a workbook, by name or number from 1.
        sep: Field separator: one character, "tab" or "space".
        decimal: Decimal mark, "." or ",".
        encoding: Text encoding, such as cp1251.
        na: Cells that mean missing, instead of NA, n/a and the like.
        dates: Order of day, month and year in dates such as 03/04/2026: dmy, mdy or ymd.
        skip: Number of lines above the column names.
        drop_lines: Lines to leave out, such as units or totals; -1 is the last row.
        keep_lines: Lines that are data although they look like units or totals.
        types: How to read columns, as in "age=number": number or date (other cells become missing),
            category (labels as written) or caseless (labels, ignoring case).
    """
    if not isinstance(path, str | os.PathLike):
        raise MvreportError(f"path must be the path of a file, not {type(path).__name__}.")
    options = Options(sheet, sep, decimal, encoding, na, dates, skip, drop_lines, keep_lines, types)
    try:
        with progress.stage("Reading the data"), ThreadPoolExecutor(2) as pool:
            return _read(find(path), options, pool)
    except MemoryError:
        raise MvreportError(f"{quoted(path)} is too large for the memory available. {ADVICE}") from None
    except OSError as error:
        raise MvreportError(f"{quoted(path)} cannot be read: {error.strerror or error}.") from None


def as_frame(data: Any) -> pd.DataFrame:
    """A path or any table as a DataFrame with unique text column names. The caller's data never changes."""
    return read(data) if isinstance(data, str | os.PathLike) else from_table(data)


def _read(content: Content, options: Options, pool: Executor) -> pd.DataFrame:
    digest = pool.submit(content.sha256)
    notes: list[str] = []
    grid = _grid(content, options, notes, pool)
    if len(grid.lines):
        drop_requested(grid, options, notes)
    if not len(grid.lines):
        raise MvreportError(f"{quoted(content.name)} has column names but no rows of data.")
    if grid.free_form:
        require_data_rows(grid, options)
    frame = typed_frame(grid, options, notes)
    set_lines(frame, grid.word, grid.lines)
    set_source(frame, Source(content.name, digest.result(), len(frame), tuple(notes)))
    return frame


def _grid(content: Content, options: Options, notes: list[str], pool: Executor) -> Grid:
    """A file's first bytes tell its format; its name may be wrong, and standard input has none."""
    try:
        content = unpack(content)
        start = content.start(16)
        if start.startswith(_WORKBOOKS):
            from mvreport.reading.sheets import read_sheet

            return read_sheet(content, options, notes)
        if options.sheet is not None:
            raise MvreportError(
                f"{quoted(content.name)} is not a workbook, so the option sheet does not apply."
            )
        for magic, reader in _TYPED.items():
            if start.startswith(magic):
                return reader(content, options, notes)
        return read_delimited(content, options, notes, pool)
    except (MvreportError, MemoryError, PermissionError):
        raise
    except Exception as error:  # Each library has its own many ways to fail on a damaged file.
        if "out of memory" in str(error) or "start new thread" in str(error):
            raise MemoryError from error
        cause = visible(str(error)).strip(" .")[:200]
        raise MvreportError(f"{quoted(content.name)} cannot be read and may be damaged: {cause}.") from error
