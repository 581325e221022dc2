"""The files that a document becomes, chosen by the extension of a path."""

from pathlib import Path

from mvreport.errors import MvreportError, quoted
from mvreport.reporting.document import Document
from mvreport.reporting.files import PathLike
from mvreport.reporting.mistakes import located
from mvreport.reporting.theme import Theme
from mvreport.reporting.writers.html import HtmlWriter
from mvreport.reporting.writers.markdown import markdown_files
from mvreport.reporting.writers.record import json_bytes, record_of
from mvreport.reporting.writers.word import word_bytes

EXTENSIONS = (".html", ".md", ".json", ".docx")


def require_format(path: Path) -> None:
    if path.suffix.lower() not in EXTENSIONS:
        advice = " For a PDF, print the HTML from a browser." if path.suffix == ".pdf" else ""
        raise MvreportError(f"{quoted(path.name)} must end in one of {', '.join(EXTENSIONS)}.{advice}")


def files_for(
    document: Document, theme: Theme, path: Path, reference_doc: PathLike | None = None
) -> dict[Path, bytes]:
    require_format(path)
    with located():
        match path.suffix.lower():
            case ".md":
                return markdown_files(document, theme, path)
            case ".json":
                return {path: json_bytes(record_of(document))}
            case ".docx":
                return {path: word_bytes(document, theme, Path(reference_doc) if reference_doc else None)}
            case _:
                return {path: HtmlWriter(theme).page(document).encode()}
