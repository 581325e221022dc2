"""Markdown: how plain text is put into it, and how it is parsed."""

import re
from collections.abc import Sequence
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from mvreport.text import visible

# Entities, not backslashes, for HTML's own characters: they hold inside a raw HTML block too.
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}
_ACTIVE = re.compile(
    r"""
      [\\`*\[\]{}|~$\#"]
    | (?<![^\W_])_ | _(?![^\W_])   # inside a word an underscore does nothing
    | &(?!\s) | <(?!\s) | (?<=\S)> | ^>
    | ^[-+=](?![\w.])              # would start a list or underline a heading
    """,
    re.VERBOSE,
)
FENCED_CODE = r"^[ >]*(?P<fence>`{3,}(?!.*`)|~{3,})[\s\S]*?(?:^[ >]*(?P=fence)[`~]*[ ]*$|\Z)"
CODE_SPAN = r"(?<!`)(?P<ticks>`+)(?!`)(?:.|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
IMAGE_TAG = re.compile(r"""(?P<opening><img\s(?:[^>]*?\s)?src=)(?P<link>"[^"]*"|'[^']*'|[^\s>]+)""")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")


def escape(text: object) -> Markup:
    """Markdown that shows this text literally. `Markup` is Markdown already, and passes as it is."""
    if isinstance(text, Markup):
        return text
    spaced = re.sub(" {2,}", " ", visible(str(text)))
    words = spaced.lstrip(" ")
    escaped = _ACTIVE.sub(lambda found: _ENTITIES.get(found[0], "\\" + found[0]), words)
    return Markup(spaced[: len(spaced) - len(words)] + _LIST_NUMBER.sub(r"\1\\\2", escaped))


def code_span(text: object) -> Markup:
    literal = visible(str(text))
    if "<" in literal or "{" in literal or "|" in literal:  # these stay active in some places, even in a span
        return Markup(f"<code>{escape(literal)}</code>")
    fence = "`" * (1 + max(map(len, re.findall("`+", literal)), default=0))
    gap = " " if "`" in literal else ""
    return Markup(f"{fence}{gap}{literal}{gap}{fence}")


def new_parser() -> MarkdownIt:
    # Without spaces or digits beside the signs, "$5 to $10" stays prose.
    return (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .use(dollarmath_plugin, allow_space=False, allow_digits=False, allow_labels=False)
        .use(footnote_plugin)
    )


parser = cache(new_parser)


def words_of(tokens: Sequence[Token] | None) -> str:
    """The text of inline tokens, without its markup."""
    return "".join(
        " " if token.type.endswith("break") else token.content
        for token in tokens or []
        if token.type != "html_inline"
    )


def plain(markdown: str) -> str:
    return words_of(parser().parseInline(markdown.strip())[0].children)


def all_tokens(markdown: str) -> list[Token]:
    """Every token of the text, with those inside paragraphs."""
    return [each for token in parser().parse(markdown) for each in (token, *(token.children or []))]


def heading_levels(markdown: str) -> list[int]:
    return [int(token.tag[1]) for token in parser().parse(markdown) if token.type == "heading_open"]


def demote_headings(markdown: str, by: int) -> str:
    def demoted(found: re.Match[str]) -> str:
        return "#" * min(6, len(found["signs"]) + by) if found["signs"] else found[0]

    return re.sub(rf"(?m){FENCED_CODE}|^(?P<signs>#+)(?= )", demoted, markdown)
