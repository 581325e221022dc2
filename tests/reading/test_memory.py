"""A table too large for memory is refused before it is loaded."""

import gzip
import subprocess
import sys

import openpyxl
import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")

CAPPED = """
import pathlib, resource, sys
import pyarrow.parquet
from mvreport import MvreportError, read

used = int(pathlib.Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400_000_000,) * 2)
for path in sys.argv[1:]:
    try:
        print(len(read(path)), "rows")
    except MvreportError as error:
        print(error)
"""


def test_under_a_memory_cap(tmp_path):
    header, rows = b"a,b,c,d\n", b"1,2,3,4\n" * 2**20
    (tmp_path / "fits.csv").write_bytes(header + rows[:800_000])
    (tmp_path / "long.csv").write_bytes(header + rows * 8)
    (tmp_path / "swells.gz").write_bytes(gzip.compress(header) + gzip.compress(rows) * 1000)
    pd.DataFrame(dict.fromkeys("abcdefghijklmnop", False), index=range(2**21)).to_parquet(
        tmp_path / "long.parquet"
    )
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(tmp_path / "far.xlsx")

    names = ["long.csv", "swells.gz", "long.parquet", "far.xlsx"]
    command = [sys.executable, "-c", CAPPED, *names, "fits.csv"]
    *refusals, last = subprocess.check_output(command, cwd=tmp_path, text=True).splitlines()
    for name, refusal in zip(names, refusals, strict=True):
        assert name in refusal and "is too large: reading it needs about" in refusal
    assert last == "100000 rows"
