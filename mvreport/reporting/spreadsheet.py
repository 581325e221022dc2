"""A table as CSV whose text a spreadsheet will not run."""

import pandas as pd

_FORMULA_START = r"^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])"


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, by which Excel knows UTF-8, and an apostrophe before text like a formula."""
    flat = table.reset_index(names=table.index.name or "row", allow_duplicates=True)
    for at, dtype in enumerate(flat.dtypes):
        if not pd.api.types.is_numeric_dtype(dtype):
            flat.isetitem(at, _inert(flat.iloc[:, at]))
    text = flat.to_csv(index=False, header=list(_inert(pd.Series(flat.columns))), lineterminator="\r\n")
    return str(text).encode("utf-8-sig")


def _inert(values: pd.Series) -> pd.Series:
    # Semicolon locales split an unquoted cell, which would give its later parts a start of their own.
    text = values.astype(str).astype(object).str.replace(_FORMULA_START, "'", regex=True)
    return text.str.replace(r"(?<=[;\t\r\n])(?=\s*[=+\-@])", "'", regex=True)
