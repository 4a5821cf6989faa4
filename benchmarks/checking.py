"""What the checker costs: beside Oclgrind, beside no checking, and at ten times the size."""

from __future__ import annotations

import shutil
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from .commands import ROOT, run_pytest
from .rows import Row, medians, seconds_of
from .running import SUITE

_KERNELS = ROOT / "benchmarks/in_pe"
_SCALED = {
    "array": "A kernel on 1 GiB",
    "puts": "A million puts with signals",
    "workgroups": "304 workgroups of 1024 threads",
    "lock": "100,000 workgroups at one lock",
    "pes": "2,000 steps of a ring of 64 PEs",
}


def _measure(folder: Path, test: str, check: str = "on") -> tuple[float, float]:
    """Seconds and MiB, each time on fresh PEs."""
    report = folder / "measured.xml"
    options = "--rocshmem-backend=cpu", f"--rocshmem-check={check}", "-ojunit_family=xunit1"
    run_pytest(ROOT, f"{_KERNELS}/test_checked.py::test_{test}", *options, f"--junitxml={report}")
    found = ElementTree.parse(report).iterfind(".//testcase//property")
    values = {one.attrib["name"]: one.attrib["value"] for one in found}
    return float(values["seconds"]), float(values["bytes"]) / 2**20


def _oclgrind(folder: Path, kernel: str, n: int, inputs: int) -> float | None:
    if not shutil.which("oclgrind-kernel"):
        return None
    arrays = [f"<size={4 * n * n} fill={min(index, 1)}>" for index in range(1 + inputs)]
    lines = ["checked.cl", kernel, f"{n} {n} 1", "16 16 1", *arrays, f"<size=4> {n}"]
    shutil.copy(_KERNELS / "checked.cl", folder)
    (folder / "run.sim").write_text("\n".join(lines) + "\n")
    command = ["oclgrind-kernel", "--data-races", "run.sim"]
    return seconds_of(partial(subprocess.run, command, cwd=folder, check=True))()


def beside_peers(folder: Path, backend: str) -> Iterator[Row]:
    for kernel, n, inputs in (("product", 256, 2), ("stencil", 1024, 1)):
        peer = _oclgrind(folder, kernel, n, inputs)
        name = "Oclgrind" if peer else "Oclgrind, which is not installed"
        yield Row(f"A {n}² {kernel}, checked", _measure(folder, kernel)[0], peer, name, 1 / 50)
    (seconds, memory), (copy, _) = (_measure(folder, "bulk_put", on) for on in ("on", "off"))
    yield Row("A put of 256 MiB, checked", seconds, copy, "its copy", 3)
    yield Row("The memory that it adds", memory, 256, "the bytes put", 0.01, unit="MiB")
    run = partial(run_pytest, ROOT, *SUITE, "--rocshmem-backend=cpu")
    on, off = medians(1, seconds_of(run), seconds_of(partial(run, "--rocshmem-check=off")))
    yield Row("The suite under the checker", on, off, "the checker off", 2)


def at_scale(folder: Path, backend: str) -> Iterator[Row]:
    for test, title in _SCALED.items():
        runs = [[_measure(folder, f"{test}[{tenths}]") for tenths in (1, 10)] for _ in range(3)]
        small, large = np.median(runs, axis=0)
        yield Row(f"{title}, checked", large[0], small[0], "a tenth of it", 15)
        yield Row("The memory that it adds", large[1], small[1], "a tenth of it", 15, unit="MiB")
