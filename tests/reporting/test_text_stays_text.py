"""Names and labels that look like code show literally in every output."""

import io
import zipfile
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import Page, as_github_shows, svg_labels

import mvreport as mv
from mvreport.exhibits import latex
from mvreport.reporting.markup import escape
from mvreport.reporting.writers.github import for_github
from mvreport.reporting.writers.maths import mathml
from mvreport.reporting.writers.spreadsheet import csv_bytes

HOSTILE = [
    "<script>x</script>",
    "{{ 7*7 }}{% if %}",
    "a|b *c* _d_ `e`",
    r"$x^2$ \alpha \ $",
    "[a](b) ![c](d) &lt;",
    '# - ~~a~~ 50% "q"',
    "価格 Δθ Цена",
]
ACTIVE_TAGS = {"script", "del", "s", "iframe"}
signs = st.text(alphabet="ab1. \\`*_[]()!{}|~$#<>&;\"'-+=^%:/", min_size=1).map(lambda t: " ".join(t.split()))


def table_with(name):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.normal(size=(80, 3)), columns=[name, "x", "z"])
    return frame.assign(g=[name, "plain"] * 40, y=random.integers(0, 2, 80))


def report_with(name):
    frame = table_with(name)
    return mv.report(
        mv.logit("y ~ .", frame),
        mv.pca(frame, columns=[name, "x", "z"], group="g"),
        mv.describe(frame),
        mv.confusion(frame.assign(h=frame.g[::-1].to_numpy()), actual="g", predicted="h"),
        title=name,
    )


@settings(max_examples=300)
@given(signs.filter(bool))
def test_escaped_text_reads_back_in_a_paragraph_and_a_table(text):
    for markdown in (str(escape(text)), f"| {escape(text)} |\n|---|"):
        assert as_github_shows(for_github(markdown)).text.strip() == text


@pytest.mark.parametrize("name", HOSTILE)
def test_in_every_format(name, tmp_path):
    report = report_with(name)
    files = report.files(tmp_path / "r.html", tmp_path / "r.md")
    html = Page(files[tmp_path / "r.html"].decode())
    markdown = as_github_shows(files[tmp_path / "r.md"].decode())
    tame = Page(report_with("tame").to_html())
    for page in (html, markdown):
        assert page.text.count(name) >= 20
        assert not ACTIVE_TAGS & set(page.tags)
        assert len(page.images) == len(tame.images)
    assert html.tags.count("a") == tame.tags.count("a")
    assert html.tags.count("td") == tame.tags.count("td")
    assert name in html.figure_labels()
    assert any(name in svg_labels(content) for path, content in files.items() if path.suffix == ".svg")
    assert report.to_text().startswith(name)


@pytest.mark.parametrize("name", HOSTILE)
def test_in_word(name, tmp_path):
    fit = mv.lm("y ~ .", table_with(name))
    path = tmp_path / "r.docx"
    content = mv.report(mv.show(fit, "coefficients", caption=name), title=name).files(path)[path]
    body = ElementTree.fromstring(zipfile.ZipFile(io.BytesIO(content)).read("word/document.xml"))
    assert "".join(body.itertext()).count(name) >= 3


@settings(max_examples=150)
@given(st.text(alphabet="ab1 {}$%#&_<>|\"'é価", min_size=1).filter(str.strip))
def test_in_an_equation(name):
    shown = "".join(ElementTree.fromstring(mathml(latex.text(name))).itertext())
    assert "".join(shown.split()) == "".join(name.split())


def test_line_breaks_and_control_characters_cannot_leave_their_cell():
    frame = pd.DataFrame({"a\n# b": ["x\r\n| y", "\x1b[2J\x020\x03"]})
    shown = mv.show(frame)
    assert len(shown.to_markdown().strip().splitlines()) == 4
    assert "\x1b" not in repr(shown)
    assert "a # b" in Page(mv.report(frame).to_html()).text


def test_a_spreadsheet_runs_no_label():
    table = pd.DataFrame({"row": ["=1+1", "@x", " -2+3", "a;=b"], "=a": [-1.5, 2, 3, 4]})
    lines = csv_bytes(table).decode("utf-8-sig").splitlines()
    assert lines == ["row,'=a", "'=1+1,-1.5", "'@x,2.0", "' -2+3,3.0", "a;'=b,4.0"]


def test_latex_table():
    text = mv.show(pd.DataFrame({"a_b": [r"\input{x} 5% & $"]})).to_latex()
    assert r"a\_b" in text
    assert r"\textbackslash{}input\{x\} 5\% \& \$" in text


def test_data_cannot_forge_an_annotation(command, write, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    write("t.csv", '::error::a,"b\n::error::c"\n::warning::x,1\n##[error]y,2\n::warning::x,3\n')
    write("w.md", "---\ndata: t.csv\n---\n{{ expect(false, data.columns[1] ~ '\\n::stop-commands::x') }}")
    described, built = command("describe", "t.csv"), command("build", "w.md")
    lines = (described.out + built.out + built.err).splitlines()
    assert [line.partition(",")[0] for line in lines if line.strip().startswith("::")] == [
        "::error file=w.md"
    ]
    assert "##[error]" not in described.out


def test_data_cannot_choose_an_output_path(command, write, folder):
    write("t.csv", "../../up,/etc/x,c\n1,2,4\n2,1,1\n3,5,2\n4,3,9\n")
    assert command("pca", "t.csv", "-o", "out/r.md").status == 0
    written = {path.parent.name for path in folder.rglob("*") if path.is_file() and path.suffix != ".csv"}
    assert written == {"out", "r_figures"}
