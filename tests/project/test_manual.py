"""The examples of the README and the manual run, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def fences(page):
    return [token for token in MarkdownIt().parse(page.read_text("utf-8")) if token.type == "fence"]


def is_example(fence):
    return fence.info in ("python", "sh") or "title=" in fence.info


@pytest.mark.parametrize(
    "page", [each for each in PAGES if any(map(is_example, fences(each)))], ids=lambda p: p.name
)
def test_examples_run(page, command, write, folder):
    shutil.copytree(ROOT / "data", folder / "data")
    names = {}
    for fence in filter(is_example, fences(page)):
        if fence.info == "python":
            exec(compile("\n" * (fence.map[0] + 1) + fence.content, page, "exec"), names)
        elif fence.info == "sh":
            for line in fence.content.replace("\\\n", " ").splitlines():
                if line.startswith("mvreport "):
                    run = command(*shlex.split(line, comments=True)[1:])
                    assert (line, run.status, run.err) == (line, 0, "")
        else:
            write(re.search('title="(.+)"', fence.info)[1], fence.content)


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "data/README.md"], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links(page):
    inline = [
        child for token in MarkdownIt().parse(page.read_text("utf-8")) for child in token.children or []
    ]
    for link in filter(None, (each.attrs.get("href") or each.attrs.get("src") for each in inline)):
        if "://" in link:
            continue
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"(?m)^#+ (.+)", target.read_text("utf-8"))
            assert anchor in [re.sub(r"[^\w\- ]", "", each.lower()).replace(" ", "-") for each in headings], (
                link
            )


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_ci_runs_the_readmes_test_command():
    for file in ("README.md", ".ci/run"):
        assert 'pip install -e ".[dev]" && pytest' in (ROOT / file).read_text("utf-8")
