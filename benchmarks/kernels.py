"""The rows that are measured on a PE, by the tests under in_pe/."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

from .commands import ROOT, run_pytest
from .rows import Row

_FILES = {"cpu": ["cpu"], "nvshmem": ["copies", "host_loops"], "rocm": ["copies"]}


def _rows(folder: Path, backend: str, names: Iterable[str], **variables: str) -> Iterator[Row]:
    files = (f"benchmarks/in_pe/test_{name}.py" for name in names)
    options = f"--rocshmem-backend={backend}", "--rocshmem-check=off", "-ojunit_family=xunit1"
    run_pytest(ROOT, *files, *options, f"--junitxml={folder / 'rows.xml'}", **variables)
    for found in ElementTree.parse(folder / "rows.xml").iterfind(".//property[@name='row']"):
        yield Row(**json.loads(found.attrib["value"]))


def in_pe(folder: Path, backend: str) -> Iterator[Row]:
    for name in dict.fromkeys([backend, "cpu"]):
        yield from _rows(folder, name, _FILES[name])


def beside_pocl(folder: Path, backend: str) -> Iterator[Row]:
    install = ["pip", "install", "--only-binary=:all:", "--target", "peer", "pyopencl"]
    subprocess.run([sys.executable, "-m", *install], cwd=folder, check=False, capture_output=True)
    path = filter(None, [os.environ.get("PYTHONPATH"), str(folder / "peer")])
    yield from _rows(folder, "cpu", ["pocl"], PYTHONPATH=os.pathsep.join(path))
