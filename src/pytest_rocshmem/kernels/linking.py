"""Joins the device code of several files into one translation, as -fgpu-rdc does."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from ..compiler.cache import Cache, Product
from ..compiler.frontend import Frontend
from ..compiler.inputs import Inputs
from ..compiler.tools import demangled, run_compiler
from ..errors import CompileError
from .translation import Translation

_UNTOUCHED = "--target=amdgcn-amd-amdhsa", "-nogpulib", "-w", "-Xclang", "-disable-llvm-passes"


def link(parts: Sequence[Translation], frontend: Frontend, cache: Cache) -> Translation:
    __tracebackhide__ = True
    if len(parts) == 1:
        return parts[0]

    def build(work: Path) -> Product:
        clang, others = (*frontend.driver, *_UNTOUCHED, "-emit-llvm"), list[str]()
        for number, part in enumerate(parts[1:]):
            run_compiler(*clang, "-c", part.file, "-o", f"{number}.bc", cwd=work)
            others += "-Xclang", "-mlink-bitcode-file", "-Xclang", f"{number}.bc"
        try:
            run_compiler(*clang, "-S", *others, parts[0].file, "-o", "linked.ll", cwd=work)
        except CompileError as error:
            if twice := re.search(r"'(.*)': symbol multiply defined", str(error)):
                raise CompileError(f"two of the files define {demangled(twice[1])}") from None
            raise
        return Product(work / "linked.ll")

    return Translation(
        cache.get(([part.file for part in parts], frontend.identity), build).file,
        list({one.symbol: one for part in parts for one in part.kernels}.values()),
        list({one.symbol: one for part in parts for one in part.variables}.values()),
        next((part.requested for part in parts if part.requested), None),
        Inputs(),
    )
