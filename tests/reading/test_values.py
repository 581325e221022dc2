"""What the cells of a column mean."""

import hashlib
from datetime import datetime

import pytest

import mvreport as mv
from mvreport import MvreportError
from mvreport.reading import annotations, require_clear, source_of


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,5", "-2,25"], [1.5, -2.25]),
        (["1,234.5", "12", "1,000"], [1234.5, 12, 1000]),
        (["1.234,5", "1.000"], [1234.5, 1000]),
        (["1,234,567", "1,000"], [1234567, 1000]),
        (["1 234", "2\u00a0500", "3\u202f000,5"], [1234, 2500, 3000.5]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["0,125", "1,250"], [0.125, 1.25]),
        ([" $1,000 ", "$500", "-$2", "$-3", "7"], [1000, 500, -2, -3, 7]),
        (["12,50 €", "3 €"], [12.5, 3]),
        (["12.5%", "7 %", "0"], [12.5, 7, 0]),
        (["−3.5", "+2", "1e−3"], [-3.5, 2, 0.001]),
        (["(1,200.50)", "($3)", "4"], [-1200.5, -3, 4]),
        (["1", "", "NA", "n/a", "NaN", "#N/A", "#DIV/0!", "NULL", ".", "None"], [1, *[None] * 9]),
        (["None", "Mild", "NA", "n/a", ""], ["None", "Mild", None, None, None]),
        (["Inf", "-inf", "3"], [float("inf"), float("-inf"), 3]),
        (["None", "None"], ["None", "None"]),
        (["Yes", "yes", "YES", "Yes", "No"], ["Yes", "Yes", "Yes", "Yes", "No"]),
        (["TRUE", "true", "False", ""], [True, True, False, None]),
        (["02134", "90210", ""], ["02134", "90210", None]),
        ([*["4019"] * 300, "0389"], [*["4019"] * 300, "0389"]),
        (["9007199254740993", ""], ["9007199254740993", None]),
        (["1", "2", "3-5", "6+"], ["1", "2", "3-5", "6+"]),
        (["5 mg", "10 mg", "5 mg", "10 mg"], ["5 mg", "10 mg", "5 mg", "10 mg"]),
        (["1.2.10", "1.3.11"], ["1.2.10", "1.3.11"]),
        (["Zoe\u0308", "Zoë "], ["Zoë", "Zoë"]),
        (["NY", "CA", ""], ["NY", "CA", None]),
    ],
)
@pytest.mark.parametrize("sep", [",", ";"])
def test_cells_as_people_write_them(column, sep, cells, expected):
    assert column(cells, sep) == expected


@pytest.mark.parametrize(
    "cell",
    [
        "2026-03-28",
        "2026/3/28",
        "28/03/2026",
        "3/28/26",
        "28.03.2026",
        "28 Mar 2026",
        "28-Mar-26",
        "28mar2026",
        "March 28th, 2026",
        "Sat, 28 Mar 2026",
        "2026-03-28T01:00:00+01:00",
        "3/28/2026 12:00 AM",
        "2026年3月28日",
    ],
)
def test_dates_in_the_usual_spellings(column, cell):
    assert column([cell, "NA"]) == [datetime(2026, 3, 28), None]


@pytest.mark.parametrize(
    "spelling", ["{}. März 2026", "{} de enero de 2026", "2026-03-{} 10:00 EST", "{}-Mar"]
)
def test_dates_in_another_spelling_are_no_category(column, spelling):
    with pytest.raises(MvreportError, match="seems to hold dates"):
        column([spelling.format(day) for day in range(10, 30)])


def test_numbers_are_dates_only_on_request(column):
    assert column(["20260328", "45292.5"]) == [20260328, 45292.5]
    assert column(["20260328", "45292.5"], types="x=date") == [
        datetime(2026, 3, 28),
        datetime(2024, 1, 1, 12),
    ]


def test_one_column_settles_the_others(read):
    frame = read("a;b;start;end\n1,234;2,5;03/04/2026;25/04/2026\n")
    assert (frame.a[0], frame.start[0]) == (1.234, datetime(2026, 4, 3))
    assert read('a,b\n"1,234",2.5\n').a[0] == 1234


def table(sep, **columns):
    rows = [columns, *zip(*columns.values(), strict=True)]
    return "".join(sep.join(f'"{cell}"' if sep in cell else cell for cell in row) + "\n" for row in rows)


WEIGHTS = ["30.298", "31.114", "29.871"]


