import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mvreport.analysis.blocks import row_blocks


def blas_threads():
    return {library["num_threads"] for library in threadpool_info() if "numpy" in library["filepath"]}


@pytest.mark.parametrize("rows", [0, 1, 512, 513, 20_000])
def test_blocks_cover_each_row_once(rows):
    assert [row for block in row_blocks(rows, 300) for row in np.arange(rows)[block]] == list(range(rows))


def test_the_callers_blas_threads_come_back_even_after_an_error():
    with threadpool_limits(2):
        before = blas_threads()
        with pytest.raises(ZeroDivisionError):
            for _ in row_blocks(5000, 300):
                assert blas_threads() <= {1}
                raise ZeroDivisionError
        assert blas_threads() == before
