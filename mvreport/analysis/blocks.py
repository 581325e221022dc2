"""Work on a long table a block of rows at a time, so that it stays in the processor's cache."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from functools import cache, reduce
from typing import Any

BLOCK_CELLS = 400_000
FEWEST_ROWS = 512
MOST_STRETCHES, FEWEST_IN_A_STRETCH = 8, 2

Sums = tuple[Any, ...]

_lock, _holders, _limit = threading.Lock(), set[object](), ExitStack()


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    size = max(FEWEST_ROWS, BLOCK_CELLS // max(columns, 1))
    with one_blas_thread():
        yield from (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def block_sums(work: Callable[[slice], Sums], rows: int, columns: int) -> Sums:
    """The totals of what `work` gives for each block, on every core.

    Stretches of blocks are added in an order that depends on the table alone, so the digits do too.
    """
    with one_blas_thread():
        blocks = list(row_blocks(max(rows, 1), columns))
        size = max(FEWEST_IN_A_STRETCH, -(-len(blocks) // MOST_STRETCHES))
        stretches = [map(work, blocks[start : start + size]) for start in range(0, len(blocks), size)]
        if len(stretches) == 1:
            return _added(stretches[0])
        with ThreadPoolExecutor(min(len(stretches), os.cpu_count() or 1)) as pool:
            # The context holds NumPy's error settings.
            pending = [pool.submit(copy_context().run, _added, stretch) for stretch in stretches]
            return _added(each.result() for each in pending)


def for_each_block(work: Callable[[slice], None], rows: int, columns: int) -> None:
    """On every core, for work that writes only to its own rows."""

    def nothing_to_add(block: slice) -> Sums:
        work(block)
        return ()

    block_sums(nothing_to_add, rows, columns)


def _added(parts: Iterable[Sums]) -> Sums:
    return reduce(lambda total, part: tuple(a + b for a, b in zip(total, part, strict=True)), parts)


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
