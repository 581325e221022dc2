"""Where the table is in a file, and rows that are not data."""

import gzip
import io
import sys

import pandas as pd
import pytest

import mvreport as mv
from mvreport import MvreportError
from mvreport.reading import place_of, source_of

CLEAN = "name,age,score\nAnn,31,1.5\nBob,45,2.25\nCy,27,4.5\nDi,52,3.75\n"
EXPECTED = pd.DataFrame(
    {"name": ["Ann", "Bob", "Cy", "Di"], "age": [31, 45, 27, 52], "score": [1.5, 2.25, 4.5, 3.75]}
)
R_TABLE = '"name","age","score"\n"1","Ann",31,1.5\n"2","Bob",45,2.25\n"3","Cy",27,4.5\n"4","Di",52,3.75\n'
TWINS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.strip(),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Scores, spring term\n\n" + CLEAN,
    "title from a spreadsheet": "Scores,,\nExported:,2026-01-04,\n,,\n" + CLEAN,
    "comments": "# made by hand\n# units: years, points\n" + CLEAN,
    "a comment as wide as the table": "# name, age, score\n# by hand\n" + CLEAN,
    "empty lines": "\n" + CLEAN.replace("\n", "\n\n"),
    "empty rows": CLEAN.replace("Cy", ",,\nCy") + ",,\n,,\n",
    "empty columns": "".join(f",{line.replace(',', ',,', 1)}\n" for line in CLEAN.split()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the names": CLEAN.replace("5\n", "5,\n"),
    "spaces": CLEAN.replace(",", " , ").replace("\n", " \n "),
    "pandas index": EXPECTED.to_csv(),
    "pandas index, twice": pd.read_csv(io.StringIO(EXPECTED.to_csv())).to_csv(),
    "write.csv": '"",' + R_TABLE,
    "write.table": R_TABLE.replace(",", " "),
}


@pytest.mark.parametrize("way", TWINS)
def test_a_twin_of_the_clean_file(read, way):
    pd.testing.assert_frame_equal(read(TWINS[way]), EXPECTED)


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TWINS["gzip"])))
    frame = mv.read("-")
    assert frame.equals(EXPECTED) and source_of(frame).name == "standard input"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("word", ["José", "€", "£ note", "Müller", "ÆØÅ", "à", "“q” – Œuvre", "µg/m²", "± ½"])
def test_short_files_with_a_few_accents(read, word, encoding):
    assert read(f"{word},n\n{word},1\n".encode(encoding)).to_dict("list") == {word: [word], "n": [1]}


@pytest.mark.parametrize("word", ["℃ −", "東京", "Москва", "αβγ", "😀", "Łódź"])
def test_utf8_is_never_taken_for_windows_1252(read, word):
    assert read(f"n,x\n1,{word}\n").x[0] == word


def test_the_first_accent_may_be_far_down(read):
    frame = read(("city,n\n" + "Oslo,1\n" * 60_000 + "Köln,2\n").encode("cp1252"))
    assert frame.city.iloc[-1] == "Köln"
    assert source_of(frame).notes == ("The text was decoded as Windows-1252.",)


