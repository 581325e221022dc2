"""Digests that tell whether a file has changed, whichever line endings git checked it out with."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any


def fingerprint(content: bytes) -> str:
    return hashlib.sha256(content.replace(b"\r\n", b"\n")).hexdigest()


def relative_name(path: Path, folder: Path) -> str:
    return Path(os.path.relpath(path, folder)).as_posix()


def input_fingerprints(inputs: Iterable[Path]) -> list[dict[str, str]]:
    """By file name alone: a record holds no path of the machine that made it."""
    files = dict.fromkeys(path.resolve() for path in inputs if path.is_file())
    return [{"name": path.name, "fingerprint": fingerprint(path.read_bytes())} for path in files]


def seal_of(record: Mapping[str, Any]) -> str:
    """A digest of a record's content, which shows a later edit by hand."""
    content = {key: value for key, value in record.items() if key != "seal"}
    return fingerprint(json.dumps(content, sort_keys=True).encode())
