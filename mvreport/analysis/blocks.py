"""Work on a long table a block of rows at a time, so that it stays in the processor's cache."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

BLOCK_CELLS = 100_000
FEWEST_ROWS = 512

_lock, _holders, _limit = threading.Lock(), set[object](), ExitStack()


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    size = max(FEWEST_ROWS, BLOCK_CELLS // max(columns, 1))
    with one_blas_thread():
        yield from (slice(start, min(start + size, rows)) for start in range(0, rows, size))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS's threads meet after every small product, which on a busy machine makes a fit 50 times slower."""
    holder = object()
    with _lock:
        if not _holders:
            _limit.enter_context(_libraries("scipy.linalg" in sys.modules).limit(limits=1, user_api="blas"))
        _holders.add(holder)
    try:
        yield
    finally:
        with _lock:
            _holders.remove(holder)
            if not _holders:
                _limit.close()


@cache
def _libraries(with_scipy: bool) -> Any:
    """Found anew once SciPy has loaded its own copy of BLAS."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