def test_another_encoding_by_name(read):
    assert read("город,n\nМосква,1\n".encode("cp1251"), encoding="cp1251")["город"][0] == "Москва"
    with pytest.raises(MvreportError, match="option encoding"):
        read("city,n\nKöln,1\n".encode("cp1252"), encoding="utf-8")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("full name\nAnn Lee\nBob Ray\n", {"full name": ["Ann Lee", "Bob Ray"]}),
        ('"y"\n5,66\n5,5\n7\n', {"y": [5.66, 5.5, 7]}),
        ('"y"\n"1" 49\n"2" -67\n', {"y": [49, -67]}),
        ("a\tb\ng1\t1\t2\ng2\t3\t5\n", {"row": ["g1", "g2"], "a": [1, 3], "b": [2, 5]}),
        ('"","mpg"\n"Mazda",21\n"Fiat",32\n', {"row": ["Mazda", "Fiat"], "mpg": [21, 32]}),
        (",gdp\n2019,5\n2020,7\n", {"row": [2019, 2020], "gdp": [5, 7]}),
        ("id,tags\n1,a;b;c\n2,d;e;f\n", {"id": [1, 2], "tags": ["a;b;c", "d;e;f"]}),
        ("land,2019,2021\nNO,5,6\nSE,7,9\n", {"land": ["NO", "SE"], "2019": [5, 7], "2021": [6, 9]}),
        ("0,1,2\n5,3,9\n", {"0": [5], "1": [3], "2": [9]}),
        ("x,y,\n1,2,3\n4,5,6\n", {"x": [1, 4], "y": [2, 5], "column 3": [3, 6]}),
        (',"two\nlines"\n0,5\n1,7\n', {"two\nlines": [5, 7]}),
        ("#,x\n1,5\n2,7\n", {"#": [1, 2], "x": [5, 7]}),
        ('pipe,n\n5" bore,1\nnone,2\n', {"pipe": ['5" bore', "none"], "n": [1, 2]}),
        ("firm,n\nTotal,4\nShell,5\nBP,7\n", {"firm": ["Total", "Shell", "BP"], "n": [4, 5, 7]}),
        ("kind,n\nPart,4\nTotal,5\nTotal,9\n", {"kind": ["Part", "Total", "Total"], "n": [4, 5, 9]}),
        ("g,x\na,unknown\na,5\nb,7\n", {"g": ["a", "a", "b"], "x": ["unknown", "5", "7"]}),
    ],
)
def test_ordinary_tables_raise_no_alarm(read, text, expected):
    assert read(text).to_dict("list") == expected


@pytest.mark.parametrize(
    ("text", "message", "remedy"),
    [
        (CLEAN + "Total,155,12\n", "Line 6 looks like a row of totals.*drop_lines to -1", [-1]),
        (CLEAN + ",155,12\n", "Line 6 looks like a row of totals", [-1]),
        (CLEAN.replace("Cy", "Bob Total,45,2.25\nCy"), "Line 4 looks like a row of totals", [4]),
        (CLEAN + "Mean,38.75,3\n", "Line 6 looks like a row of totals", [6]),
        (CLEAN.replace("Cy", "Subtotal,76,3.75\nCy"), "Line 4 looks like a row of totals", [4]),
        (
            CLEAN.replace("Ann", ",years,points\nAnn"),
            "Line 2 looks like a row of units.*drop_lines to 2",
            [2],
        ),
        (CLEAN.replace("Cy", "name,age,score\nCy"), "Line 4 looks like the column names again", [4]),
        (CLEAN + "Source: a survey,,\n", "Line 6 looks like a note below the table", [-1]),
        (CLEAN + "\nSource: a survey\nPage 1\n", "Line 7 has 1 field.*drop_lines to 7, 8 ", [7, 8]),
        (CLEAN.replace("Cy", "Ed,3\nCy"), 'Line 4 has 2 fields, but the header has 3: "Ed,3"', [4]),
        (CLEAN.replace("Cy", "Lee, Ed,3,4\nCy"), "Line 4 has 4 fields, but the header has 3", [4]),
        (CLEAN.replace("Ann", "Ed,3,4,5\nAnn"), "Line 2 has 4 fields", [2]),
        (CLEAN + "Ed,3", "Line 6 has 2 fields", [-1]),
        (CLEAN + "Ed,3\nFay,1,2,3\n", "Line 6 has 2 fields.*drop_lines to 6, 7 ", [-1, -2]),
    ],
)
def test_a_row_that_is_not_data_is_named_and_can_be_dropped(read, text, message, remedy):
    with pytest.raises(MvreportError, match=message):
        read(text)
    frame = read(text, drop_lines=remedy)
    assert frame.to_dict("list") == EXPECTED.to_dict("list")
    assert "left out on request" in source_of(frame).notes[-1]


@pytest.mark.parametrize("sep", [" ", ",", "\t"])
def test_quotes_escaped_as_r_does(read, sep):
    labels = ['say "hi"', '5" nail', 'bore 5"', "C:\\dir"]
    rows = ['"{}"{}1\n'.format(label.replace('"', '\\"'), sep) for label in labels]
    assert read(f'"label"{sep}"n"\n' + "".join(rows)).label.tolist() == labels


def test_a_backslash_before_a_quote_may_be_text(read):
    labels = ["C:\\", "D:\\data\\", '{"a": "\\"b\\", c"}']
    assert read(pd.DataFrame({"x": labels, "n": 1}).to_csv(index=False, quoting=1)).x.tolist() == labels


