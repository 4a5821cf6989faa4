"""The plugin's options, as the commands take them: `--timeout` for `--rocshmem-timeout`."""

from __future__ import annotations

import argparse
from collections.abc import Iterable
from functools import partial

import pytest

from ..options import OPTIONS, parsed


def flag(name: str, prefix: str = "") -> str:
    return f"--{prefix}{name.replace('_', '-')}"


def add_settings(parser: argparse.ArgumentParser, names: Iterable[str]) -> None:
    for name in names:
        option, spellings = OPTIONS[name], ["-n"] * (name == "pes") + [flag(name)]
        parser.add_argument(
            *spellings,
            metavar=option.metavar,
            help=option.help,
            type=partial(_valid, name),
            action=option.action,
        )


def _valid(name: str, text: str) -> str:
    try:
        parsed(flag(name), OPTIONS[name].parse, text)
    except pytest.UsageError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
    return text
