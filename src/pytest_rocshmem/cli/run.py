"""Runs a whole program on the PEs. It is a run of pytest with one test, which program.py holds."""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from warnings import WarningMessage

import pytest

from . import program
from .settings import add_settings, flag

SUMMARY = "build a program and run it on the PEs, under the checker if there is no GPU"
USAGE = "%(prog)s [options] [compiler flags] SOURCE [SOURCE ...] [-- program's arguments]"

_SETTINGS = (
    *("pes", "backend", "check", "allow", "timeout"),
    *("wave_size", "heap_size", "mpiexec", "cache_dir", "cov", "trace"),
)
_OWN_FRAME = rf" at {re.escape(program.__file__)}:\d+ in \w+"
_FOLDER_FLAGS = ("-I", "-L", "-isystem")
_FLAGS_WITH_VALUES = (*_FOLDER_FLAGS, "-D", "-U", "-l")
_QUIET = "-qq", "-s", "-rN", "--tb=short", "--disable-warnings", "-oconsole_output_style=classic"
# Away from any project's configuration, and from the plugins that only make the start slower.
_ALONE = (
    *("-c", os.devnull, "--noconftest", "--disable-plugin-autoload", "--assert=plain"),
    *("-p", "rocshmem", "-p", "no:cacheprovider"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, _SETTINGS)
    parser.add_argument("files", nargs="+", metavar="SOURCE", help="a source, object or library")
    for name in _FLAGS_WITH_VALUES:
        parser.add_argument(name, action="append", default=[], help=argparse.SUPPRESS)
    parser.epilog = "Other flags, such as -I, -D, -std= and -l, go to the compiler and the linker."


def run(parser: argparse.ArgumentParser, words: list[str]) -> int:
    end = words.index("--") if "--" in words else len(words)
    given, other_flags = parser.parse_known_intermixed_args(words[:end])
    files = [Path(name).absolute() for name in given.files]
    if missing := [str(file) for file in files if not file.is_file()]:
        parser.error(f"there is no file {missing[0]}")
    libraries = [file for file in files if {".a", ".o", ".so"} & set(file.suffixes)]
    os.environ.pop("PYTEST_ADDOPTS", None)
    os.environ[program.VARIABLE] = json.dumps(
        {
            "sources": [str(file) for file in files if file not in libraries],
            "flags": [*other_flags, *map(str, libraries), *_compiler_flags(given)],
            "arguments": words[end + 1 :],
        }
    )
    outcome = _Outcome()
    arguments = *_ALONE, *_QUIET, *_settings(given), f"--rootdir={Path(__file__).parent}"
    with redirect_stdout(sys.stderr):  # the standard output is the program's own
        status = pytest.main([*arguments, program.__file__], plugins=[outcome])
    return status and max(outcome.statuses, default=1)


def _compiler_flags(given: argparse.Namespace) -> Iterator[str]:
    """The compiler runs in another folder."""
    for name in _FLAGS_WITH_VALUES:
        for value in getattr(given, name[1:]):
            yield f"{name}{Path(value).absolute() if name in _FOLDER_FLAGS else value}"


def _settings(given: argparse.Namespace) -> Iterator[str]:
    for name in _SETTINGS:
        values: Sequence[str] | str = getattr(given, name) or ()
        for value in [values] if isinstance(values, str) else values:
            yield f"{flag(name, 'rocshmem-')}={value}"


class _Outcome:
    """Shows a failure without pytest's frame around it."""

    def __init__(self) -> None:
        self.statuses: list[int] = []

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            print(re.sub(_OWN_FRAME, "", report.longreprtext), file=sys.stderr)
            self.statuses += program.statuses_in(report)

    def pytest_warning_recorded(self, warning_message: WarningMessage) -> None:
        place = f"{warning_message.filename}:{warning_message.lineno}"
        print(f"{place}: warning: {warning_message.message}", file=sys.stderr)

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self) -> tuple[str, str, str]:
        return "", "", ""
