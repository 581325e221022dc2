"""The `mvreport` command. Nothing heavy is imported until the arguments are known to be good."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from mvreport.cli.options import with_flags
from mvreport.cli.parser import make_parser
from mvreport.errors import explained

INTERRUPTED = 130


def program() -> int:
    """`main`, as a process of its own, which need not keep seeking garbage among its imports."""
    gc.set_threshold(100_000)
    status = main()
    gc.freeze()
    return status


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A pipe on Windows is not UTF-8 by default, and reports are full of true minus signs.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    arguments = vars(make_parser().parse_args(argv))
    command, debug = arguments.pop("command"), arguments.pop("debug", False)
    try:
        if command in ("build", "check"):
            from mvreport.cli.writeups import run_writeups

            return run_writeups(command, arguments, debug)
        from mvreport.cli.analyses import run_analysis, run_new

        return run_new(arguments) if command == "new" else run_analysis(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as error:
        if debug:
            raise
        from mvreport.cli.messages import complain

        complain(with_flags(explained(error)))
        return 2
