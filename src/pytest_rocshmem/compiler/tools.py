"""Runs compilers and other programs."""

from __future__ import annotations

import ctypes
import hashlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from functools import cache
from operator import attrgetter
from pathlib import Path

from ..errors import CompileError, SetupError

_SOURCE_SUFFIXES = (".h", ".hpp", ".cpp", ".cu", ".cuh", ".hip", ".py")
_GENERATED_FOLDERS = ("__pycache__", "prebuilt")


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:32]


def run_tool(
    command: Sequence[str | Path], cwd: Path, env: Mapping[str, str] | None = None
) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(
        command,
        cwd=cwd,
        # In English, because some of what it says is parsed.
        env={**os.environ, "TMPDIR": str(cwd), "LANGUAGE": "C", **(env or {})},
        stdin=subprocess.DEVNULL,
        capture_output=True,
    )


def run_compiler(*command: str | Path, cwd: Path, env: Mapping[str, str] | None = None) -> str:
    __tracebackhide__ = True
    done = run_tool(command, cwd, env)
    if done.returncode:
        message = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise CompileError(message or f"{command[0]} ended with status {done.returncode}")
    return os.fsdecode(done.stdout)


@cache
def ask(*command: str | Path) -> str:
    """What a program says about itself or the machine."""
    try:
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise SetupError(f"cannot run {command[0]}: {error}") from None
    if done.returncode:
        raise SetupError(f"{command[0]} failed: {os.fsdecode(done.stderr or done.stdout).strip()}")
    return os.fsdecode(done.stdout).strip()


@cache
def sources_digest(*folders: Path) -> str:
    """Stands for the plugin's own sources in a cache key."""
    return digest("".join(map(_folder_digest, map(str, folders))).encode())


@cache
def _folder_digest(folder: str) -> str:
    """Every PE reads hundreds of files here as it starts, and pathlib would double the time."""
    contents = []
    for entry in sorted(os.scandir(folder), key=attrgetter("name")):
        if entry.name.endswith(_SOURCE_SUFFIXES):
            with open(entry, "rb", buffering=0) as file:  # noqa: PTH123
                contents.append(file.read())
        elif entry.is_dir() and entry.name not in _GENERATED_FOLDERS:
            contents.append(_folder_digest(entry.path).encode())
    return digest(b"\0".join(contents))


def demangled(symbol: str) -> str:
    demangle = ctypes.CDLL("libstdc++.so.6").__cxa_demangle
    demangle.restype = ctypes.c_char_p
    name = os.fsencode(symbol)
    return os.fsdecode((name.startswith(b"_Z") and demangle(name, None, None, None)) or name)


def include_line(path: Path) -> str:
    if '"' in str(path) or "\n" in str(path):
        raise CompileError(
            f"C++ cannot include {str(path)!r}: rename it without quotes or newlines"
        )
    return f'#include "{path}"\n'


def write_source(path: Path, text: str) -> Path:
    path.write_bytes(os.fsencode(text))
    return path
