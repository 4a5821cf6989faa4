"""The `kernels` fixture."""

from __future__ import annotations

import os
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..compiler.frontend import Options
from ..errors import CompileError
from ..shmem.runtime import Runtime
from .module import Module
from .translation import Recipe

StrPath = str | os.PathLike[str]


class Kernels:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._modules: dict[tuple[Recipe, ...], Module] = {}

    def __repr__(self) -> str:
        return "<kernels>"

    def load(
        self,
        path: StrPath | Iterable[StrPath],
        *,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[StrPath] = (),
        flags: Iterable[str] = (),
    ) -> Module:
        """Compile a file, or link several. Relative paths start at the calling file's folder."""
        __tracebackhide__ = True
        folder = _calling_folder()
        if not (files := _paths(folder, path)):
            raise ValueError("kernels.load needs at least one file")
        for file in files:
            if not file.is_file():
                raise FileNotFoundError(f"there is no kernel file {file}")
        return self._module(files, defines, _folders(folder, include_dirs), flags)

    def compile(
        self,
        source: str,
        *,
        defines: Mapping[str, object] | None = None,
        include_dirs: Iterable[StrPath] = (),
        flags: Iterable[str] = (),
    ) -> Module:
        """Compile HIP text. It can include headers that lie beside the calling file."""
        __tracebackhide__ = True
        folder = _calling_folder()
        return self._module([source], defines, (*_folders(folder, include_dirs), folder), flags)

    def _module(
        self,
        sources: Iterable[Path | str],
        defines: Mapping[str, object] | None,
        include_dirs: tuple[Path, ...],
        flags: Iterable[str],
    ) -> Module:
        __tracebackhide__ = True
        words = tuple(shlex.split(flags) if isinstance(flags, str) else flags)
        macros = tuple(_macro(name, value) for name, value in (defines or {}).items())
        options = Options(include_dirs, words, macros)
        recipes = tuple(Recipe(source, options) for source in dict.fromkeys(sources))
        try:
            if recipes not in self._modules or not self._modules[recipes]._renew():
                self._modules[recipes] = Module(recipes, self._runtime)
        except CompileError as error:
            raise CompileError(str(error)) from None
        return self._modules[recipes]


def _calling_folder() -> Path:
    return Path(sys._getframe(2).f_code.co_filename).absolute().parent


def _paths(base: Path, given: StrPath | Iterable[StrPath]) -> tuple[Path, ...]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return tuple(base / path for path in paths)


def _folders(base: Path, given: Iterable[StrPath]) -> tuple[Path, ...]:
    __tracebackhide__ = True
    folders = _paths(base, given)
    for folder in folders:
        if not folder.is_dir():
            raise FileNotFoundError(f"include_dirs names {folder}, which is no folder")
    return folders


def _macro(name: str, value: object) -> tuple[str, str]:
    __tracebackhide__ = True
    text = "1" if value is None else str(int(value) if isinstance(value, bool) else value)
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w, .]*\))?", name) or "\n" in text:
        raise ValueError(
            f"defines={{{name!r}: {value!r}}} is not a macro's name and one line of text"
        )
    return name, text
