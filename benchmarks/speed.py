"""Race mvreport against its peers on the same simulated data, and print the ratios as Markdown.

Needs `pip install ".[benchmark]"`, and on the path pandoc and Rscript with data.table, ggplot2, jsonlite and
rmarkdown. Run it alone on the machine.
"""

import argparse
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
from timing_table import COEFFICIENTS, timing_table

HERE = Path(__file__).resolve().parent
MVREPORT = str(Path(sys.executable).with_name("mvreport"))
MEGABYTE = 1e6

Command = list[str]


def call(name: str) -> Command:
    return [sys.executable, str(HERE / "calls.py"), name, "table.pickle", "result.json"]


def report(analysis: str, *options: str) -> Command:
    return [MVREPORT, analysis, "table.csv", *options, "-o", "report.html"]


def r_markdown(name: str) -> Command:
    where = "output_dir = getwd(), intermediates_dir = getwd(), knit_root_dir = getwd()"
    params = "params = list(table = 'table.csv', result = 'result.json')"
    return ["Rscript", "-e", f"rmarkdown::render('{HERE / 'peers' / name}', {where}, {params}, quiet = TRUE)"]


SCRIPT = [sys.executable, str(HERE / "peers/logit_script.py"), "table.csv", "peer.html", "result.json"]
R_PROFILE = ["Rscript", str(HERE / "peers/profile.R"), "table.csv", "result.json"]


@dataclass(frozen=True)
class Race:
    work: str
    rows: int
    ours: Command
    peer_name: str
    peer: Command


RACES = {
    "logit": Race("Logit with standard errors", 10**6, call("mvreport_logit"), "glum", call("glum_logit")),
    "lm": Race("lm with standard errors", 10**6, call("mvreport_lm"), "statsmodels", call("statsmodels_lm")),
    "profile": Race("Logit with all profile intervals", 10**5, call("mvreport_profile"), "R", R_PROFILE),
    "pca": Race(
        "Standardised PCA, all scores", 10**6, call("mvreport_pca"), "scikit-learn", call("sklearn_pca")
    ),
    "report-cold": Race("Logit report", 100, report("logit", "y ~ ."), "R Markdown", r_markdown("logit.Rmd")),
    "report": Race("Logit report", 10**5, report("logit", "y ~ ."), "R Markdown", r_markdown("logit.Rmd")),
    "report-wald": Race(
        "Logit report, Wald", 10**6, report("logit", "y ~ .", "--ci", "wald"), "statsmodels script", SCRIPT
    ),
    "report-pca": Race("PCA report", 10**6, report("pca"), "R Markdown", r_markdown("pca.Rmd")),
}


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    numbers: object


def run(command: Command, folder: Path) -> Run:
    """A contender's own time where it reports one, else that of its whole process."""
    result = folder / "result.json"
    result.write_text("{}")
    started = time.perf_counter()
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"This failed: {' '.join(command)}")
    said = json.loads(result.read_text())
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(said.get("seconds", seconds), peak, said.get("numbers"))


def save_table(rows: int, seed: int, folder: Path) -> None:
    table = timing_table(rows, seed)
    table.to_pickle(folder / "table.pickle")
    if rows <= 10**6:
        table.to_csv(folder / "table.csv", index=False)


def folder_with_table(rows: int, seed: int, scratch: Path) -> Path:
    folder = scratch / str(rows)
    if not folder.exists():
        folder.mkdir()
        # Made apart, because a child's peak memory starts from that of its parent.
        with multiprocessing.Pool(1) as pool:
            pool.apply(save_table, (rows, seed, folder))
    return folder


def reported_numbers(command: Command, folder: Path) -> list[float]:
    run([*command[:-1], "report.json"], folder)
    (result,) = json.loads((folder / "report.json").read_bytes())["results"].values()
    return [row[0] for row in result["eigenvalues" if result["kind"] == "pca" else "coefficients"]["data"]]


def raced(race: Race, folder: Path, repeats: int) -> str:
    own_numbers = reported_numbers(race.ours, folder) if race.ours[0] == MVREPORT else None
    ours, peers = zip(
        *((run(race.ours, folder), run(race.peer, folder)) for _ in range(repeats)), strict=True
    )
    mine, theirs = np.array(own_numbers or ours[0].numbers), np.array(peers[0].numbers)
    difference = (np.abs(mine - theirs).max(axis=0) / np.abs(theirs).max(axis=0)).max()
    if not difference < 1e-4:
        sys.exit(f"{race.work}: mvreport and {race.peer_name} differ by a relative {difference:.1e}.")
    ratio = median(peer.seconds / own.seconds for own, peer in zip(ours, peers, strict=True))
    cells = [race.work, f"{race.rows:,}", race.peer_name, f"{ratio:.1f}×", cost(ours), cost(peers)]
    return f"| {' | '.join(cells)} | {difference:.0e} |"


def cost(runs: tuple[Run, ...]) -> str:
    peak = max(each.peak_bytes for each in runs) / MEGABYTE
    return f"{median(each.seconds for each in runs):.3g} s, {peak:,.0f} MB"


def growth(seed: int, scratch: Path, repeats: int) -> str:
    folders = [folder_with_table(rows, seed, scratch) for rows in (10**6, 10**7)]
    pairs = [[run(call("mvreport_logit"), folder) for folder in folders] for _ in range(repeats)]
    longer = median(large.seconds / small.seconds for small, large in pairs)
    memory = max(large.peak_bytes for _, large in pairs) / (10**7 * COEFFICIENTS * 8)
    return (
        f"A logit on 10,000,000 rows takes {longer:.1f}× the time of 1,000,000. "
        f"Its peak memory, with the table, is {memory:.1f}× the design matrix."
    )


def main() -> None:
    names = [*RACES, "growth", "help"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        print("| Work | Rows | Peer | Speed-up | mvreport | Peer | Relative difference |")
        print("|---|--:|---|--:|--:|--:|--:|")
        for race in (RACES[each] for each in given.only if each in RACES):
            print(raced(race, folder_with_table(race.rows, given.seed, scratch), given.repeats), flush=True)
        if "growth" in given.only:
            print(f"\n{growth(given.seed, scratch, given.repeats)}")
        if "help" in given.only:
            seconds = median(run([MVREPORT, "--help"], scratch).seconds for _ in range(10))
            print(f"\n`mvreport --help` takes {seconds:.2f} s.")


if __name__ == "__main__":
    main()
