"""A document as Markdown that renders on GitHub, with its figures in a folder beside it."""

import re
from pathlib import Path
from urllib.parse import quote, unquote

from markupsafe import Markup

from mvreport.reporting.document import Block, Callout, Document, Placed
from mvreport.reporting.figures import Picture
from mvreport.reporting.markup import FENCED_CODE, plain
from mvreport.reporting.theme import Theme
from mvreport.reporting.writers.github import for_github
from mvreport.reporting.writers.grid import Grid
from mvreport.reporting.writers.maths import equation_lines


def _folder(path: Path) -> Path:
    return path.with_name(f"{path.stem}_figures")


def _figure_file(path: Path, placed: Placed) -> Path:
    return _folder(path) / f"figure-{placed.number}-{placed.name.replace('_', '-')}.svg"


def _link(file: Path) -> str:
    return quote(f"{file.parent.name}/{file.name}")


def _image_files(document: Document, path: Path) -> dict[str, Path]:
    numbered = enumerate(document.images.items(), 1)
    return {link: _folder(path) / f"image-{at}{image.suffix}" for at, (link, image) in numbered}


def markdown_block(block: Block, theme: Theme, path: Path = Path("report.md")) -> str:
    macros = theme.macros(
        "markdown/exhibits.md",
        grid=Grid,
        plain=plain,
        equation_lines=equation_lines,
        link=lambda placed: Markup(_link(_figure_file(path, placed))),
    )
    return str(getattr(macros, "callout" if isinstance(block, Callout) else block.kind)(block)).strip()


def markdown_text(document: Document, theme: Theme, path: Path) -> str:
    pieces = [
        each if isinstance(each, str) else markdown_block(each, theme, path) for each in document.pieces()
    ]
    body = "\n\n".join(pieces)
    for link, file in _image_files(document, path).items():
        for spelling in {link, unquote(link), f"<{unquote(link)}>"}:
            body = re.sub(
                rf"""(\]\(|\]: |src=["']?){re.escape(spelling)}(?=[\s)"'>])""",
                rf"\g<1>{_link(file)}",
                body + "\n",
            )
    page = theme.prose.get_template("markdown/page.md").render(document=document, body=Markup(body))
    # Fenced code is matched only so that its blank lines are kept.
    tidy = re.sub(rf"(?m)({FENCED_CODE})|\n\s*\n", lambda found: found[1] or "\n\n", page)
    return for_github(tidy).strip() + "\n"


def markdown_files(document: Document, theme: Theme, path: Path) -> dict[Path, bytes]:
    figures = {
        _figure_file(path, placed): placed.exhibit.svg
        for placed in document.placed()
        if isinstance(placed.exhibit, Picture)
    }
    images = {file: document.images[link].read_bytes() for link, file in _image_files(document, path).items()}
    return {**figures, **images, path: markdown_text(document, theme, path).encode()}


def linked_figures(path: Path) -> list[Path]:
    """The files that the report now at this path brought with it, and no others in their folder."""
    if path.suffix != ".md" or not path.is_file():
        return []
    own = re.escape(quote(_folder(path).name)) + r"/(figure-\d+-[a-z0-9-]+\.svg|image-\d+\.\w+)(?=[\s)\"'>])"
    return [_folder(path) / name for name in re.findall(own, path.read_text("utf-8", "replace"))]
