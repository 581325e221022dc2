"""A result's rows as CSV whose text a spreadsheet will not run."""

from typing import Any

import pandas as pd

_FORMULA_START = r"^(?=\s*[=+\-@＝＋－＠]|[\t\r\n])"


def rows_of(result: Any) -> pd.DataFrame:
    """The scaled table, or each row's label beside its class or its component scores."""
    if result.kind == "scale":
        return result.table
    table = _all_scores(result) if result.kind == "pca" else result.table
    return table.reset_index(names=table.index.name or "row", allow_duplicates=True)


def _all_scores(pca: Any) -> pd.DataFrame:
    def with_rotated(scores: pd.DataFrame) -> pd.DataFrame:
        return scores.assign(**pca.rotate_scores(scores)) if pca.rotation else scores

    active = with_rotated(pca.scores).set_axis(pca.row_labels)
    if pca.supplementary_scores.empty:
        return active
    projected = with_rotated(pca.supplementary_scores)
    return pd.concat([active.assign(role="active"), projected.assign(role="supplementary")])


def csv_bytes(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, by which Excel knows UTF-8, and an apostrophe before text like a formula."""
    flat = table.copy(deep=False)
    for at, dtype in enumerate(flat.dtypes):
        if dtype.kind not in "biufM":
            flat.isetitem(at, _inert(flat.iloc[:, at]))
    text = flat.to_csv(index=False, header=list(_inert(pd.Series(flat.columns))), lineterminator="\r\n")
    return str(text).encode("utf-8-sig")


def _inert(values: pd.Series) -> pd.Series:
    # Semicolon locales split an unquoted cell, which would give its later parts a start of their own.
    text = (
        values.astype(str)
        .astype(object)
        .where(values.notna(), "")
        .str.replace(_FORMULA_START, "'", regex=True)
    )
    return text.str.replace(r"(?<=[;\t\r\n])(?=\s*[=+\-@])", "'", regex=True)
