"""Reading a rendered page as its reader would."""

import base64
from html.parser import HTMLParser
from xml.etree import ElementTree

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.images, self.text, self._hidden = [], [], "", False
        self.feed(html)
        self.close()

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self._hidden = tag == "style"
        if tag == "img":
            self.images.append(dict(attributes))

    def handle_endtag(self, tag):
        self._hidden = False

    def handle_data(self, data):
        if not self._hidden:
            self.text += data.replace("\u00a0", " ")

    def figure_labels(self):
        drawings = (base64.b64decode(image["src"].partition(",")[2]) for image in self.images)
        return [text for drawing in drawings for text in svg_labels(drawing)]


def svg_labels(drawing):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(drawing).findall(".//{*}text")]


def as_github_shows(markdown):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(dollarmath_plugin)
    return Page(parser.render(markdown))
