"""Lays the results out as one self-contained page."""

from __future__ import annotations

import os
import platform
import shlex
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import jinja2
import pytest

from ..measure import table
from . import charts
from .results import OUTCOMES, Result

_SCOPES = ("thread", "wave", "wg")
_LISTED_FAILURES = 10  # the rest are folded, so that the curves can be found
_FINISHED = (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)


def render(
    facts: Mapping[str, str],
    results: Mapping[str, Result],
    benchmarks: Sequence[Any],
    arguments: Sequence[str],
    exit_status: int,
    collected: int,
) -> str:
    by_file: dict[str, list[Result]] = defaultdict(list)
    reasons: Counter[tuple[str, str]] = Counter()
    for result in results.values():
        by_file[result.file].append(result)
        if result.outcome in ("skipped", "xfailed"):
            reasons[result.outcome, result.message.removeprefix("Skipped: ")] += 1
    scopes = {result.scope for result in results.values()}
    files = [_file(*one) for one in by_file.items()]
    environment = jinja2.Environment(loader=jinja2.PackageLoader(__package__, ""), autoescape=True)
    return environment.get_template("page.html").render(
        machine={
            **{name.capitalize(): value for name, value in facts.items()},
            "Host": f"{platform.node()}, {platform.platform()}, {os.cpu_count()} cores",
            "Python": f"{platform.python_version()}, with pytest {pytest.__version__}",
            "Command": shlex.join(["pytest", *map(str, arguments)]),
            "Finished": f"{datetime.now().astimezone():%Y-%m-%d %H:%M %Z}",
        },
        backend=facts.get("backend"),
        subtitle=[facts[name] for name in ("device", "library") if name in facts],
        exit_status=int(exit_status),
        not_run=max(collected - len(results), 0),
        cut_short=exit_status not in _FINISHED,
        outcomes=OUTCOMES,
        totals=Counter(result.outcome for result in results.values()),
        scopes=[s for s in (*_SCOPES, *sorted(scopes - {*_SCOPES, ""}), "") if s in scopes],
        files=sorted(files, key=lambda file: not file["failing"]),
        failures=[(name, one) for name, one in results.items() if one.outcome == "failed"],
        listed_failures=_LISTED_FAILURES,
        reasons=reasons,
        links=list(table.link_matrices(benchmarks)),
        groups=[_group(*key, group) for key, group in table.grouped(benchmarks).items()],
    )


def _file(name: str, results: Sequence[Result]) -> dict[str, Any]:
    """Its rows count the outcomes of an operation at each scope."""
    rows: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for result in results:
        rows[result.operation][result.scope][result.outcome] += 1
    failing = {result.operation for result in results if result.outcome == "failed"}
    return {
        "name": name,
        "totals": Counter(result.outcome for result in results),
        "failing": {operation: row for operation, row in rows.items() if operation in failing},
        "others": {operation: row for operation, row in rows.items() if operation not in failing},
    }


def _group(title: str, unit: str, benchmarks: Sequence[Any]) -> dict[str, Any]:
    curves = charts.curves_of(benchmarks)
    is_sweep = any(len(points) > 2 for points in curves.values())
    return {
        "title": title,
        "table": table.figures(title, unit, benchmarks),
        "chart": charts.draw(curves, unit) if is_sweep else None,
    }
