"""The rows that are measured on a PE, by the tests under in_pe/."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from .commands import ROOT, run_pytest
from .rows import Row

_FILES = {"cpu": ["cpu"], "nvshmem": ["copies", "host_loops"], "rocm": ["copies"]}


def in_pe(folder: Path, backend: str) -> Iterator[Row]:
    for name in dict.fromkeys([backend, "cpu"]):
        files = (f"benchmarks/in_pe/test_{file}.py" for file in _FILES[name])
        reporting = f"--junitxml={folder / 'rows.xml'}", "-ojunit_family=xunit1"
        run_pytest(ROOT, *files, f"--rocshmem-backend={name}", "--rocshmem-check=off", *reporting)
        for found in ElementTree.parse(folder / "rows.xml").iterfind(".//property[@name='row']"):
            yield Row(**json.loads(found.attrib["value"]))
