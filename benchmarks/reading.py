"""Time `mv.read` against `pandas.read_csv` on clean simulated files, and print the ratios as Markdown.

Run it alone on the machine. pandas keeps text in pyarrow's arrays where that is installed, so run it both
with and without.
"""

import argparse
import importlib.util
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
import pandas as pd
from timing_table import timing_table

import mvreport as mv

MEGABYTE = 1e6


def numbers(rows: int) -> pd.DataFrame:
    return timing_table(rows, seed=1).drop(columns="g")


def gaps(rows: int) -> pd.DataFrame:
    table = numbers(rows)
    return table.mask(np.random.default_rng(2).random(table.shape) < 0.05)


def floats(rows: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(3).normal(size=(rows, 10))).add_prefix("x")


def wide(rows: int) -> pd.DataFrame:
    return pd.DataFrame(np.random.default_rng(4).normal(size=(rows, 5_000)).round(3)).add_prefix("x")


def mixed(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(5)
    labels = {
        "region": ["North", "South", "East", "West"],
        "sold": ["yes", "no"],
        "product": [f"Product {number}" for number in range(200)],
        "channel": ["shop", "telephone", "online"],
    }
    texts = {name: random.choice(choices, rows) for name, choices in labels.items()}
    return numbers(rows).iloc[:, :8].assign(**texts, count=random.integers(1_000, size=rows))


def identifiers(rows: int) -> pd.DataFrame:
    return numbers(rows).iloc[:, :12].assign(id=[f"C-{number:08}" for number in range(rows)])


def timestamps(rows: int) -> pd.DataFrame:
    return numbers(rows).iloc[:, :11].assign(time=pd.date_range("2020-01-01", periods=rows, freq="61s"))


# Each kind of file, and the options with which pandas gives the same table.
FILES: dict[str, tuple[Callable[[int], pd.DataFrame], dict[str, list[str]]]] = {
    "Numbers": (numbers, {}),
    "Numbers, 5% NA": (gaps, {}),
    "Full-precision floats": (floats, {}),
    "5,000 columns": (wide, {}),
    "Numbers and labels": (mixed, {}),
    "Unique text IDs": (identifiers, {}),
    "Timestamps, which pandas leaves as text": (timestamps, {}),
    "Timestamps, with pandas' parse_dates": (timestamps, {"parse_dates": ["time"]}),
}


def save(make: Callable[[int], pd.DataFrame], path: Path, size: float) -> None:
    row_size = len(make(100).to_csv(index=False, header=False, na_rep="NA")) / 100
    make(round(size / row_size)).to_csv(path, index=False, na_rep="NA")


def seconds(read: Callable[..., pd.DataFrame], path: Path, **options: list[str]) -> float:
    start = time.perf_counter()
    table = read(path, **options)
    elapsed = time.perf_counter() - start
    del table  # Only now, since freeing it is no part of reading.
    return elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--repeats", type=int, default=7)
    arguments = parser.parse_args()
    arrow = "with" if importlib.util.find_spec("pyarrow") else "without"
    print(f"pandas {pd.__version__} {arrow} pyarrow; medians of {arguments.repeats} runs.\n")
    print("| File | MB | mvreport (s) | pandas (s) | Ratio |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (make, options) in FILES.items():
            path = Path(folder, f"{make.__name__}.csv")
            if not path.exists():
                save(make, path, arguments.megabytes * MEGABYTE)
            runs = [
                (seconds(mv.read, path), seconds(pd.read_csv, path, **options))
                for _ in range(arguments.repeats)
            ]
            ours, theirs = map(median, zip(*runs, strict=True))
            size = path.stat().st_size / MEGABYTE
            print(f"| {name} | {size:.0f} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |", flush=True)


if __name__ == "__main__":
    main()