@pytest.mark.parametrize("sep", ",;\t|")
@pytest.mark.parametrize(
    "other", [["1,2", "2,4", "3"], ["3,1", "2,4", "1,5"], ["0,1", "2", "1"], ["120,80", "135,85", "110,70"]]
)
def test_pairs_of_numbers_never_turn_a_decimal_into_thousands(read, sep, other):
    text = table(sep, other=other, x=WEIGHTS)
    frame = read(text)
    if frame.x.dtype.kind == "O":
        with pytest.raises(MvreportError, match=r'"30.298" \(line 2\) has decimals or thousands'):
            require_clear(frame, "x")
        frame = read(text, decimal=".")
    assert frame.x.tolist() == [30.298, 31.114, 29.871]


@pytest.mark.parametrize(
    ("sep", "other", "expected"),
    [
        (";", ["2,05", "-1,5", "3"], 30298),
        ("\t", ["1.234,5", "1,5", "3"], 30298),
        (";", ["2.5", "1", "3"], 30.298),
        (",", ["1,2", "2,4", "3"], 30.298),
        ("\t", ["2,05", "-1,5", "3"], "30.298"),
    ],
)
def test_thousands_take_proof(read, sep, other, expected):
    assert read(table(sep, other=other, x=WEIGHTS)).x[0] == expected


@pytest.mark.parametrize(
    ("sep", "choices"),
    [(",", ["1,2", "2,4", "3"]), (";", ["1,2", "2,4", "3"]), ("\t", ["3,1", "2,4", "1,5"])],
)
def test_several_choices_in_a_cell_are_no_decimal(read, sep, choices):
    text = table(sep, ticked=choices, x=["1.5", "2", "4"])
    with pytest.raises(MvreportError, match=r"\(line 2\) is a decimal or a list"):
        require_clear(read(text), "ticked")
    assert read(text, types="ticked=category").ticked.tolist() == choices
    assert read(text, types="ticked=number").ticked[1] == 2.4


def test_three_decimals_stay_decimals_below_a_row_of_units(read):
    assert read("x,y\nkg,cm\n30.298,1.125\n31.114,2.375\n", drop_lines=2).x.tolist() == [30.298, 31.114]


NAMES = [f"Person {number}" for number in range(250)]
TIMES = [datetime(2026, 3, 28, *divmod(minute, 60)) for minute in range(250)]


@pytest.mark.parametrize(
    ("cell", "expected"), [("Ed", "Ed"), (" Ed", "Ed"), ("Ed\t", "Ed"), ("Zoe\u0308", "Zoë"), ("n/a", None)]
)
def test_a_long_column_of_names_is_tidied_to_its_end(column, cell, expected):
    assert column([*NAMES, cell]) == [*NAMES, expected]


def test_a_long_column_of_times_is_checked_to_its_end(column):
    assert column([*TIMES, "NA"]) == [*TIMES, None]
    assert column([*TIMES, "29 Mar 2026"]) == [*TIMES, datetime(2026, 3, 29)]
    for stray in ("now", "2026"):
        with pytest.raises(MvreportError, match=f'dates, except for "{stray}"'):
            column([*TIMES, stray])


@pytest.mark.parametrize(
    ("cells", "message", "options", "expected"),
    [
        (
            ["3", "approx 7", "4.5", "<5", "6"],
            r'numbers, except for "approx 7" \(line 3\), "<5" \(line 5\).*"x=number"',
            {"types": "x=number"},
            [3, None, 4.5, None, 6],
        ),
        (["2", "none", "1"], r'"none" \(line 3\)', {"na": "none"}, [2, None, 1]),
        (["6", "4", "rotary"], '"x=category"', {"types": {"x": "category"}}, ["6", "4", "rotary"]),
        (["$5", "$6", "€7"], '"€7"', {"types": "x=number"}, [5, 6, None]),
        (["5%", "6%", "0.3"], '"0.3"', {"types": "x=number"}, [5, 6, None]),
        (["71 kg", "80.5 kg", "66 kg"], "numbers with units", {"types": "x=number"}, [71, 80.5, 66]),
        (["1,234", "5,678"], r'"1,234" \(line 2\).*option decimal', {"decimal": "."}, [1234, 5678]),
        (["1,234", "5,678"], "two ways", {"decimal": ","}, [1.234, 5.678]),
        (["03/04/2026"], r'"03/04/2026" \(line 2\).*option dates', {"dates": "dmy"}, [datetime(2026, 4, 3)]),
        (["03/04/2026"], "two ways", {"dates": "mdy"}, [datetime(2026, 3, 4)]),
        (
            ["2026-01-05", "2026-02-30", "2026-01-06"],
            r'dates, except for "2026-02-30" \(line 3\)',
            {"types": "x=date"},
            [datetime(2026, 1, 5), None, datetime(2026, 1, 6)],
        ),
        (["Aa", "AA", "Aa"], r'"Aa" \(line 2\) and "AA" \(line 3\)', {"types": "x=caseless"}, ["Aa"] * 3),
        (["Aa", "AA", "Aa"], "differ only in case", {"types": "x=category"}, ["Aa", "AA", "Aa"]),
        (["ZA", "NA", "BW"], "two-letter codes", {"types": "x=category"}, ["ZA", "NA", "BW"]),
        (["ZA", "NA", "BW"], "two-letter codes", {"na": "NA"}, ["ZA", None, "BW"]),
    ],
)
def test_a_doubt_is_named_and_an_option_settles_it(column, cells, message, options, expected):
    with pytest.raises(MvreportError, match=message):
        column(cells)
    assert column(cells, **options) == expected


