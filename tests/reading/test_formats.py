"""Workbooks, Parquet, Stata, SPSS, and tables that are already in memory."""

import datetime
import decimal
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyreadstat
import pytest

import mvreport as mv
from mvreport import MvreportError
from mvreport.reading import annotations, as_frame, meant_as_numbers, require_clear, source_of

COLUMNS = {"name": ["Ann", "Bob", "Cy"], "age": [31, 45, 27], "score": [1.234, 2.25, 4.5]}
TABLE = pd.DataFrame(COLUMNS)


@pytest.fixture(params=["xlsx", "ods"])
def workbook(request, tmp_path):
    path = tmp_path / f"book.{request.param}"
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame({"About": ["Made by hand"]}).to_excel(writer, sheet_name="Notes", index=False)
        TABLE.to_excel(writer, sheet_name="Wave 1", index=False, startrow=2, startcol=1)
        pd.DataFrame([["Scores"]]).to_excel(writer, sheet_name="Wave 1", index=False, header=False)
        TABLE.assign(score=[1.234, "<5", 4.567]).to_excel(writer, sheet_name="Wave 2", index=False)
    return path


def test_the_first_sheet_with_a_table_is_read(workbook):
    frame = mv.read(workbook)
    pd.testing.assert_frame_equal(frame, TABLE)
    assert 'The sheet "Wave 1" was read, of 3 in the workbook.' in source_of(frame).notes


def test_a_sheet_by_name_or_number(workbook):
    for sheet in ("Wave 2", "wave2", 3, "3"):
        with pytest.raises(MvreportError, match=r'"<5" \(sheet row 3\)'):
            require_clear(mv.read(workbook, sheet=sheet), "score")
    assert mv.read(workbook, sheet=3, na="<5").score.dropna().tolist() == [1.234, 4.567]
    with pytest.raises(MvreportError, match=r'no sheet "Ntes". Did you mean "Notes"'):
        mv.read(workbook, sheet="Ntes")


def test_faults_in_a_sheet(tmp_path):
    path = tmp_path / "book.xlsx"
    for table, message in (
        (pd.concat([TABLE, pd.DataFrame({"name": ["Total"], "age": [103]})]), "Sheet row 5 .* totals"),
        (TABLE[:0], "no rows"),
        (pd.DataFrame(), "is empty"),
    ):
        table.to_excel(path, index=False)
        with pytest.raises(MvreportError, match=message):
            mv.read(path)


def test_a_cell_merged_over_rows_belongs_to_each(tmp_path):
    table = TABLE.assign(site=["north", "north", "south"]).set_index(["site", "name"])
    table.to_excel(tmp_path / "book.xlsx", merge_cells=True)
    assert mv.read(tmp_path / "book.xlsx").equals(table.reset_index())


def test_a_zip_archive_is_no_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "data.zip", "w") as archive:
        archive.writestr("a.csv", "x\n1\n")
    with pytest.raises(MvreportError, match=r'zip archive of "a.csv"'):
        mv.read(tmp_path / "data.zip")


def test_parquet_keeps_its_index_and_the_order_of_levels(tmp_path):
    size = pd.Categorical(["small", "large", "small"], ["small", "large"])
    TABLE.assign(size=size).set_index("name").to_parquet(tmp_path / "data.parquet")
    pd.testing.assert_frame_equal(mv.read(tmp_path / "data.parquet"), TABLE.assign(size=size))


def test_a_missing_extra_names_its_install_command(tmp_path, monkeypatch):
    pyreadstat.write_sav(TABLE, tmp_path / "data.sav")
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(MvreportError, match="pip install pyreadstat"):
        mv.read(tmp_path / "data.sav")


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_variable_and_value_labels(tmp_path, write):
    path, ages = tmp_path / "survey", [*range(20, 35), 99]
    write(
        pd.DataFrame({"pain": [3, 1, 2, np.nan] * 4, "age": ages, "day": datetime.date(2026, 3, 28)}),
        path,
        column_labels={"pain": "Pain at rest"},
        variable_value_labels={"pain": {1: "None", 2: "Mild", 3: "Bad"}, "age": {99: "Refused"}},
    )
    frame = mv.read(path)
    assert annotations(frame, "labels") == {"pain": "Pain at rest"}
    assert list(frame.pain.cat.categories) == ["None", "Mild", "Bad"]
    assert frame.pain.cat.codes[:4].tolist() == [2, 0, 1, -1]
    assert frame.day[0] == datetime.datetime(2026, 3, 28)
    with pytest.raises(MvreportError, match=r'"Refused" \(row 16\)'):
        require_clear(frame, "age")
    settled = mv.read(path, types=["pain=number", "age=number"])
    assert (settled.pain[0], settled.age.dropna().tolist()) == (3, ages[:-1])


