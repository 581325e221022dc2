"""Respelling Markdown so that GitHub shows what the HTML shows.

GitHub looks for maths and emoji only after it has parsed the Markdown. By then maths has lost the backslash
of `\\,` and may have gained emphasis, and an escaped dollar sign or colon is a bare one again.
"""

import re

from mvreport.reporting.markup import CODE_SPAN, FENCED_CODE

_PIECE = re.compile(
    rf"""
      {FENCED_CODE} | {CODE_SPAN}
    | !\[(?:\\.|[^\\\]\n])*(?=\]) | \]\([^)\n]*\) | </?[a-zA-Z][^>\n]*> | \bhttps?://[^\s\\$]+
    | ^(?P<indent>[ >]*)\$\$(?P<display>[\s\S]+?)\$\$[ ]*$
    | (?<!\d)\$(?P<inline>(?![\s$])(?:\\.|[^\\$\n]|\n(?!\n))+)(?<!\s)\$(?!\d)
    | (?P<dollar>\\?\$)
    | (?P<emoji>:(?=(?:[-+]1|100|1234|\d*[a-z](?:[\w+-]|\\_)*):))
    | \\.
    """,
    re.VERBOSE | re.MULTILINE,
)
_IN_LETTERS = {
    r"\,": r"\thinspace ",
    r"\;": r"\mkern5mu ",
    r"\!": r"\negthinspace ",
    r"\{": r"\lbrace ",
    r"\}": r"\rbrace ",
    r"\|": r"\Vert ",
    r"\\": r"\cr ",
    r"{\_}": r"\underline{\enspace}",
}
# Markdown would act on these. So it would on an underscore that can open emphasis.
_FRAGILE = re.compile(r"\\[!-/:-@\[-`{-~]|[*`<]|\]\(|(?<![^\W_])_(?!\s)|^[-+=#>]\s")


def for_github(markdown: str) -> str:
    return _PIECE.sub(_respelt, markdown)


def _respelt(found: re.Match[str]) -> str:
    if found["display"]:
        return _display(found["display"], found["indent"])
    if found["inline"]:
        before = found.string[found.start() - 1 : found.start()]
        after = found.string[found.end() : found.end() + 1]
        stands_apart = before in " \n(" and not after.isalnum()
        return found[0] if stands_apart and not _FRAGILE.search(found["inline"]) else f"$`{found['inline']}`$"
    if found["dollar"]:
        start = found.string.rfind("\n\n", 0, found.start()) + 1
        end = found.string.find("\n\n", found.end())
        paragraph = found.string[start : end if end > 0 else None]
        return r"<span>\$</span>" if paragraph.count("$") > 1 else found[0]
    return "<span>:</span>" if found["emoji"] else found[0]


def _display(latex: str, indent: str) -> str:
    """Between double dollar signs, which every viewer knows, wherever GitHub would leave the maths whole."""
    lines = [line.removeprefix(indent) for line in latex.strip(" >\n").splitlines()]
    one_line = " ".join(map(str.strip, lines))
    respelt = re.sub(r"\{\\_\}|\\\\(?!\[)|\\.", lambda found: _IN_LETTERS.get(found[0], found[0]), one_line)
    respelt = re.sub(r"(?<=[})])_", "_ ", respelt)
    fragile = _FRAGILE.search(respelt) or re.search(r"%|\\text\w*\{[^}]*[\\_]", respelt)
    block = ["```math", *lines, "```"] if fragile else ["$$", respelt, "$$"]
    return "\n".join(indent + line for line in block)