def test_a_table_above_another_is_no_title(read):
    assert read("a,b\n1,2\n3,4\n\nc,d\n5,6\n").a.tolist() == ["1", "3", "c", "5"]


def test_a_row_that_only_looks_like_totals_can_be_kept(read):
    assert read(CLEAN + "Total,61,2\n", keep_lines=6).name.iloc[-1] == "Total"


def test_a_remark_beside_a_row_is_a_column(read):
    frame = read("x,y,\n1,5,\n3,4,\n8,2,checked\n")
    assert (list(frame), frame.x.tolist()) == (["x", "y", "column 3"], [1, 3, 8])


def test_a_second_header_row(read):
    text = "Who,Measures,Outcomes\n" + CLEAN
    with pytest.raises(MvreportError, match=r"Line 2 looks like .* a second header.*skip to 1"):
        read(text)
    assert read(text, skip=1).equals(EXPECTED)


@pytest.mark.parametrize("row", ["5,6,7", "5", '"a,b"'])
@pytest.mark.parametrize("before", [300, 2**18])
def test_a_misfit_far_down_is_found(read, row, before):
    with pytest.raises(MvreportError, match=f"Line {before + 2} has"):
        read("x,y\n" + "1,2\n" * before + row + "\n3,4\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (",a\n\n1\na", "Line 3 has 1 field"),
        (",a\n\n\t", "no rows"),
        ("x,y,x\n1,2,3\n", '"x" is repeated, in columns 1 and 3'),
        ('x,y\n1,a\n2,"b\n3,c\n', "quote that opens in line 3 is never closed"),
        ('x,y\n1,"a\n2,b\n3,"c\n4,d\n', "quote that opens in line 2 is never closed"),
        ('x,"y\n1,2\n', "quote that opens in line 1"),
        ("id,price\n1,1,200\n2,3,400\n", "Line 2 has 3 fields"),
        ("5.1,3.5,setosa\n4.9,3.0,setosa\n", "no column names.*skip to 0"),
        ("", "is empty"),
        ("\n ,\n", "is empty"),
        ("x,y\n", "column names but no rows"),
        ("x,y", "column names but no rows"),
        (bytes(range(256)), "binary file"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary file"),
        ('[{"x": 1}]', "JSON, not a table"),
        (gzip.compress(CLEAN.encode())[:-12], "may be damaged"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(read, content, message):
    with pytest.raises(MvreportError, match=message):
        read(content)


def test_a_missing_file_names_the_nearest(folder):
    with pytest.raises(MvreportError, match=r'no file "irs.csv". Did you mean "iris.csv"'):
        mv.read("irs.csv")
    with pytest.raises(MvreportError, match="no folder"):
        mv.read("nowhere/iris.csv")
    with pytest.raises(MvreportError, match="is a folder"):
        mv.read(folder)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sep": "::"}, "sep cannot be"),
        ({"decimal": ";"}, "decimal cannot be"),
        ({"encoding": "base64"}, "encoding cannot be"),
        ({"dates": "eu"}, "dates cannot be"),
        ({"skip": -1}, "skip cannot be"),
        ({"skip": 9}, "empty below line 9"),
        ({"drop_lines": 9}, "line 2 to 5"),
        ({"keep_lines": "x"}, "whole numbers"),
        ({"types": "age"}, "age=number"),
        ({"types": "age=int"}, "Choose from"),
        ({"types": "agee=number"}, 'no column "agee". Did you mean "age"'),
        ({"sheet": 1}, "not a workbook"),
        ({"sepp": ","}, 'Did you mean "sep"'),
    ],
)
def test_a_bad_option_is_named(read, options, message):
    with pytest.raises(MvreportError, match=message):
        read(CLEAN, **options)


def test_a_row_is_placed_by_its_line_while_the_index_shows_it(read):
    frame = read("Scores\n\n" + CLEAN.replace("Bob", '"B\nob"'))
    assert [place_of(frame, at) for at in range(4)] == ["line 4", "line 5", "line 7", "line 8"]
    older = frame[frame.age > 40]
    assert place_of(older, 1) == "line 8"
    assert place_of(older.reset_index(drop=True), 1) == "row 2"
