"""The `pytest-rocshmem` command."""

from __future__ import annotations

import argparse
import sys

from . import doctor, run


def main() -> int:
    parser = argparse.ArgumentParser(prog="pytest-rocshmem")
    commands = parser.add_subparsers(required=True, dest="command")
    doctor.add_arguments(commands.add_parser("doctor", help=doctor.SUMMARY))
    running = commands.add_parser("run", help=run.SUMMARY, usage=run.USAGE, allow_abbrev=False)
    run.add_arguments(running)
    if sys.argv[1:2] == ["run"]:
        return run.run(running, sys.argv[2:])
    return doctor.run(parser.parse_args())
