"""Refusing a table that would not fit in memory, before it is loaded."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mvreport.errors import MvreportError, quoted

NUMBER_BYTES = 16
"""A parser holds each number twice, while it joins the pieces of a column."""
TEXT_BYTES = 72
"""A Python string and the pointers to it."""
ADVICE = "Keep only the rows and columns that you need, or use a machine with more memory."
_NEGLIGIBLE = 2**24
_CGROUPS = Path("/sys/fs/cgroup")


def require_room(name: str, needed: float) -> None:
    if needed > _NEGLIGIBLE and needed > (free := available()):
        raise MvreportError(
            f"{quoted(name)} is too large: reading it needs about {_size(needed)} of memory, "
            f"and {_size(free)} is available. {ADVICE}"
        )


def available() -> float:
    """The bytes that this process can still take: the least that the machine and its limits allow."""
    return max(0, min(_headrooms(), default=float("inf")))


def _headrooms() -> Iterator[float]:
    if sys.platform == "win32":
        return
    import resource

    yield os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if (free := _figure(Path("/proc/meminfo"), "MemAvailable:")) is not None:
        yield free * 1024
    for kind, use in ((resource.RLIMIT_AS, "VmSize:"), (resource.RLIMIT_DATA, "VmData:")):
        if (limit := resource.getrlimit(kind)[0]) != resource.RLIM_INFINITY:
            yield limit - (_figure(Path("/proc/self/status"), use) or 0) * 1024
    yield from _cgroup_headrooms()


def _cgroup_headrooms() -> Iterator[int]:
    """Version 2, then version 1. Usage leaves out cached files, which the kernel gives up on demand."""
    for controller, limit_file, use in (
        ("", "memory.max", "anon"),
        ("memory", "memory.limit_in_bytes", "total_rss"),
    ):
        own = re.search(rf"^\d+:{controller}:/(.*)", _text(Path("/proc/self/cgroup")), re.MULTILINE)
        group = Path(own[1] if own else "")
        for folder in (_CGROUPS / controller / each for each in (group, *group.parents)):
            if (limit := _figure(folder / limit_file)) is not None:
                yield limit - (_figure(folder / "memory.stat", use) or 0)


def _figure(path: Path, label: str = "") -> int | None:
    found = re.search(rf"^{label}\s*(\d+)", _text(path), re.MULTILINE)
    return int(found[1]) if found else None


def _text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace")
    return ""


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:,.0f} MB"
