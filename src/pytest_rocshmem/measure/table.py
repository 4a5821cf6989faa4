"""The figures derived from a timing, and the closing tables of them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

UNITS = {"GB/s": 10**9, "GiB/s": 2**30}

# The key in extra_info, the heading, and the format.
_COLUMNS = (
    ("message_bytes", "Size (B)", "d"),
    ("timed_messages", "Timed msgs", "d"),
    ("latency_us", "Latency (µs)", ".3f"),
    ("bandwidth", "Bandwidth ({unit})", ".3f"),
    ("messages_per_second", "Rate (msg/s)", ",.0f"),
    ("enqueue_us", "Enqueue (µs)", ".3f"),
    ("share_of_reference", "Of reference copy", ".0%"),
)


def derive(info: Mapping[str, Any], seconds: float) -> dict[str, float]:
    figures = {"latency_us": seconds * 1e6, "messages_per_second": 1 / seconds}
    if info["message_bytes"]:
        figures["bandwidth"] = (
            info["message_bytes"] * info["traffic"] / seconds / UNITS[info["unit"]]
        )
    if "reference_us" in info:
        figures["share_of_reference"] = info["reference_us"] / figures["latency_us"]
    return figures


class Table(NamedTuple):
    title: str
    rows: list[list[str]]  # the first holds the headings

    def lines(self) -> Iterator[str]:
        widths = [max(map(len, column)) for column in zip(*self.rows, strict=True)]
        for name, *cells in self.rows:
            yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])


def grouped(benchmarks: Sequence[Any]) -> dict[tuple[str, str], list[Any]]:
    """The device benchmarks, by title and unit."""
    groups: dict[tuple[str, str], list[Any]] = {}
    for benchmark in benchmarks:
        if "latency_us" in benchmark.extra_info:
            title = benchmark.group or benchmark.name.partition("[")[0]
            groups.setdefault((title, benchmark.extra_info["unit"]), []).append(benchmark)
    return groups


def figures(title: str, unit: str, benchmarks: Sequence[Any]) -> Table:
    infos = [benchmark.extra_info for benchmark in benchmarks]
    columns = [["Name", *(benchmark.name for benchmark in benchmarks)]]
    for key, heading, style in _COLUMNS:
        if any(key in info for info in infos):
            cells = (_cell(info[key], style) if key in info else "-" for info in infos)
            columns.append([heading.format(unit=unit), *cells])
    rows = list(map(list, zip(*columns, strict=True)))
    return Table(f"{title}: medians of the slowest PE", rows)


def _cell(value: float, style: str) -> str:
    """Three decimals, and more where those would leave fewer than three digits."""
    if style == ".3f" and 0 < value < 0.1:
        style = f".{2 - math.floor(math.log10(value))}f"
    return format(value, style)


def link_matrices(benchmarks: Sequence[Any]) -> Iterator[Table]:
    for benchmark in benchmarks:
        if (matrix := benchmark.extra_info.get("link_bandwidths")) is not None:
            rows = [
                [f"from PE {sender}", *("-" if speed is None else f"{speed:.2f}" for speed in row)]
                for sender, row in enumerate(matrix)
            ]
            headings = ["", *(f"to PE {target}" for target in range(len(matrix)))]
            yield Table(f"each link, in {benchmark.extra_info['unit']}", [headings, *rows])
