"""GitHub parses the Markdown first, and only then looks for maths and emoji in the text that is left."""

import re

import pandas as pd
import pytest
from markdown_it import MarkdownIt
from pages import Page

import mvreport as mv
from mvreport.reporting.writers.github import for_github


def parsed(markdown):
    return Page(MarkdownIt("commonmark").render(markdown))


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("If $x_i^2$ is ($a$).", "If $x_i^2$ is ($a$)."),
        (r"So $a\,b$ and $a*b*c$", r"So $`a\,b`$ and $`a*b*c`$"),
        (r"The $k$th, non-$x$, $\hat{x}_i$", r"The $`k`$th, non-$`x`$, $`\hat{x}_i`$"),
        ("From $5 to $10", r"From <span>\$</span>5 to <span>\$</span>10"),
        ("Just $5\n\nand \\$6", "Just $5\n\nand \\$6"),
        ("a:b:c at 12:30:45", "a<span>:</span>b:c at 12:30:45"),
        (r"$$\{a\}\,b$$", "$$\n\\lbrace a\\rbrace \\thinspace b\n$$"),
        ("> $$\n> a\n> + b\n> $$", "> $$\n> a + b\n> $$"),
        ("$$\n5\\%\n$$", "```math\n5\\%\n```"),
    ],
)
def test_respelling(typed, written):
    assert for_github(typed) == written


@pytest.mark.parametrize(
    "text", ["`$a\\,b$ :x:`", "```sh\necho $a $b :x:\n```", "![$1 :x: $2](a:b:c.png)", "|:--|:-:|--:|"]
)
def test_code_and_links_are_left_alone(text):
    assert for_github(text) == text


def test_an_equation_reaches_the_typesetter_whole(tmp_path):
    columns = {f"a_long_name_{at}": [(row * at) % 13 + row / 7 for row in range(30)] for at in range(1, 8)}
    fit = mv.lm("a_long_name_1 ~ .", pd.DataFrame(columns))
    text = mv.report(mv.show(fit, "equation")).files(tmp_path / "r.md")[tmp_path / "r.md"].decode()
    (maths,) = re.findall(r"(?s)\$\$.*?\$\$", text)
    assert r"\cr" in maths
    assert maths in parsed(text).text
