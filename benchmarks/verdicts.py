"""How long a user waits for a verdict, from each command that the README gives."""

from __future__ import annotations

import itertools
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from pytest_rocshmem.backends.cpu.runtime_build import Compiler, prebuild_runtime
from tests.plugin.project import write_readme_example

from .commands import BARE, ROOT, run_bare, run_pytest
from .rows import Row, medians, seconds_of


def readme_test(folder: Path, backend: str) -> Iterator[Row]:
    prebuild_runtime(Compiler.find())  # as installing does, in case its sources were edited since
    write_readme_example(folder)
    (folder / "test_bare.py").write_text("import numpy, mpi4py.MPI\ndef test_it(): pass\n")
    kernel, edits = folder / "ring.hip", itertools.count(1)
    text = kernel.read_text()

    def run(cache: str = "cache") -> None:
        run_pytest(folder, "test_ring.py::test_ring[pes2]", f"--rocshmem-cache-dir={cache}")

    def edit_and_run() -> None:
        kernel.write_text(text.replace("threadIdx.x == 0", f"threadIdx.x == {next(edits)}"))
        run()

    def run_with_empty_cache() -> None:
        run(tempfile.mkdtemp(dir=folder))

    sides = run_with_empty_cache, edit_and_run, run, partial(run_bare, folder, "test_bare.py")
    on_cpu = backend == "cpu"
    empty, edited, warm, bare = medians(11 if on_cpu else 3, *map(seconds_of, sides))
    for state, seconds, target in (
        ("with an empty cache", empty, 6 if on_cpu else None),
        ("after an edit of its kernel", edited, 2 if on_cpu else None),
        ("with no edit", warm, 1.5 if on_cpu else 3),
    ):
        yield Row(f"The README's test, {state}", seconds, bare, f"an empty test, {BARE}", target)


def ipc_tests(folder: Path, backend: str) -> Iterator[Row]:
    [seconds] = medians(3, seconds_of(partial(run_pytest, ROOT, "-m", "ipc", ranks=2)))
    yield Row("mpirun -n 2 pytest -m ipc, warm", seconds, 7, "a limit", 1)


def fresh_checkout(folder: Path, backend: str) -> Iterator[Row]:
    """The last commit, with no .venv and empty caches."""
    subprocess.run(["git", "clone", "--quiet", ROOT, folder / "checkout"], check=True)
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), "PYTHONPATH": ""}
    command = [folder / "checkout/run-tests", "-qq"]
    seconds = seconds_of(partial(subprocess.run, command, env=environment, check=True))()
    yield Row("./run-tests in a fresh checkout", seconds, 360, "a limit", 1)
