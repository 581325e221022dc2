"""A random table, saved in a random way, reads back equal."""

import csv
import datetime
import gzip
import io

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

import mvreport as mv
from mvreport.reading import place_of, require_clear

NAMES = ["Price", "Größe", "dose, mg", "a;b", "Sold?", "x|y", 'the "best"', "Pink slip", "<b>", "{{ x }}"]
LABELS = ["red", "Zürich", "São Paulo", "Smith, J", 'say "hi"', "a;b", "x|y", "two\nlines", "None", "£ note"]
VALUES = {
    "whole": st.integers(-(10**7), 10**7),
    "money": st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    "label": st.sampled_from(LABELS),
    "code": st.integers(0, 9999).map("{:05}".format),
    "truth": st.booleans(),
    "date": st.dates(datetime.date(1970, 1, 1), datetime.date(2060, 1, 1)),
}
# The first row settles what would otherwise be in doubt: the decimal mark, and the order of dates.
FIRST = {
    "whole": 7,
    "money": 1234.05,
    "label": "blue",
    "code": "00501",
    "truth": True,
    "date": datetime.date(2024, 3, 28),
}
DATE_STYLES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%d-%b-%Y"]


@st.composite
def tables(draw):
    """Each column's kind and values, by name."""
    kinds = draw(
        st.permutations(["money", *draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=5))])
    )
    names, rows = draw(st.permutations(NAMES)), draw(st.integers(2, 12))
    table = {}
    for at, kind in enumerate(kinds):
        cells = VALUES[kind] if at == 0 else st.one_of(VALUES[kind], VALUES[kind], st.none())
        table[names[at]] = kind, [FIRST[kind], *draw(st.lists(cells, min_size=rows, max_size=rows))]
    return table


def one_of(*choices):
    return st.sampled_from(choices)


styles = st.fixed_dictionaries(
    {
        "sep": one_of(",", ";", "\t", "|"),
        "declared": st.booleans(),
        "end": one_of("\n", "\r\n", "\r"),
        "encoding": one_of("utf-8", "utf-8-sig", "utf-16", "cp1252"),
        "quoting": one_of(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        "above": one_of([], [["Sales report"]], [["Exported by", "the desk"], []], [[], ["# a note"], []]),
        "index": st.booleans(),
        "trailing": st.booleans(),
        "gap": st.booleans(),
        "pad": one_of("", " "),
        "marks": one_of(("", "."), (",", "."), ("", ","), (".", ","), (" ", ","), ("'", ".")),
        "sign": one_of("{}", "${}", "{} €", "{}%"),
        "minus": one_of("-{}", "({})"),
        "missing": one_of("", "NA", "n/a", "NaN", "#N/A"),
        "date": one_of(*DATE_STYLES),
        "truth": one_of(str.upper, str.lower, str.title),
        "gzip": st.booleans(),
    }
)


def spelt(kind, value, style):
    if value is None:
        return style["missing"]
    if kind in ("whole", "money"):
        digits = f"{abs(value):,.2f}" if kind == "money" else f"{abs(value):,}"
        digits = digits.translate(dict(zip(b",.", style["marks"], strict=True)))
        digits = style["sign"].format(digits) if kind == "money" else digits
        return style["minus"].format(digits) if value < 0 else digits
    if kind == "date":
        return value.strftime(style["date"])
    return style["truth"](str(value)) if kind == "truth" else value


def saved(table, style):
    """The file's bytes, and the line on which each row starts."""
    columns = [
        [name, *(spelt(kind, each, style) for each in values)] for name, (kind, values) in table.items()
    ]
    text, lines = io.StringIO(newline=""), []
    if style["declared"]:
        text.write(f"sep={style['sep']}{style['end']}")

    def write(row):
        line = io.StringIO(newline="")
        csv.writer(line, delimiter=style["sep"], quoting=style["quoting"]).writerow(row)
        text.write(line.getvalue().removesuffix("\r\n") + style["end"])

    for row in style["above"]:
        write(row)
    for at, cells in enumerate(zip(*columns, strict=True)):
        if at == 3 and style["gap"]:
            write([])
        lines.append(len(text.getvalue().splitlines()) + 1)
        padded = [style["pad"] + cell + style["pad"] for cell in cells]
        write([at or ""] * style["index"] + padded + [""] * style["trailing"])
    content = text.getvalue().encode(style["encoding"])
    return gzip.compress(content) if style["gzip"] else content, lines[1:]


def assert_same(frame, table):
    assert list(frame) == list(table)
    for name, (kind, values) in table.items():
        require_clear(frame, name)
        found = [None if pd.isna(each) else each.date() if kind == "date" else each for each in frame[name]]
        assert found == values
        assert frame[name].dtype.kind in {"whole": "if", "money": "if", "truth": "b", "date": "M"}.get(
            kind, "O"
        )


@settings(max_examples=400)
@given(tables(), styles)
def test_delimited_text(tmp_path_factory, table, style):
    path = tmp_path_factory.getbasetemp() / "round trip"
    content, lines = saved(table, style)
    path.write_bytes(content)
    frame = mv.read(path)
    assert_same(frame, table)
    assert [place_of(frame, at) for at in range(len(frame))] == [f"line {line}" for line in lines]


@settings(max_examples=40)
@given(tables(), one_of("xlsx", "parquet"), st.integers(0, 2), st.booleans())
def test_typed_files(tmp_path_factory, table, extension, margin, index):
    path = tmp_path_factory.getbasetemp() / f"round trip.{extension}"
    frame = pd.DataFrame({name: values for name, (_, values) in table.items()})
    if extension == "parquet":
        frame.to_parquet(path, index=index)
    else:
        frame.to_excel(path, index=index, startrow=margin, startcol=margin)
    assert_same(mv.read(path), table)


@given(st.integers(0, 2**32), one_of((",", "."), (";", ","), ("\t", ".")))
def test_every_bit_of_a_number_survives(tmp_path_factory, seed, marks):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        random.normal(size=(50, 2)) * 10.0 ** random.integers(-300, 300, (50, 2)), columns=["x", "y"]
    )
    path = tmp_path_factory.getbasetemp() / "bits.csv"
    frame.to_csv(path, index=False, sep=marks[0], decimal=marks[1])
    assert mv.read(path).equals(frame)


@settings(max_examples=300)
@given(st.lists(one_of(*'ab1.,,;\t"\n\n\r -é', "NA", "Total", "1/2/2020"), max_size=40).map("".join))
def test_any_text_gives_a_table_or_a_message(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "anything"
    path.write_bytes(text.encode())
    try:
        frame = mv.read(path)
        assert len(frame) > 0 and frame.columns.is_unique
        for name in frame:
            require_clear(frame, name)
    except mv.MvreportError as error:
        assert "may be damaged" not in str(error)
