"""Reads the GPU code that Clang has embedded in a shared library."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from elftools.elf.elffile import ELFFile

from ...errors import CompileError

_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
_COUNT = struct.Struct("<Q")
_ENTRY = struct.Struct(
    "<3Q"
)  # where the code is, its size, and the length of the name that follows


def _entries(bundle: bytes) -> Iterator[tuple[str, bytes]]:
    [count] = _COUNT.unpack_from(bundle, len(_MAGIC)) if bundle.startswith(_MAGIC) else [0]
    position = len(_MAGIC) + _COUNT.size
    for _ in range(count):
        start, size, length = _ENTRY.unpack_from(bundle, position)
        position += _ENTRY.size + length
        yield bundle[position - length : position].decode(), bundle[start : start + size]


def code_object(library: Path, architecture: str) -> bytes:
    """The code for a GPU such as gfx942:sramecc+:xnack-. Code that omits a feature suits both."""
    with library.open("rb") as file:
        elf: Any = ELFFile(file)
        entries = dict(_entries(elf.get_section_by_name(".hip_fatbin").data()))
    processor, *features = architecture.split(":")
    for name in sorted(entries, key=lambda name: -name.count(":")):
        target, *required = name.split(":")
        if target.endswith(f"-{processor}") and set(required) <= set(features):
            return entries[name]
    raise CompileError(f"the link gave no code for {architecture}, but only {list(entries)}")


def kernel_symbols(code: bytes) -> list[str]:
    elf: Any = ELFFile(io.BytesIO(code))
    names = (symbol.name for symbol in elf.get_section_by_name(".dynsym").iter_symbols())
    return sorted(name.removesuffix(".kd") for name in names if name.endswith(".kd"))
