"""Builds the runtime with the host's C++ compiler."""

from __future__ import annotations

import os
import shlex
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from ...compiler.cache import Cache, Product
from ...compiler.tools import ask, digest, include_line, run_compiler, sources_digest, write_source
from ...errors import CompileError, SetupError
from ..interface import INCLUDE, NATIVE

_HERE = Path(__file__).parent
HEADER_FLAGS = ("-std=c++17", *(f"-I{folder}" for folder in (INCLUDE, NATIVE, _HERE / "runtime")))
_CODE_FLAGS = ("-O2", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing", "-U_FORTIFY_SOURCE")
_PREBUILT = _HERE / "prebuilt"


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]
    version: str

    @classmethod
    def find(cls) -> Compiler:
        chosen = shlex.split(os.environ.get("CXX", ""))
        for command in [chosen] if chosen else [["c++"], ["g++"], ["clang++"]]:
            if program := shutil.which(command[0]):
                return cls((program, *command[1:]), ask(program, *command[1:], "--version"))
        missing = (
            f"CXX names {chosen[0]}, which was not found" if chosen else "there is none on PATH"
        )
        raise SetupError(
            f"the cpu backend needs a C++17 compiler, and {missing}. "
            "Install g++ (11 or newer) or clang++, or set CXX to one."
        )


def compile_runtime(compiler: Compiler, work: Path, flags: Sequence[str] = ()) -> Path:
    # Two units, for two cores. The hooks go with the detector, so that it is inlined into them.
    detector = [*sorted(_HERE.glob("detector/*.cpp")), _HERE / "runtime/hooks.cpp"]
    others = sorted(set(_HERE.glob("runtime/*.cpp")) - set(detector))
    units = {"detector": detector, "runtime": [*sorted(NATIVE.glob("*.cpp")), *others]}

    def compile_unit(name: str) -> str:
        source = write_source(work / f"{name}.cpp", "".join(map(include_line, units[name])))
        run_compiler(
            *compiler.command,
            *HEADER_FLAGS,
            *_CODE_FLAGS,
            *("-Wall", "-Wextra", "-pthread", *flags, "-c", str(source)),
            cwd=work,
        )
        return f"{name}.o"

    with ThreadPoolExecutor() as threads:
        objects = list(threads.map(compile_unit, units))
    linking = "-shared", "-pthread", *objects, "-o", "runtime.so", "-ldl", "-lrt", "-Wl,-z,now"
    run_compiler(*compiler.command, *linking, cwd=work)
    return work / "runtime.so"


def _name_of_build(compiler: Compiler) -> str:
    sources = sources_digest(_HERE / "runtime", _HERE / "detector", NATIVE, INCLUDE)
    return f"runtime-{digest(ascii((compiler, _CODE_FLAGS, sources)).encode())}.so"


def prebuild_runtime(compiler: Compiler) -> Path:
    """Builds it into the package's own folder."""
    file = _PREBUILT / _name_of_build(compiler)
    if not file.exists():
        shutil.rmtree(_PREBUILT, ignore_errors=True)
        _PREBUILT.mkdir()
        with tempfile.TemporaryDirectory(dir=_PREBUILT) as work:
            compile_runtime(compiler, Path(work)).replace(file)
    return file


def build_runtime(compiler: Compiler, cache: Cache) -> Path:
    """The one that came with the package, unless the compiler or the sources are others now."""
    name = _name_of_build(compiler)
    if (_PREBUILT / name).exists():
        return _PREBUILT / name
    try:
        return cache.get(name, lambda work: Product(compile_runtime(compiler, work))).file
    except CompileError as error:
        raise SetupError(
            f"{compiler.command[0]} cannot build the cpu backend. Set CXX to g++ 11 or newer, "
            f"or to clang++.\n{error}"
        ) from None
