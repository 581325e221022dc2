"""A document as one self-contained HTML page, or as a fragment for a notebook."""

import base64
import html
import mimetypes
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from markdown_it.token import Token
from markupsafe import Markup

from mvreport.reporting.document import SLOT, Block, Callout, Document
from mvreport.reporting.markup import IMAGE_TAG, new_parser, plain, words_of
from mvreport.reporting.theme import Theme
from mvreport.reporting.writers.grid import Grid
from mvreport.reporting.writers.maths import equation_lines, mathml

_SLOT_PARAGRAPH = re.compile(f"(?:<p>)?{SLOT.pattern}(?:</p>)?")
# By these roles screen readers know footnotes, and pandoc makes Word's own of them.
_NOTES_OPENING = '<section class="footnotes" role="doc-endnotes"><ol>'


@dataclass(frozen=True)
class Heading:
    level: int
    anchor: str
    text: str


def data_url(content: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


class HtmlWriter:
    """Renders through the templates in `folder`: `html` for browsers, `word` for pandoc."""

    def __init__(self, theme: Theme, folder: str = "html", **helpers: Any) -> None:
        maths = helpers.get("maths", mathml)
        self._theme, self._folder = theme, folder
        self._parser = new_parser()
        # A rule must give a plain string: added to Markup, the HTML around it would be escaped.
        self._parser.add_render_rule(
            "math_inline", lambda _, tokens, at, *rest: str(maths(tokens[at].content, False))
        )
        self._parser.add_render_rule(
            "math_block",
            lambda _, tokens, at, *rest: f'<div class="maths">{maths(tokens[at].content, True)}</div>\n',
        )
        self._parser.add_render_rule("footnote_ref", lambda _, tokens, at, *rest: _note_link(tokens[at]))
        self._parser.add_render_rule("footnote_block_open", lambda *_: _NOTES_OPENING)
        self._parser.add_render_rule("footnote_anchor", lambda *_: "")
        self._helpers = {
            "inline": lambda text: Markup(self._parser.renderInline(str(text))),
            "prose": lambda text: Markup(self._parser.render(str(text))),
            "plain": plain,
            "maths": maths,
            "equation_lines": equation_lines,
            "grid": Grid,
            "data_url": data_url,
            **helpers,
        }
        self._macros = theme.macros(f"{folder}/exhibits.html", **self._helpers)

    def block(self, block: Block) -> str:
        return str(getattr(self._macros, "callout" if isinstance(block, Callout) else block.kind)(block))

    def page(self, document: Document, template: str = "page.html") -> str:
        state: dict[str, Any] = {}
        tokens = self._parser.parse(document.body, state)
        headings = _anchor_headings(tokens)
        body = self._parser.renderer.render(tokens, self._parser.options, state)
        body = IMAGE_TAG.sub(lambda found: _embedded(found, document), body)
        body = body.replace("<table>", '<div class="scroll"><table>').replace("</table>", "</table></div>")
        body = _SLOT_PARAGRAPH.sub(lambda found: self.block(document.blocks[int(found[1])]), body)
        top = min((heading.level for heading in headings), default=2)
        contents = [heading for heading in headings if heading.level <= top + 1]
        return self.wrapped(body, template, document=document, contents=contents, top_level=top)

    def wrapped(self, body: str, template: str, **context: Any) -> str:
        stylesheet = Markup(self._theme.text("html/style.css"))
        page = self._theme.html.get_template(f"{self._folder}/{template}")
        return page.render(body=Markup(body), stylesheet=stylesheet, **self._helpers, **context) + "\n"


def _note_link(token: Token) -> str:
    number = token.meta["id"] + 1
    return f'<a href="#fn{number}" role="doc-noteref"><sup>{number}</sup></a>'


def _anchor_headings(tokens: Sequence[Token]) -> list[Heading]:
    """Give each heading the anchor that GitHub would, so that links work in both formats."""
    headings = []
    seen: Counter[str] = Counter()
    for opening, content in pairwise(tokens):
        if opening.type == "heading_open":
            text = words_of(content.children)
            slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") or "section"
            anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            opening.attrSet("id", anchor)
            headings.append(Heading(int(opening.tag[1]), anchor, text))
    return headings


def _embedded(image: re.Match[str], document: Document) -> str:
    path = document.images.get(html.unescape(image["link"].strip("\"'")))
    if path is None:
        return image[0]
    return f'{image["opening"]}"{data_url(path.read_bytes(), mimetypes.guess_type(path)[0] or "")}"'
