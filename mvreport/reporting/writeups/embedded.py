"""The images and maths in a write-up's text, checked while a fault can still be given its line."""

import html
import mimetypes
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it.token import Token

from mvreport.errors import MvreportError, quoted
from mvreport.reporting.document import Place
from mvreport.reporting.markup import IMAGE_TAG
from mvreport.reporting.mistakes import MistakeError
from mvreport.reporting.writers.maths import mathml

Locate = Callable[[str], Place]


def image_files(tokens: Sequence[Token], folder: Path) -> dict[str, Path]:
    """The file behind each image link, in Markdown or in HTML."""
    links = []
    for token in tokens:
        if token.type == "image":
            links.append(str(token.attrs["src"]))
        elif token.type.startswith("html"):
            links += [html.unescape(tag["link"].strip("\"'")) for tag in IMAGE_TAG.finditer(token.content)]
    return {link: folder / unquote(link) for link in links if not link.startswith("data:")}


def require_images(images: dict[str, Path], locate: Locate) -> None:
    for link, image in images.items():
        if urlsplit(link).netloc or not image.is_file():
            problem = f"The image {quoted(link)} is not a file here. A report embeds its images."
        elif not (mimetypes.guess_type(image)[0] or "").startswith("image/"):
            problem = f"{quoted(link)} is not an image that a page can show, such as a PNG, JPEG or SVG."
        else:
            continue
        raise MistakeError(locate(unquote(link)), problem)


def require_maths(tokens: Sequence[Token], locate: Locate) -> None:
    for token in tokens:
        if token.type.startswith("math"):
            try:
                mathml(token.content, token.type == "math_block")
            except MvreportError as error:
                raise MistakeError(locate(token.content.strip()), str(error)) from error
