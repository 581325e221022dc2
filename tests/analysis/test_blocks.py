import math

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from mvreport.analysis.blocks import block_sums, row_blocks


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


def test_sums_do_not_depend_on_the_number_of_cores(monkeypatch):
    values = np.random.default_rng(1).normal(size=50_000)
    totals = set()
    for cores in (1, 2, 16):
        monkeypatch.setattr("os.cpu_count", lambda cores=cores: cores)
        totals.add(block_sums(lambda rows: (values[rows].sum(), len(values[rows])), len(values), 1000))
    assert list(totals) == [(pytest.approx(math.fsum(values), rel=1e-12), 50_000)]
