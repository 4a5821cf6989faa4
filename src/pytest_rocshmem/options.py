"""The command-line options. Each is also an ini key, with underscores."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pytest

if TYPE_CHECKING:
    from .checker.allowing import Allowance

BACKENDS = ("rocm", "nvshmem", "cpu")
CHECK_LEVELS = ("off", "on", "strict")


def one_of(*choices: object) -> Callable[[object], Any]:
    def parse(given: object) -> Any:
        for choice in choices:
            if str(choice) == str(given):
                return choice
        raise ValueError(f"choose from {', '.join(map(str, choices))}")

    return parse


def whole_number(least: int, most: int | None = None) -> Callable[[object], int]:
    def parse(given: object) -> int:
        if not re.fullmatch(r"[0-9]{1,19}", str(given)) or int(str(given)) < least:
            raise ValueError(f"give a whole number of at least {least}")
        if most is not None and int(str(given)) > most:
            raise ValueError(f"give a whole number of at most {most}")
        return int(str(given))

    return parse


def amount_of(unit: str) -> Callable[[object], float]:
    def parse(given: object) -> float:
        if not re.fullmatch(r"[0-9]*\.?[0-9]+|[0-9]+\.", str(given)):
            raise ValueError(f"give a number of {unit}, or 0 for no limit")
        return float(str(given))

    return parse


seconds = amount_of("seconds")


def byte_count(given: object) -> int:
    match = re.fullmatch(r"([0-9]*\.?[0-9]+) *([KMGT]?)(?:i?B)?", str(given).strip(), re.IGNORECASE)
    count = match and int(float(match[1]) * 1024 ** " KMGT".index(match[2].upper() or " "))
    if not count:
        raise ValueError("give a size such as 1048576, 64M or 2GiB")
    return count


def several(parse_one: Callable[[object], int]) -> Callable[[object], list[int]]:
    """Reads lists such as 1,8:64, where a range doubles from its first value up to its last."""

    def parse(given: object) -> list[int]:
        values = []
        for part in given if isinstance(given, list) else str(given).split(","):
            first, is_range, last = (end.strip() for end in str(part).partition(":"))
            least, most = parse_one(first), parse_one(last if is_range else first)
            if least > most:
                raise ValueError(f"the range {part} runs backwards")
            values += [least << power for power in range((most // least).bit_length())]
        return list(dict.fromkeys(values))

    return parse


def allowances(given: object) -> tuple[Allowance, ...]:
    """One, or a list of them. An ini file has one on each line."""
    from .checker.allowing import Allowance

    entries = given if isinstance(given, list | tuple) else str(given).strip().splitlines()
    return tuple(map(Allowance.parse, entries))


class Option(NamedTuple):
    parse: Callable[[Any], Any]
    default: object
    metavar: str
    help: str
    action: str = "store"


OPTIONS = {
    "backend": Option(
        one_of("auto", *BACKENDS), "auto", "NAME", "auto (default), rocm, nvshmem or cpu"
    ),
    "pes": Option(
        whole_number(1), 2, "N", "PE count where no marker or launcher gives one (default 2)"
    ),
    "timeout": Option(
        seconds, None, "S", "limit for one test, less compiling (default 120; 0 for none)"
    ),
    "check": Option(
        one_of(*CHECK_LEVELS),
        "on",
        "LEVEL",
        "the cpu backend's checker: on (default), off or strict",
    ),
    "allow": Option(
        allowances,
        (),
        "RULE:FILE[:LINE]",
        "accept such findings of the checker, and go on checking (may be repeated)",
        "append",
    ),
    "wave_size": Option(
        one_of(64, 32), 64, "N", "the cpu backend's wave width: 64 (default) or 32"
    ),
    "heap_size": Option(
        byte_count, None, "SIZE", "symmetric heap per PE (default ROCSHMEM_HEAP_SIZE, or 1G)"
    ),
    "seed": Option(whole_number(0), 0, "N", "seed of Hypothesis's choices (default 0)"),
    "launch": Option(
        one_of("auto", "pool", "inplace"),
        "auto",
        "MODE",
        "under a launcher: auto (default), pool or inplace",
    ),
    "mpiexec": Option(
        str, None, "COMMAND", "launcher of the pool (default: mpiexec beside Python, or on PATH)"
    ),
    "home": Option(Path, None, "DIR", "the rocSHMEM that rocm tests (default ROCSHMEM_HOME)"),
    "cache_dir": Option(
        Path, None, "DIR", "where compiled kernels are kept (default ~/.cache/pytest-rocshmem)"
    ),
    "report": Option(Path, None, "FILE", "write the results and benchmarks as one HTML page"),
    "cov": Option(Path, None, "FILE", "write the line coverage of device code as LCOV (cpu only)"),
    "trace": Option(Path, None, "FILE", "on cpu, write a timeline for Perfetto, as JSON"),
    "sweep_sizes": Option(
        several(byte_count), None, "LIST", "the suite's benchmarks: message sizes, as in 8,1K:16M"
    ),
    "sweep_loops": Option(
        whole_number(1, 2**31 - 1), None, "N", "their timed loops (default 100; 10 above 32K)"
    ),
    "sweep_workgroups": Option(
        several(whole_number(1)), None, "LIST", "their numbers of workgroups (default 1)"
    ),
    "sweep_threads": Option(
        several(whole_number(1, 1024)),
        None,
        "LIST",
        "their threads in a workgroup (default one thread, one wave or 256, by scope)",
    ),
    "min_bandwidth": Option(
        amount_of("GiB/s"), 0.0, "GIB/S", "fail the all-pairs benchmark if a link is slower"
    ),
}


def add_options(parser: pytest.Parser) -> None:
    group = parser.getgroup("rocshmem", "rocSHMEM kernels")
    for name, option in OPTIONS.items():
        group.addoption(
            _flag(name),
            dest=f"rocshmem_{name}",
            action=option.action,
            metavar=option.metavar,
            help=option.help,
        )
        parser.addini(f"rocshmem_{name}", option.help, default=None)


def setting(config: pytest.Config, name: str) -> Any:
    option, key = OPTIONS[name], f"rocshmem_{name}"
    source, given, base = _flag(name), config.getoption(key), config.invocation_params.dir
    if given is None:
        source, given, base = key, _ini_value(config, key), config.rootpath
    if given is None:
        return option.default
    value = parsed(source, option.parse, given)
    return base / value.expanduser() if isinstance(value, Path) else value


def parsed(source: str, parse: Callable[[Any], Any], given: object) -> Any:
    try:
        return parse(given)
    except ValueError as error:
        raise pytest.UsageError(f"{source}={given!r} is not valid: {error}") from None


def cache_folder(config: pytest.Config) -> Path:
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    chosen: Path | None = setting(config, "cache_dir")
    return chosen or home / "pytest-rocshmem"


def _flag(name: str) -> str:
    return f"--rocshmem-{name.replace('_', '-')}"


def _ini_value(config: pytest.Config, key: str) -> object:
    try:
        return config.getini(key)
    except (TypeError, pytest.UsageError):
        # In [tool.pytest] a number is natural, though pytest wants one declared type for a key.
        from .runner.internals import raw_ini_value

        return raw_ini_value(config, key)
