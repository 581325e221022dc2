"""The commands that run one analysis on one file, and `new`."""

from pathlib import Path
from typing import Any

import pandas as pd

import mvreport
from mvreport.analysis.result import Result
from mvreport.cli.messages import say, tell_problems
from mvreport.cli.options import ANALYSES, COLUMN_LISTS, COMPARISON, READING
from mvreport.errors import MvreportError
from mvreport.progress import stage
from mvreport.reporting.files import write_files
from mvreport.reporting.mistakes import place_in
from mvreport.reporting.report import report
from mvreport.reporting.writers.outputs import require_format
from mvreport.reporting.writers.spreadsheet import csv_bytes, rows_of
from mvreport.reporting.writeups.outcome import ReportOutcome, failed_checks
from mvreport.reporting.writeups.scaffold import Call, scaffold


def run_analysis(arguments: dict[str, Any]) -> int:
    data, outputs = Path(arguments["data"]), [Path(each) for each in arguments.get("output", [])]
    for output in outputs:
        require_format(output)
    csv = _csv_path(arguments["csv"]) if "csv" in arguments else None
    with stage("Analysing"):
        result, _ = _analysed(arguments)
        written = report(result, **_given(arguments, ("title", "author", "date", "templates")))
        files = written.files(*outputs, **_given(arguments, ("reference_doc",))) if outputs else {}
        if csv:
            outputs.append(csv)
            files[csv] = csv_bytes(rows_of(result))
        text = "" if "output" in arguments else written.to_text() + "\n"
        write_files(files, [data, *map(Path, _given(arguments, ("reference_doc",)).values())])
    say((text + "".join(f"\nWrote {output}" for output in outputs)).strip("\n"))
    checks = failed_checks({result.kind: result}, place_in(data)) if arguments.get("strict") else []
    outcome = ReportOutcome(data, outputs, list(checks))
    tell_problems(outcome, written.summary)
    return 1 if outcome.problems else 0


def run_new(arguments: dict[str, Any]) -> int:
    data = Path(arguments["data"])
    if arguments["data"] == "-":
        raise MvreportError("A write-up needs a data file that it can read again, not standard input.")
    path = Path(arguments.get("output", f"{data.name.partition('.')[0]}-{arguments['analysis']}.md"))
    result, call = _analysed(arguments)
    scaffold(path, result, call, data, _given(arguments, READING))
    say(f"Wrote {path}. Edit it, then run: mvreport build {path}")
    return 0


def _given(arguments: dict[str, Any], names: Any) -> dict[str, Any]:
    return {name: arguments[name] for name in names if name in arguments}


def _analysed(arguments: dict[str, Any]) -> tuple[Result, Call]:
    name, formulas = arguments["analysis"], arguments.get("formulas", [])
    frame = mvreport.read(arguments["data"], **_given(arguments, READING))
    options = _given(arguments, ANALYSES[name].options)
    for option in options.keys() & COLUMN_LISTS:
        options[option] = [part for each in options[option] for part in _columns_in(each, frame)]
    call = Call(name, [*formulas, Call.DATA], options)
    if name == "compare":
        own = _given(options, COMPARISON)
        shared = {option: value for option, value in options.items() if option not in own}
        fits = [
            Call("glm" if "family" in options else "lm", [formula, Call.DATA], shared) for formula in formulas
        ]
        call = Call(name, fits, own)
    return call.run(frame), call


def _columns_in(text: str, frame: pd.DataFrame) -> list[str]:
    """`a,b` is two columns, unless one has that very name."""
    return [text] if text in frame.columns else [part.strip() for part in text.split(",") if part.strip()]


def _csv_path(text: str) -> Path:
    if Path(text).suffix.lower() != ".csv":
        raise MvreportError(f"The table is saved as CSV, so {text} must end in .csv.")
    return Path(text)
