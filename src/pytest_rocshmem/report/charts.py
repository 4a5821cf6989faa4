"""Draws latency and bandwidth over message size."""

from __future__ import annotations

import io
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullLocator

Curves = dict[str, list[dict[str, Any]]]

_STYLE: Any = {"svg.fonttype": "none", "text.parse_math": False, "font.size": 9}


def curves_of(benchmarks: Sequence[Any]) -> Curves:
    """Benchmarks that differ in nothing but their size make one curve."""
    by_test: dict[str, list[Any]] = {}
    for benchmark in benchmarks:
        if benchmark.extra_info["message_bytes"]:
            by_test.setdefault(benchmark.name.partition("[")[0], []).append(benchmark)
    curves: Curves = {}
    for test, cases in by_test.items():
        others = [name for name in cases[0].params or () if _tells_curves_apart(cases, name)]
        for case in cases:
            words = [test] * (len(by_test) > 1 or not others)
            words += (_word(name, (case.params or {}).get(name)) for name in others)
            curves.setdefault(", ".join(words), []).append(case.extra_info)
    return curves


def _tells_curves_apart(cases: Sequence[Any], parameter: str) -> bool:
    """It does unless it never varies, or it is the one that sets the size."""
    pairs = {(str((c.params or {}).get(parameter)), c.extra_info["message_bytes"]) for c in cases}
    values, sizes = map(set, zip(*pairs, strict=True))
    return len(values) > 1 and not len(pairs) == len(values) == len(sizes)


def _word(parameter: str, value: object) -> str:
    return (
        f"{parameter.removeprefix('_rocshmem_')} {value}" if isinstance(value, int) else str(value)
    )


def draw(curves: Curves, unit: str) -> str:
    """An <svg> element."""
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=(10, 3.4))
        latency, bandwidth = figure.subplots(1, 2, gridspec_kw={"wspace": 0.25})
        handles = []
        for points in curves.values():
            points = sorted(points, key=lambda point: point["message_bytes"])
            for axes, key, power in ((latency, "latency_us", 1), (bandwidth, "bandwidth", -1)):
                sizes = [point["message_bytes"] for point in points]
                [line] = axes.plot(sizes, [point[key] for point in points], marker=".")
                if shared := [point for point in points if "share_of_reference" in point]:
                    axes.plot(
                        [point["message_bytes"] for point in shared],
                        [point[key] * point["share_of_reference"] ** power for point in shared],
                        color=line.get_color(),
                        linestyle="--",
                        linewidth=1,
                    )
            handles.append(line)
        labels = list(curves)
        if any("share_of_reference" in point for points in curves.values() for point in points):
            handles.append(Line2D([], [], color="gray", linestyle="--", linewidth=1))
            labels.append("reference copy")
        for axes, title in ((latency, "Latency (µs)"), (bandwidth, f"Bandwidth ({unit})")):
            axes.set_xscale("log", base=2)
            axes.set_yscale("log")
            axes.set(xlabel="Message size", ylabel=title)
            axes.xaxis.set_major_locator(LogLocator(base=4, numticks=7))
            axes.xaxis.set_major_formatter(lambda size, _: _in_bytes(size))
            axes.yaxis.set_major_formatter("{x:g}")
            lowest, highest = axes.get_ylim()
            axes.yaxis.set_minor_locator(LogLocator(subs=(2, 3, 5, 7)))
            axes.yaxis.set_minor_formatter("{x:g}" if highest < 50 * lowest else "")
            axes.xaxis.set_minor_locator(NullLocator())
            axes.grid(alpha=0.3)
        bandwidth.legend(handles, labels, loc="upper left", bbox_to_anchor=(1.02, 1), frameon=False)
        text = io.StringIO()
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(text, format="svg", bbox_inches="tight", metadata=metadata)
    return text.getvalue()[text.getvalue().index("<svg") :]


def _in_bytes(size: float) -> str:
    power = min(max(int(size).bit_length() - 1, 0) // 10, 3)
    return f"{size / 1024**power:g} {('B', 'KiB', 'MiB', 'GiB')[power]}"
