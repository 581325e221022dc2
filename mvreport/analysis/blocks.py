"""Work on a long table a block of rows at a time, so that it stays in the processor's cache."""

from collections.abc import Iterator

BLOCK_CELLS = 100_000
FEWEST_ROWS = 512


def row_blocks(rows: int, columns: int) -> Iterator[slice]:
    size = max(FEWEST_ROWS, BLOCK_CELLS // max(columns, 1))
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))
