"""The command line's grammar."""

import argparse
import re
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

from mvreport import __version__
from mvreport.cli.options import ANALYSES, OPTIONS, READING
from mvreport.errors import unknown
from mvreport.text import visible

EXAMPLES = """examples:
  mvreport logit cars.csv "Sold ~ Price + PinkSlip" -o cars.html
  mvreport pca ratings.csv -o ratings.md
  mvreport build reports

exit status: 0 done; 1 a claim or a strict check failed, or a built report is out of date; 2 bad input"""


class Parser(argparse.ArgumentParser):
    """Short errors with the nearest valid name, and no value for an option that was not given."""

    def __init__(self, **settings: Any) -> None:
        super().__init__(allow_abbrev=False, argument_default=argparse.SUPPRESS, **settings)

    def parse_known_args(self, args: Sequence[str] | None = None, namespace: Any = None) -> Any:  # type: ignore[override]
        known, extra = super().parse_known_args(args, namespace)
        if extra and extra[0].startswith("--"):
            self.error(str(unknown("option", extra[0].partition("=")[0], self._option_string_actions)))
        if extra:
            self.error(
                f"Unexpected arguments: {' '.join(extra)}. Put a formula or a name with spaces in quotes."
            )
        return known, extra

    def error(self, message: str) -> NoReturn:
        if choice := re.search(r"invalid choice: '(.*)' \(choose from (.*)\)", message):
            message = str(unknown("command", choice[1], re.findall(r"\w+", choice[2])))
        self.exit(2, f"mvreport: {visible(message)}\nSee {self.prog} --help.\n")


def make_parser() -> Parser:
    parser = Parser(
        prog="mvreport",
        description="Turn a data file, or a Markdown write-up, into a statistical report.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"mvreport {__version__}")
    _add_debug(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True, title="commands")
    for name in ANALYSES:
        _add_report_options(_add_analysis(commands, name), name)

    build = _add_writeups(commands, "build", "build write-ups as HTML, Markdown and JSON")
    build.add_argument("--word", action="store_true", help="also write NAME.docx")
    build.add_argument("--watch", action="store_true", help="rebuild whenever a write-up or its data changes")
    _add_reference_doc(build)
    _add_writeups(commands, "check", "rebuild write-ups in memory and say what differs from the built files")

    new = _add_command(commands, "new", "start a write-up for an analysis")
    kinds = new.add_subparsers(dest="analysis", metavar="ANALYSIS", required=True, title="analyses")
    for name in ANALYSES:
        help = "the write-up to create (default: named after the data and the analysis)"
        _add_analysis(kinds, name).add_argument("-o", "--output", metavar="FILE", help=help)
    return parser


def _add_command(commands: Any, name: str, summary: str) -> Parser:
    aliases = [name.replace("_", "-")] if "_" in name else []
    description = f"{summary[0].upper()}{summary[1:]}."
    command: Parser = commands.add_parser(name, aliases=aliases, help=summary, description=description)
    _add_debug(command)
    return command


def _add_debug(parser: Parser) -> None:
    parser.add_argument("--debug", action="store_true", help="show the traceback of an error")


def _add_analysis(commands: Any, name: str) -> Parser:
    analysis = ANALYSES[name]
    command = _add_command(commands, name, analysis.summary)
    command.set_defaults(analysis=name)
    command.add_argument(
        "data", metavar="DATA", help="CSV, Excel, ODS, Parquet, Stata or SPSS; - for standard input"
    )
    if analysis.formulas:
        help = 'as in R, in quotes: "y ~ x + log(z)"'
        command.add_argument("formulas", metavar="FORMULA", nargs=analysis.formulas, help=help)
    group = command.add_argument_group("analysis")
    for option in analysis.options:
        _add_option(
            group, option, OPTIONS.get(option) or OPTIONS[f"{name}.{option}"], option in analysis.required
        )
    group = command.add_argument_group("reading the file")
    for option, settings in READING.items():
        _add_option(group, option, settings)
    return command


def _add_option(group: Any, name: str, settings: Mapping[str, Any], required: bool = False) -> None:
    keywords = dict(settings)
    if keywords.pop("switch", False):
        keywords["action"] = argparse.BooleanOptionalAction
    group.add_argument(f"--{name.replace('_', '-')}", required=required, **keywords)
    if "_" in name:  # error messages give the Python spelling
        group.add_argument(f"--{name}", **{**keywords, "help": argparse.SUPPRESS})


def _add_report_options(command: Parser, name: str) -> None:
    group = command.add_argument_group("report")
    help = "a .html, .md, .json or .docx file; may be repeated (default: print the findings)"
    group.add_argument("-o", "--output", metavar="FILE", action="append", help=help)
    if saves := ANALYSES[name].saves:
        group.add_argument(f"--{saves[0]}", dest="csv", metavar="FILE", help=f"save {saves[1]} as CSV")
    for option in ("title", "author", "date"):
        group.add_argument(f"--{option}", metavar="TEXT", help=f"the report's {option}")
    _add_templates_and_strict(group)
    _add_reference_doc(group)


def _add_templates_and_strict(group: Any) -> None:
    group.add_argument("--templates", metavar="DIR", help="a folder whose files replace built-in templates")
    group.add_argument("--strict", action="store_true", help="exit with 1 if a model check fails")


def _add_reference_doc(group: Any) -> None:
    group.add_argument("--reference-doc", metavar="FILE", help="a Word file whose styles a .docx takes")


def _add_writeups(commands: Any, name: str, summary: str) -> Parser:
    command = _add_command(commands, name, summary)
    command.add_argument("paths", metavar="PATH", nargs="+", help="a write-up, or a folder of them")
    one_file = ", or one file such as report.docx" if name == "build" else ""
    help = f"the folder of the built files{one_file} (default: built, beside each write-up)"
    command.add_argument("-o", "--output", metavar="DIR", help=help)
    command.add_argument("--data", metavar="[NAME=]FILE", action="append", help="use this data file instead")
    command.add_argument("--param", metavar="NAME=VALUE", action="append", type=_pair, help="set a parameter")
    _add_templates_and_strict(command)
    return command


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise argparse.ArgumentTypeError(f"expected NAME=VALUE, not {text}")
    return name, value
