import json
import shutil

import numpy as np
import pytest

import mvreport as mv
from mvreport.reporting.writers.record import stored
from mvreport.reporting.writeups.differences import changes, first_text_change
from mvreport.reporting.writeups.fingerprints import seal_of

WRITEUP = """
---
title: Houses
data: saratoga.csv
---
{% set fit = lm("price ~ house_size", data) %}
{% set typical = data.price.median() %}
Size matters: {{ fit | estimate("house_size") }}.

{{ show(fit, "coefficients") }}
{{ show(pca(data), "scree") }}
"""


@pytest.fixture
def houses(write):
    path = write("w.md", WRITEUP)
    assert mv.build(path).ok
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def replace(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def test_build_writes_three_files_and_the_figures(houses, folder):
    names = {path.relative_to(folder / "built").as_posix() for path in contents(folder / "built")}
    assert names == {"w.html", "w.md", "w.json", "w_figures/figure-1-scree.svg"}


def test_the_json_is_strict_and_at_full_precision(houses, folder):
    record = json.loads((folder / "built/w.json").read_bytes(), parse_constant=pytest.fail)
    table = record["results"]["fit"]["coefficients"]
    data = mv.read("saratoga.csv")
    slope = data["house_size"].cov(data["price"]) / data["house_size"].var()
    stored = table["data"][table["index"].index("house_size")][table["columns"].index("estimate")]
    assert stored == pytest.approx(slope, rel=1e-13)
    assert record["format_version"] == 1
    assert record["values"] == {"typical": data["price"].median()}
    assert record["provenance"]["data"][0]["name"] == "saratoga.csv"


def test_check_passes_and_writes_nothing(houses, command, folder):
    before = contents(folder)
    run = command("check", "w.md")
    assert (run.status, run.out) == (0, "w.md is up to date\n")
    assert contents(folder) == before


def test_check_says_which_numbers_moved(houses, command, folder):
    data = mv.read("saratoga.csv")
    before = data["house_size"].cov(data["price"]) / data["house_size"].var()
    data.loc[0, "price"] = 9000
    data.to_csv("saratoga.csv", index=False)
    after = data["house_size"].cov(data["price"]) / data["house_size"].var()
    run = command("check", ".")
    assert run.status == 1
    assert "saratoga.csv has changed" in run.err
    assert f"fit: house_size estimate {before:#.3g} → {after:#.3g}" in run.err


def test_check_notices_changed_prose(houses, command):
    replace(houses, "Size matters", "Size counts")
    run = command("check", "w.md")
    assert run.status == 1
    assert "Size counts" in run.err


@pytest.mark.parametrize("name", ["w.html", "w.md", "w.json", "w_figures/figure-1-scree.svg"])
def test_check_notices_an_edited_or_missing_output(houses, command, folder, name):
    replace(folder / "built" / name, "3", "4")
    edited = command("check", "w.md")
    (folder / "built" / name).unlink()
    missing = command("check", "w.md")
    assert (edited.status, missing.status) == (1, 1)
    assert f"built/{name} was edited" in edited.err
    assert f"built/{name} is missing" in missing.err


def test_check_passes_on_another_machine(houses, folder, tmp_path_factory):
    """Other library versions, noise in the last digits, another path and git's Windows line endings."""
    path = folder / "built/w.json"
    record = json.loads(path.read_bytes())
    record["provenance"]["versions"]["numpy"] = "1.0"
    record["results"]["fit"]["coefficients"]["data"][0][0] *= 1 + 1e-10
    path.write_text(json.dumps({**record, "seal": seal_of(record)}))
    clone = shutil.copytree(folder, tmp_path_factory.mktemp("other") / "clone")
    for file, content in contents(clone).items():
        file.write_bytes(content.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    assert mv.check(clone).problems == []


def test_a_record_from_a_newer_version_is_refused(houses, command, folder):
    replace(folder / "built/w.json", '"format_version": 1', '"format_version": 99')
    assert "newer mvreport" in command("check", "w.md").err


def test_only_noise_is_forgiven():
    assert not list(changes({"a": 1.0, "b": [5.0, 1e-15]}, {"a": 1 + 1e-9, "b": [5.0, -3e-16]}))
    assert [change.text for change in changes({"a": -0.173}, {"a": -0.151})] == ["−0.173 → −0.151"]
    assert first_text_change("It is 0.124.", "It is 0.125.") is None
    assert first_text_change("It is 0.124.", "It is 0.127.")
    assert first_text_change("It has 47 rows.", "It has 46 rows.")


def test_added_and_removed_text_is_called_so():
    assert first_text_change("One.", "One.\n\nTwo.") == '"Two.", which is new.'
    assert first_text_change("One.\n\nTwo.", "One.") == '"Two.", which is gone.'


def test_one_failure_does_not_stop_the_others(command, write, folder):
    write("a.md", "{{ nothing }}")
    write("b.md", "{{ expect(false, 'no') }}")
    write("c.md", "Fine.")
    write("README.md", "{{ not a write-up")
    assert command("build", ".").status == 2
    assert sorted(path.name for path in folder.glob("built/*.html")) == ["b.html", "c.html"]
    assert command("build", "b.md", "c.md").status == 1
    with pytest.raises(mv.MvreportError, match=r"a\.md:1"):
        mv.build(".")


def test_a_source_or_data_file_is_never_overwritten(command, write, folder):
    write("plain.md", "No front matter.")
    write("w.md", WRITEUP)
    shutil.copy("iris.csv", "table.json")
    before = contents(folder)
    for arguments in (
        ["build", "plain.md", "-o", "."],
        ["build", "w.md", "-o", "w.md"],
        ["describe", "iris.csv", "-o", "w.md"],
        ["pca", "iris.csv", "--scores", "iris.csv"],
    ):
        run = command(*arguments)
        assert run.status == 2
        assert "will not be overwritten" in run.err
    assert contents(folder) == before


def test_two_writeups_cannot_share_an_output(command, write):
    write("a/w.md", "A")
    write("b/w.md", "B")
    assert "would be written to the same place" in command("build", "a", "b", "-o", "out").err


def test_a_rebuild_removes_only_its_own_outdated_figures(houses, write, folder):
    mine = write("built/w_figures/figure-9-mine.svg", "<svg/>")
    replace(houses, '{{ show(pca(data), "scree") }}', "")
    mv.build(houses)
    assert list(mine.parent.iterdir()) == [mine]


def test_strict_fails_on_a_failed_model_check(command, write):
    write("bent.csv", "x,y\n" + "".join(f"{x},{x * x + x % 3}\n" for x in range(60)))
    write("w.md", "---\ndata: bent.csv\n---\n{% set fit = lm('y ~ x', data) %}")
    assert command("build", "w.md").status == 0
    run = command("build", "w.md", "--strict")
    assert run.status == 1
    assert "fit fails the model check" in run.err
    assert command("lm", "bent.csv", "y ~ x", "--strict").status == 1


def test_github_gets_annotations_and_a_summary(command, write, folder, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(folder / "summary.txt"))
    write("w.md", WRITEUP + "{{ expect(false, '100% sure') }}")
    run = command("build", "w.md")
    assert (
        "::error file=w.md,line=11,title=mvreport::The data do not support the claim: 100%25 sure" in run.out
    )
    summary = (folder / "summary.txt").read_text("utf-8")
    assert "❌ Houses" in summary
    assert "is associated with" in summary


@pytest.mark.parametrize("options", [{}, {"components": 2, "rotation": "promax", "scale": False}])
def test_rounding_errors_do_not_grow_into_changes(root, options):
    """Resamples of ten rows are often singular, which is where another processor's rounding would show."""
    ratings = mv.read(root / "data/car_ratings_simulated.csv").set_index("Manufacturer").astype(float)
    jittered = ratings * (1 + 1e-15 * np.random.default_rng(1).normal(size=ratings.shape))
    assert list(changes(*(stored(mv.pca(table, **options)) for table in (ratings, jittered)))) == []
