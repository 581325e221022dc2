"""A file's bytes: found, unpacked, and turned into UTF-8."""

import hashlib
import io
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from charset_normalizer import from_bytes

from mvreport.errors import MvreportError, quoted, unknown
from mvreport.reading.memory import NUMBER_BYTES, require_room

_BLOCK = 2**18  # Stays in the processor's cache through several passes.
_PACKERS = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\xfd7zXZ": "lzma"}
_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32", "cp1252": "Windows-1252"}


@dataclass(frozen=True)
class Content:
    name: str
    held: Path | bytes
    """A plain file stays on disk, where pandas can parse it on several cores."""

    @property
    def size(self) -> int:
        return self.held.stat().st_size if isinstance(self.held, Path) else len(self.held)

    def open(self, skip: int = 0) -> io.BufferedReader | io.BytesIO:
        stream = self.held.open("rb") if isinstance(self.held, Path) else io.BytesIO(self.held)
        for _ in range(skip):
            stream.readline()
        return stream

    def start(self, size: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def blocks(self, skip: int = 0) -> Iterator[bytes]:
        """Pieces that end with a line, so that no field or character is cut."""
        with self.open(skip) as stream:
            while block := stream.read(_BLOCK):
                yield block + stream.readline()

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open(), encoding="utf-8-sig", newline="") as text:
            yield from text

    def sha256(self) -> str:
        with self.open() as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest()


def find(path: str | os.PathLike[str]) -> Content:
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise MvreportError('"-" stands for standard input, but nothing is piped in.')
        return _gathered("standard input", sys.stdin.buffer)
    if "://" in str(path):
        raise MvreportError(f"{quoted(path)} is an address. Download the file and give its path.")
    file = Path(os.path.expanduser(path))  # noqa: PTH111  # Path's own raises on Excel's "~$" files.
    if file.is_dir():
        raise MvreportError(f"{quoted(path)} is a folder. Name a data file.")
    if not file.exists():
        if not file.parent.is_dir():
            raise MvreportError(
                f"There is no file {quoted(file.name)}: no folder {quoted(file.parent)} exists."
            )
        raise unknown(
            "file", file.name, sorted(each.name for each in file.parent.iterdir() if each.is_file())
        )
    if file.is_file():
        return Content(file.name, file)
    with file.open("rb") as pipe:
        return _gathered(file.name, pipe)


def unpack(content: Content) -> Content:
    start = content.start(8)
    packer = next((module for magic, module in _PACKERS.items() if start.startswith(magic)), None)
    if packer is None:
        return content
    with content.open() as packed, import_module(packer).open(packed) as stream:
        # Judging the whole by its start refuses a huge expansion without unpacking it.
        sample = stream.read(2**22)
        cells = sum(map(sample.count, b",;\t|\n"))
        require_room(content.name, (len(sample) + NUMBER_BYTES * cells) * content.size / packed.tell())
        stream.seek(0)
        return _gathered(content.name, stream)


def _gathered(name: str, stream: BinaryIO) -> Content:
    gathered = io.BytesIO()
    while block := stream.read(2**24):
        gathered.write(block)
        require_room(name, gathered.tell())  # Its table takes about as much again.
    return Content(name, gathered.getvalue())


def as_utf8(content: Content, encoding: str | None, notes: list[str]) -> Content:
    encoding = encoding or _encoding(content)
    if encoding.replace("-", "_") in ("utf_8", "utf_8_sig"):
        return content
    require_room(content.name, 4 * content.size)
    try:
        text = content.start().decode(encoding)
    except UnicodeError:
        raise undecodable(content) from None
    notes.append(f"The text was decoded as {_ENCODINGS.get(encoding, encoding)}.")
    return Content(content.name, text.encode())


def _encoding(content: Content) -> str:
    # Plain ASCII tells nothing, and the first accent may be a million lines down. The padding completes
    # the last line end of a wide encoding.
    sample = next((block for block in content.blocks() if not block.isascii()), b"")
    sample += bytes(-len(sample) % 4)
    # Scoring how natural the text looks goes wrong on short tables, so the last three settings turn it off.
    match = from_bytes(
        sample, cp_isolation=list(_ENCODINGS), preemptive_behaviour=False, steps=1, chunk_size=1, threshold=99
    ).best()
    if match is None:
        raise undecodable(content)
    return match.encoding


def undecodable(content: Content) -> MvreportError:
    return MvreportError(
        f"{quoted(content.name)} is a binary file, or text in another encoding. Save it as UTF-8 CSV, "
        'or set the option encoding to a name such as "cp1251", "shift_jis" or "utf-16-le".'
    )
