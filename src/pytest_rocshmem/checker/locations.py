"""Finds the user's own lines for a code address in a PE's process."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ..compiler.tools import run_compiler
from ..errors import CompileError

ROW_FILE = "a row of threads"  # the source file of the loop around a kernel

_PLUGIN = re.escape(str(Path(__file__).parents[1] / "backends"))
_BUILTINS = re.escape(str(Path(__file__).parents[1] / "compiler"))
_NOT_THE_USERS = re.compile(rf"^({_PLUGIN}|{_BUILTINS}|/usr/(include|lib)/|\?\?)|{ROW_FILE}$")


class Line(NamedTuple):
    file: str
    number: int  # 0 if it is not known

    def __str__(self) -> str:
        return f"{self.file}:{self.number}" if self.number else self.file

    @property
    def text(self) -> str:
        try:
            lines = Path(self.file).read_bytes().splitlines()
            return lines[self.number - 1].decode("utf-8-sig", "replace").strip()
        except (OSError, IndexError):
            return ""


def lines_at(process: int, return_address: int) -> list[Line]:
    """The innermost first, and then the calls that it was inlined through."""
    if not return_address:
        return []
    try:
        module, inode, base = _module_at(process, return_address)
        return _lines_in(module, inode, return_address - base)
    except (OSError, LookupError, CompileError) as error:
        return [Line(f"address {return_address:#x} ({error})", 0)]


def lines_in_module(module: str, return_offset: int) -> list[Line]:
    """The same for a kernel's binary, whose process may have ended."""
    try:
        return _lines_in(module, 0, return_offset)
    except (OSError, CompileError) as error:
        return [Line(f"offset {return_offset:#x} ({error})", 0)]


@cache
def _lines_in(module: str, inode: int, return_offset: int) -> list[Line]:
    """The inode tells apart the files in memory that have had one name."""
    asking = "addr2line", "--inlines", "--exe", module, hex(return_offset - 1)
    frames = run_compiler(*asking, cwd=Path("/"))
    places = (frame.split(" (discriminator")[0].rpartition(":") for frame in frames.splitlines())
    lines = [Line(file, int(number) if number.isdigit() else 0) for file, _, number in places]
    return [line for line in lines if not _NOT_THE_USERS.search(line.file)] or lines[:1]


def _module_at(process: int, address: int) -> tuple[str, int, int]:
    """Its file, that file's inode, and its base."""
    bases: dict[str, int] = {}
    for line in os.fsdecode(Path(f"/proc/{process}/maps").read_bytes()).splitlines():
        span, _, _, _, inode, *path = line.split(maxsplit=5)
        start, end = (int(bound, 16) for bound in span.split("-"))
        bases.setdefault(inode, start)
        if path and start <= address < end:
            if path[0].startswith("/memfd:"):  # host code
                path = [
                    str(one) for one in Path(f"/proc/{process}/fd").iterdir() if _is(one, inode)
                ]
            return path[0], int(inode), bases[inode]
    raise LookupError("it is in no module")


def _is(descriptor: Path, inode: str) -> bool:
    with suppress(OSError):  # it may be closed meanwhile
        return str(descriptor.readlink()).startswith("/memfd:") and descriptor.stat().st_ino == int(
            inode
        )
    return False