@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_stata, pyreadstat.write_sav])
def test_a_file_cut_short_is_refused(tmp_path, write):
    path = tmp_path / "data"
    write(pd.concat([TABLE] * 50, ignore_index=True), path)
    path.write_bytes(path.read_bytes()[:-500])
    with pytest.raises(MvreportError, match="may be damaged"):
        mv.read(path)


@pytest.mark.parametrize(
    "table",
    [
        COLUMNS,
        TABLE.to_dict("records"),
        TABLE.to_records(index=False),
        TABLE.astype(object),
        TABLE.convert_dtypes(dtype_backend="pyarrow"),
        pl.DataFrame(COLUMNS),
        pl.LazyFrame(COLUMNS),
        pa.table(COLUMNS),
    ],
    ids=lambda table: type(table).__name__,
)
def test_any_table_converts(table):
    frame = as_frame(table)
    assert frame.to_dict("list") == COLUMNS
    assert [dtype.kind for dtype in frame.dtypes] == ["O", "i", "f"]


def test_the_columns_of_an_array_are_named():
    assert as_frame(np.eye(2)).to_dict("list") == {"x1": [1, 0], "x2": [0, 1]}


def test_the_callers_table_never_changes():
    table = pd.DataFrame(
        {0: [decimal.Decimal("1.5"), None, 4], 1: [datetime.date(2026, 1, 4)] * 3, 2: [1.0, 2, 7]}
    )
    before = table.copy(deep=True)
    assert [(name, dtype.kind) for name, dtype in as_frame(table).dtypes.items()] == [
        ("0", "f"),
        ("1", "M"),
        ("2", "f"),
    ]
    mv.describe(table), mv.scale(table)
    pd.testing.assert_frame_equal(table, before)
    assert table.attrs == {}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (7, "not int"),
        (np.ones(3), "1 dimension"),
        ({"x": [1], "y": [1, 2]}, "cannot be made into a table"),
        (pd.DataFrame([[1, 2]], columns=[1, "1"]), "repeated"),
    ],
)
def test_what_is_no_table_is_refused(data, message):
    with pytest.raises(MvreportError, match=message):
        as_frame(data)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["3", "approx 7", "4"], r'except for "approx 7" \(row 2\).*pd.to_numeric'),
        ([3, 4.5, "<5"], r'except for "<5" \(row 3\)'),
        (["1.5", "2.5", "7"], "numbers as text"),
        (["0", "1", "NA"], "numbers as text"),
        (["$5", "$6"], "numbers as text"),
        (["2026-01-04", "2026-01-05"], "dates as text.*pd.to_datetime"),
        (["male", "Male", "female"], "differ only in case"),
        ([[1], [2]], "lists or records"),
    ],
)
def test_a_table_in_memory_with_the_same_faults(cells, message):
    with pytest.raises(MvreportError, match=message):
        require_clear(as_frame({"x": cells}), "x")


def test_a_few_whole_numbers_as_text_are_labels():
    result = mv.confusion({"a": ["4", "6", "8"], "b": ["4", "6", "6"]}, actual="a", predicted="b")
    assert result.classes == ["4", "6", "8"]


def test_which_text_columns_were_meant_as_numbers():
    frame = as_frame(
        {
            "stray": ["3", "<5", "4"],
            "units": ["71 kg", "80 kg", "66 kg"],
            "twins": ["a", "A", "b"],
            "dates": ["03/04/2026"] * 3,
            "codes": ["007", "012", "100"],
            "lists": [[1], [2], [3]],
        }
    )
    assert [name for name in frame if meant_as_numbers(frame, name)] == ["stray", "units"]
