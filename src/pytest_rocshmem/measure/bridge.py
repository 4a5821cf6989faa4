"""All the plugin's uses of pytest-benchmark's private API."""

from __future__ import annotations

import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from types import SimpleNamespace
from typing import Any

import pytest

from .table import derive

_CALIBRATION_SECONDS = 1e-3


def default_rounds(fixture: Any) -> int:
    return int(fixture._min_rounds)


def record(fixture: Any, samples: Sequence[float], iterations: int) -> None:
    if fixture._mode:
        raise RuntimeError("a test can run one benchmark; parametrize it to run more")
    fixture._mode = "device_benchmark(...)"
    if fixture.enabled:
        fixture._make_stats(iterations).stats.data.extend(samples)


def calibrate_together(
    fixture: Any, all_agree: Callable[[], bool], slowest: Callable[[float], float]
) -> None:
    """Make `benchmark(function)` call it equally often on every PE, as a collective needs."""
    alone = fixture._raw

    def together(function: Callable[..., object], *args: object, **kwargs: object) -> Any:
        if not fixture.enabled:
            return alone(function, *args, **kwargs)
        function(*args, **kwargs)  # if it is collective, this brings the PEs together
        if not all_agree():
            return alone(function, *args, **kwargs)
        calls, seconds = 0, 0.0
        while seconds < _CALIBRATION_SECONDS:
            calls = calls * 4 or 1
            start = time.perf_counter()
            for _ in range(calls):
                function(*args, **kwargs)
            seconds = slowest(time.perf_counter() - start)
        iterations = math.ceil(fixture._min_time * calls / seconds)
        rounds = max(
            fixture._min_rounds, math.ceil(fixture._max_time * calls / seconds / iterations)
        )
        warmup = min(rounds, math.ceil((fixture._warmup or 0) / iterations))
        return fixture._raw_pedantic(
            function, args, kwargs, rounds=rounds, warmup_rounds=warmup, iterations=iterations
        )

    fixture._raw = together


def export(fixture: Any) -> dict[str, Any] | None:
    """A PE's result, for the controller."""
    fixture._mode = fixture._mode or "on another PE"  # or it warns that it was not used
    if not fixture.stats or fixture.has_error:
        return None
    return {
        **fixture.stats.as_dict(stats=False),
        "params": fixture.params and {key: _plain(value) for key, value in fixture.params.items()},
        "iterations": fixture.stats.iterations,
        "data": fixture.stats.stats.data,
    }


def _plain(parameter: object) -> object:
    """An enum's member, or the like, goes by its name."""
    name = getattr(parameter, "name", None)
    return name if isinstance(name, str) and isinstance(parameter, Enum | tuple) else parameter


def adopt(item: pytest.Item, results: Sequence[dict[str, Any]], facts: dict[str, Any]) -> None:
    """Enter the PEs' results as one benchmark, with each round's time from its slowest PE."""
    from pytest_benchmark.stats import Metadata

    slowest = max(results, key=lambda result: statistics.median(result["data"]))
    same_rounds = len({len(result["data"]) for result in results}) == 1
    rounds = zip(
        *(result["data"] for result in (results if same_rounds else [slowest])), strict=True
    )
    samples = [max(times) for times in rounds]
    extra_info = {**slowest["extra_info"], **facts}
    if "message_bytes" in extra_info:
        extra_info |= derive(extra_info, statistics.median(samples))
    fixture = SimpleNamespace(
        **{**slowest, "extra_info": extra_info}, cprofile_stats=None, has_error=False
    )
    entry = Metadata(fixture, slowest["iterations"], slowest["options"])
    entry.stats.data.extend(samples)
    benchmarks(item.config).append(entry)


def compared(config: pytest.Config) -> Iterator[tuple[str, dict[str, Any], dict[str, Any]]]:
    """Each saved run's name, with the extra_info of a benchmark in that run and in this one."""
    for benchmark in benchmarks(config):
        for path, saved in config._benchmarksession.compared_mapping.items():  # type: ignore[attr-defined]
            if benchmark.fullname in saved:
                yield str(path), saved[benchmark.fullname]["extra_info"], benchmark.extra_info


def benchmarks(config: pytest.Config) -> list[Any]:
    session = getattr(config, "_benchmarksession", None)
    return session.benchmarks if session else []
