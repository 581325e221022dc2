"""Reports and exhibits from Python, at the prompt and in a notebook."""

import re

import matplotlib
import nbclient
import nbformat
import pytest
from matplotlib.figure import Figure
from pages import Page, as_github_shows

import mvreport as mv


@pytest.fixture
def fit(folder):
    return mv.lm("price ~ house_size + lot_size", "saratoga.csv")


def test_a_report_opens_with_findings_and_ends_with_provenance(fit, folder):
    mv.report(fit).save("r.md")
    headings = re.findall(r"(?m)^## (.+)", (folder / "r.md").read_text("utf-8"))
    assert (headings[0], headings[-1]) == ("Findings", "Provenance")
    text = Page(mv.report(fit).to_html()).text
    assert "saratoga.csv, 47 rows" in text
    assert re.search("SHA-256 [0-9a-f]{64}", text)
    assert str(folder) not in text


def test_drawing_ignores_and_keeps_the_users_matplotlib_settings(fit):
    usual = mv.report(fit).to_html()
    with matplotlib.rc_context({"font.size": 30, "axes.facecolor": "red"}):
        before = dict(matplotlib.rcParams)
        assert mv.report(fit).to_html() == usual
        assert dict(matplotlib.rcParams) == before


def test_an_exhibit_converts(fit):
    table = mv.show(fit, "coefficients")
    assert table.to_frame().loc["house_size", "estimate"] == fit.coefficients.loc["house_size", "estimate"]
    assert "| house_size" in table.to_markdown()
    assert r"\toprule" in table.to_latex()
    assert isinstance(mv.show(mv.pca("iris.csv"), "scree").to_figure(), Figure)
    with pytest.raises(mv.MvreportError, match="table cannot be had as a matplotlib figure"):
        table.to_figure()


def test_print_is_compact(fit):
    lines = str(fit).splitlines()
    assert len(lines) < 60
    assert max(map(len, lines)) <= 110
    assert "house_size" in str(fit)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: mv.report(), "at least one"),
        (lambda fit: mv.report(fit, titel="x"), 'Did you mean "title"'),
        (lambda fit: mv.report(3).to_html(), "not int"),
        (lambda fit: mv.report(fit).save("r.pdf"), "print the HTML"),
        (lambda fit: mv.show(fit, "coefficients", most="all"), "most must be a whole number"),
        (lambda fit: mv.show(fit.coefficients, rows=-1), "rows must be a whole number from 1"),
        (lambda fit: mv.show(fit), "coefficients"),
    ],
)
def test_misuse(fit, call, message):
    with pytest.raises(mv.MvreportError, match=message):
        call(fit)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::ResourceWarning")  # Jupyter's own
def test_in_a_notebook(folder):
    sources = [
        "import mvreport as mv; fit = mv.lm('price ~ house_size', 'saratoga.csv'); fit",
        "mv.report(fit, mv.describe('iris.csv'))",
        "mv.show(fit, 'coefficients')",
        "mv.show(mv.pca('iris.csv'), 'scree')",
        "mv.show(mv.pca('iris.csv'), 'scree').to_figure()",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(each) for each in sources])
    nbclient.NotebookClient(notebook, timeout=300).execute()
    *rich, figure = [output for cell in notebook.cells for output in cell.outputs]
    assert len(rich) == 4
    for output in rich:
        html = output.data["text/html"]
        assert {"table", "img"} & set(Page(html).tags)
        assert not {"html", "body", "script"} & set(Page(html).tags)
        style = re.sub(
            r"(?s)/\*.*?\*/|@media[^{]*\{|\([^()]*\)", "", re.search("(?s)<style>(.*?)</style>", html)[1]
        )
        selectors = [each.strip() for group in re.findall(r"([^{}]+)\{", style) for each in group.split(",")]
        assert all(each.startswith(".mvreport") for each in selectors)
    assert "image/png" in figure.data


def test_the_method_section_says_what_the_reader_did(write, folder):
    write("t.csv", "Export of 3 May\n\nx;y\n$1;2\n$2;NA\n$4;5\n$5;9\n")
    mv.report(mv.lm("y ~ x", "t.csv")).save("r.md")
    method = (folder / "r.md").read_text("utf-8").partition("## Method")[2].partition("\n## ")[0]
    notes = mv.lm("y ~ x", "t.csv").origin.source.notes
    assert len(notes) >= 3
    assert all(note in as_github_shows(method).text for note in notes)