def test_a_point_is_in_doubt_only_beside_semicolons(column):
    assert column(["1.234", "5.678"], ",") == column(["1.234", "5.678"], "\t") == [1.234, 5.678]
    with pytest.raises(MvreportError, match="two ways"):
        column(["1.234", "5.678"], ";")


def test_r_leaves_a_missing_code_unquoted(read):
    frame = read('"state","n"\n"NY",1\nNA,2\n"CA",3\n')
    require_clear(frame, "state")
    assert frame.state.isna().tolist() == [False, True, False]


def test_a_stray_cell_far_down_is_found(column):
    with pytest.raises(MvreportError, match=r'"<5" \(line 300,?002\)'):
        column([*["1.5", "2"] * 150_000, "<5"])


def test_na_replaces_the_usual_markers(column):
    assert column(["1", "-999", "-999.0", "NA"], na="-999") == [1, None, None, None]
    assert column(["n/a", "refused", "yes", ""], na=["refused"]) == ["n/a", None, "yes", None]


def test_a_doubtful_column_blocks_only_what_uses_it(read):
    frame = read("a,b,dose\nyes,yes,3\nno,yes,<5\nno,no,4\n")
    assert mv.confusion(frame, actual="a", predicted="b").statistics.n == 3
    with pytest.raises(MvreportError, match=r'"<5" \(line 3\)'):
        mv.confusion(frame, actual="a", predicted="dose")


def test_the_report_lists_what_the_reader_did(write, command):
    path = write("shop.csv", "Shop\n\n;cost;share;rate\n1;$1.200,5;5%;0,5\n\n2;(3);NA;1,5\n3;4;7%;2\n")
    frame = mv.read(path)
    notes = {
        "2 lines above the column names were skipped.",
        "1 empty line was left out.",
        "Column 1 has no name and only numbers the rows, so it was left out.",
        'The decimal mark in "cost", "rate" is a comma.',
        'Thousands separators were removed from "cost".',
        'Numbers in brackets in "cost" were read as negative.',
        'The sign "$" was removed from "cost".',
        'The sign "%" was removed from "share".',
        "1 cell in the file is empty or marked as missing.",
    }
    assert set(source_of(frame).notes) == notes
    assert annotations(frame, "units") == {"share": "%"}
    assert command("describe", path, "-o", "shop.md").status == 0
    assert "2 lines above the column names were skipped." in path.with_suffix(".md").read_text("utf-8")


def test_a_path_keeps_its_source(folder):
    source = mv.describe("iris.csv").origin.source
    digest = hashlib.sha256((folder / "iris.csv").read_bytes()).hexdigest()
    assert (source.name, source.sha256, source.rows, source.notes) == ("iris.csv", digest, 150, ())


def test_prices_with_signs_equal_the_plain_ones(originals):
    signed, plain = (mv.read(originals / name) for name in ("car_sales_currency.csv", "car_sales.csv"))
    assert signed.to_dict("list") == plain.to_dict("list")


def test_names_that_give_way_to_codes_far_down_stay_as_written(read):
    names = [*(f"box {number}" for number in range(2000)), *["007", "1.50", "NA"] * 400_000]
    found = read("name,n\n" + "".join(f"{name},1\n" for name in names))["name"]
    assert found.fillna("NA").tolist() == names
    assert found.isna().sum() == 400_000
