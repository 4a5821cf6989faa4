"""Which lines of device code have run. The PEs write that into files, which outlive a crash.

A file has a binary's lines as JSON, a line break, and then a byte for each that its code sets.
"""

from __future__ import annotations

import ctypes
import json
import mmap
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

VARIABLE = "PYTEST_ROCSHMEM_COVERAGE"  # the folder of those files
LINES, HITS = "pytest_rocshmem_lines", "pytest_rocshmem_hits"  # the symbols of a binary

Coverage = dict[str, dict[int, bool]]  # by file and line


def folder_for(output: Path) -> Path:
    """All processes of a run find it without being told."""
    return output.with_name(f".{output.name}.parts")


class Tables:
    """Those of one PE."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Python's own would hold a descriptor for each, and unmap it while a kernel may still run.
        self._map = ctypes.CDLL(None, use_errno=True).mmap
        self._map.argtypes = ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long
        self._map.restype = ctypes.c_ssize_t

    def load(self, load_module: Callable[[bytes], tuple[int, ...]], file: bytes) -> tuple[int, ...]:
        status, *results = load_module(file)
        if not status:
            self._attach(ctypes.CDLL(os.fsdecode(file)))
        return status, *results

    def _attach(self, binary: ctypes.CDLL) -> None:
        if (hits := ctypes.c_void_p.in_dll(binary, HITS)).value:
            return
        lines = ctypes.string_at(ctypes.addressof(ctypes.c_char.in_dll(binary, LINES))) + b"\n"
        count = len(json.loads(lines))
        descriptor, name = tempfile.mkstemp(dir=self._folder)
        with os.fdopen(descriptor, "r+b") as file:
            file.write(lines + bytes(count))
            file.flush()
            table = self._map(
                None, file.tell(), mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED, descriptor, 0
            )
        if table == -1:
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), name)
        Path(name).rename(f"{name}.hits")  # only now is it whole
        hits.value = table + len(lines)


def read(folder: Path) -> Coverage:
    coverage: Coverage = {}
    for part in folder.glob("*.hits"):
        lines, _, hits = part.read_bytes().partition(b"\n")
        for (file, number), hit in zip(json.loads(lines), hits, strict=True):
            known = coverage.setdefault(file, {})
            known[number] = known.get(number, False) or bool(hit)
    return {file: dict(sorted(lines.items())) for file, lines in sorted(coverage.items())}
