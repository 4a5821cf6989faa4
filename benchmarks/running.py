"""What it costs to run tests, as whole commands."""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .commands import BARE, DEPENDENCIES, ROOT, run_bare, run_pytest
from .rows import Row, medians, seconds_of

SUITE = ("tests/ipc", "tests/primitives", "tests/collectives")

_MANY = '@pytest.mark.parametrize("n", range({count}))\n'
_OUR_TESTS = f"import numpy, pytest\n{_MANY}def test_it(pe, n): pass\n"
_BARE_TESTS = f"import numpy, pytest\nfrom mpi4py import MPI\n{_MANY}def test_it(n): pass\n"
_ISOLATED_TESTS = (
    f"import pytest\n@pytest.mark.mpi(ranks=2)\n{_MANY}def test_it(mpi_ranks, n): pass\n"
)
_RESIDENT = """
import re, pathlib, numpy
from mpi4py import MPI
def test_it({fixtures}):
    kibibytes = re.search(r"VmRSS:\\s+(\\d+)", pathlib.Path("/proc/self/status").read_text())[1]
    pathlib.Path(f"rss{{MPI.COMM_WORLD.rank}}").write_text(kibibytes)
"""


def _tests(folder: Path, name: str, text: str, count: int = 1) -> str:
    (folder / f"test_{name}_{count}.py").write_text(text.replace("{count}", str(count)))
    return f"test_{name}_{count}.py"


def cost_of_a_test(folder: Path, backend: str) -> Iterator[Row]:
    install = ["pip", "install", "--quiet", "--no-deps", "--target", "peer", "pytest-isolate-mpi"]
    subprocess.run([sys.executable, "-m", *install], cwd=folder, check=True, capture_output=True)
    isolate = partial(run_pytest, plugins=(), PYTHONPATH=str(folder / "peer"))

    def each(run: Callable[..., str], name: str, text: str, count: int) -> Callable[[], float]:
        many, one = (
            seconds_of(partial(run, folder, _tests(folder, name, text, n))) for n in (count, 1)
        )
        return lambda: (many() - one()) / (count - 1)

    ours, bare, isolated = medians(
        3,
        each(run_pytest, "ours", _OUR_TESTS, 5000),
        each(run_bare, "bare", _BARE_TESTS, 5000),
        each(isolate, "isolated", _ISOLATED_TESTS, 11),
    )
    yield Row("One more 2-PE test", ours, isolated, "pytest-isolate-mpi", 1 / 200)
    yield Row("One more 2-PE test", ours, bare, BARE, 1.5)


def no_pe_test(folder: Path, backend: str) -> Iterator[Row]:
    for count in (1, 2000):
        file = _tests(folder, "plain", f"import pytest\n{_MANY}def test_it(n): pass\n", count)
        ours, without = medians(
            31 if count == 1 else 9,
            seconds_of(partial(run_pytest, folder, file)),
            seconds_of(partial(run_pytest, folder, file, plugins=DEPENDENCIES)),
        )
        yield Row(f"No PE test, {count} other", ours, without, "no plugin", 1.05)


def idle_memory(folder: Path, backend: str) -> Iterator[Row]:
    def resident(run: Callable[..., str], fixtures: str, *options: str) -> float:
        run(folder, _tests(folder, "rss", _RESIDENT.format(fixtures=fixtures)), *options)
        return max(int(file.read_text()) for file in folder.glob("rss?")) / 1024

    ours, bare = resident(run_pytest, "pe", "--rocshmem-backend=cpu"), resident(run_bare, "")
    yield Row("An idle cpu PE's memory", ours, bare, "a rank with NumPy", 1.5, unit="MiB")


def whole_suite(folder: Path, backend: str) -> Iterator[Row]:
    count = run_pytest(ROOT, *SUITE, "--collect-only", "-q").count("::")
    ours, bare = medians(
        1,
        seconds_of(partial(run_pytest, ROOT, *SUITE)),
        seconds_of(partial(run_bare, folder, _tests(folder, "bare", _BARE_TESTS, count))),
    )
    if backend == "cpu":
        yield Row(f"The suite's {count} cases", ours, bare, f"as many empty, {BARE}", 30)
    else:
        yield Row(f"2,000 of the suite's {count} cases", ours * 2000 / count, 60, "a limit", 1)
