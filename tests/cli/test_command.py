import inspect
import json
import os
import re
import subprocess
import sys

import pytest
from pages import Page

import mvreport as mv
from mvreport.cli.options import ANALYSES, READING

EXAMPLES = {
    "lm": ["saratoga.csv", "price ~ ."],
    "logit": ["iris.csv", "I(sepal_width > 3) ~ petal_width"],
    "glm": ["saratoga.csv", "price ~ log(house_size)", "--family", "gamma", "--link", "log"],
    "compare": ["saratoga.csv", "price ~ house_size", "price ~ house_size + lot_size"],
    "pca": ["iris.csv", "--group", "species", "--components", "2", "--rotation", "varimax"],
    "pcr": ["saratoga.csv", "price ~ house_size + lot_size", "--components", "1"],
    "pca_classify": ["iris.csv", "--quantile", "0.33"],
    "confusion": ["guesses.csv", "--actual", "truth", "--predicted", "guess"],
    "describe": ["iris.csv", "--by", "species"],
    "correlation": ["iris.csv", "--columns", "sepal_length,sepal_width", "petal_width"],
    "scale": ["saratoga.csv", "--method", "range"],
}
COMPUTER_WORDS = re.compile(r"\b(nan|inf|None|NaN)\b|(?<![\d.,])−?0\.000(?!\d)|\{\{|\x02|\[T\.")


@pytest.fixture(autouse=True)
def guesses(write):
    write("guesses.csv", "truth,guess\n" + "yes,yes\nno,no\nyes,no\nno,no\nyes,yes\nno,yes\nno,no\n" * 5)


def in_a_process(*arguments, **options):
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=False, **options)


def keywords(function):
    return set(inspect.signature(function).parameters) - {"data", "formula", "path"}


@pytest.mark.parametrize("name", sorted(ANALYSES.keys() - {"compare"}))
def test_a_command_has_its_functions_options(name):
    assert set(ANALYSES[name].options) == keywords(getattr(mv, name))


def test_the_reading_options_are_those_of_read():
    assert set(READING) == keywords(mv.read)


@pytest.mark.parametrize("name", ANALYSES)
def test_every_analysis_in_every_format(command, folder, name):
    printed = command(name, *EXAMPLES[name])
    assert (printed.status, printed.err) == (0, "")
    outputs = [f"--output=r.{extension}" for extension in ("html", "md", "json", "docx")]
    assert command(name, *EXAMPLES[name], *outputs).status == 0
    page = Page((folder / "r.html").read_text("utf-8"))
    assert EXAMPLES[name][0] in page.text
    assert not COMPUTER_WORDS.search(page.text + printed.out)
    assert "exhibit of the full report" not in page.text
    assert len(json.loads((folder / "r.json").read_bytes(), parse_constant=pytest.fail)["results"]) == 1


@pytest.mark.parametrize("name", ANALYSES)
def test_new_writes_a_working_writeup(command, name):
    assert command("new", name, *EXAMPLES[name], "-o", "reports/w.md").status == 0
    assert command("build", "reports").status == 0
    assert command("check", "reports").status == 0
    assert "exists already" in command("new", name, *EXAMPLES[name], "-o", "reports/w.md").err


@pytest.mark.parametrize("name", ["logit", "pca"])
def test_the_same_bytes_from_another_process(folder, name):
    for run in "12":
        outputs = [f"--output={run}/r.{extension}" for extension in ("html", "md", "json", "docx")]
        setting = {**os.environ, "PYTHONHASHSEED": run, "OPENBLAS_NUM_THREADS": run}
        assert in_a_process("-m", "mvreport", name, *EXAMPLES[name], *outputs, env=setting).stderr == b""
    first, second = ([path.read_bytes() for path in sorted(folder.glob(f"{run}/**/*.*"))] for run in "12")
    assert len(first) > 4
    assert first == second


@pytest.mark.parametrize("arguments", [["--help"], ["--version"], ["logit"], ["pca", "--help"]])
def test_usage_imports_nothing_heavy(arguments):
    imported = in_a_process("-X", "importtime", "-m", "mvreport", *arguments).stderr.decode()
    assert "mvreport.cli" in imported
    assert not re.search(r"pandas|numpy|jinja2", imported)


def test_standard_input(folder):
    done = in_a_process("-m", "mvreport", "describe", "-", input=(folder / "iris.csv").read_bytes())
    assert "150 rows" in done.stdout.decode()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["logt"], 'Did you mean "logit"'),
        (["lm", "iris.csv", "y", "~", "x"], "in quotes"),
        (["lm", "iris.csv", "y ~ x", "--levl", "1"], 'Did you mean "--level"'),
        (["lm", "irs.csv", "y ~ x"], "iris.csv"),
        (["lm", "saratoga.csv", "price ~ house_sise"], 'Did you mean "house_size"'),
        (["lm", "saratoga.csv", "price ~ house_size", "--level", "95"], "between 0 and 1"),
        (["pca", "iris.csv", "-o", "r.txt"], "must end in"),
        (["pca", "iris.csv", "-o", "iris.csv/r.html"], "Cannot write"),
        (["build", "nowhere"], "no write-up or folder"),
        (["build", "iris.csv"], "not a write-up"),
    ],
)
def test_bad_input_is_a_message_and_status_2(command, arguments, message):
    run = command(*arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err
    assert "Traceback" not in run.err


def test_debug_shows_the_traceback(command):
    with pytest.raises(mv.MvreportError):
        command("lm", "saratoga.csv", "price ~ house_sise", "--debug")


def test_the_scaled_table_is_saved_with_its_other_columns(command):
    assert command("scale", "iris.csv", "--table", "s.csv").status == 0
    saved, iris = mv.read("s.csv"), mv.read("iris.csv")
    assert list(saved["species"]) == list(iris["species"])
    assert saved["sepal_length"].std() == pytest.approx(1)


def test_scores_are_saved_for_every_row(command):
    assert command("pca", "iris.csv", "--components", "2", "--scores", "s.csv").status == 0
    saved = mv.read("s.csv")
    assert saved[["PC1", "PC2"]].to_numpy() == pytest.approx(
        mv.pca("iris.csv", components=2).scores.to_numpy()
    )
