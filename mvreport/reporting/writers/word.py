"""A document as a Word file, through pandoc."""

import io
import os
import re
import subprocess
import tempfile
import zipfile
from pathlib import Path
from xml.dom import minidom

from markupsafe import Markup

from mvreport.errors import MvreportError, quoted
from mvreport.reporting.document import Document
from mvreport.reporting.theme import Theme
from mvreport.reporting.writers.html import HtmlWriter


def word_bytes(document: Document, theme: Theme, reference_doc: Path | None) -> bytes:
    if reference_doc and not zipfile.is_zipfile(reference_doc):
        raise MvreportError(
            f"The reference document {quoted(reference_doc)} is missing or is not a Word file."
        )
    reference = _styled(reference_doc, theme)
    page = HtmlWriter(theme, "word", maths=_tex, without_lists=_without_lists).page(document)
    with tempfile.TemporaryDirectory() as folder:
        styles = Path(folder, "reference.docx")
        styles.write_bytes(reference)
        options = ["--from=html", "--to=docx", "--shift-heading-level-by=-1", f"--reference-doc={styles}"]
        return _pandoc(*options, "--output=-", given=page.encode())


def _tex(latex: str, block: bool = False) -> Markup:
    """The form in which pandoc reads LaTeX from HTML, to make a native equation of it."""
    mode = "; mode=display" if block else ""
    return Markup(f'<script type="math/tex{mode}">{str(latex).replace("<", "< ")}</script>')


def _without_lists(markdown: str) -> str:
    """List items as paragraphs that keep their marks, since Word would indent a callout's frame with them."""

    def paragraph(item: re.Match[str]) -> str:
        mark = rf"{item['number']}\." if item["number"] else "•"
        return f"\n{'&emsp;' * bool(item['indent'])}{mark}&ensp;"

    return re.sub(r"(?m)^(?P<indent> *)(?:[-+*]|(?P<number>\d+)[.)]) +", paragraph, str(markdown))


def _pandoc(*arguments: str, given: bytes = b"") -> bytes:
    try:
        import pypandoc

        program = pypandoc.get_pandoc_path()
    except (ImportError, OSError) as error:
        advice = 'In mvreport\'s folder, run: pip install ".[word]"'
        raise MvreportError(f"Word output needs pandoc, which the word extra brings. {advice}") from error
    dated = {**os.environ, "SOURCE_DATE_EPOCH": "315532800"}  # a fixed date keeps the bytes the same
    done = subprocess.run([program, *arguments], input=given, capture_output=True, env=dated, check=False)
    if done.returncode:
        raise MvreportError(f"pandoc failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout


def _styled(reference_doc: Path | None, theme: Theme) -> bytes:
    """pandoc's reference document with our styles, or the user's with those of ours that it lacks."""
    base = (
        reference_doc.read_bytes() if reference_doc else _pandoc("--print-default-data-file=reference.docx")
    )
    ours = minidom.parseString(theme.text("word/styles.xml")).getElementsByTagName("w:style")
    merged = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(base)) as source, zipfile.ZipFile(merged, "w") as target:
        if "word/styles.xml" not in source.namelist():
            raise MvreportError(f"The reference document {quoted(reference_doc)} is not a Word file.")
        styles = minidom.parseString(source.read("word/styles.xml"))
        root = styles.getElementsByTagName("w:styles")[0]
        present = {_style_name(style): style for style in root.getElementsByTagName("w:style")}
        for style in ours:
            existing = present.get(_style_name(style))
            if existing is None:
                root.appendChild(styles.importNode(style, True))
            elif reference_doc is None:
                root.replaceChild(styles.importNode(style, True), existing)
        for entry in source.infolist():
            target.writestr(
                entry, styles.toxml("utf-8") if entry.filename == "word/styles.xml" else source.read(entry)
            )
    return merged.getvalue()


def _style_name(style: minidom.Element) -> str:
    return "".join(name.getAttribute("w:val") for name in style.getElementsByTagName("w:name")).casefold()
