"""Launches one kernel."""

from __future__ import annotations

import itertools
import operator
import struct
from collections.abc import Sequence
from typing import Any

from ..compiler.declarations import KernelDeclaration
from ..shmem.runtime import Runtime
from ..shmem.stream import Stream, handle_of
from .signature import Parameter

Shape = int | Sequence[int]

# PackedLaunch in native/shim.cpp.
_HEADER = struct.Struct("<Q10I")
_MAX_BLOCK = (1024, 1024, 64)
_MAX_GRID = (2**31 - 1, 65535, 65535)


class TooManyWorkgroups(ValueError):
    pass


class Kernel:
    def __init__(
        self, declared: KernelDeclaration, function: int, static_shared: int, runtime: Runtime
    ) -> None:
        self.name = declared.name
        self.function, self.static_shared, self._runtime = function, static_shared, runtime
        self.max_threads = min(runtime.device.bindings.max_threads(function), declared.max_threads)
        self._parameters = list(map(Parameter.of, declared.parameters))
        self._widths = [-(-parameter.size // 8) * 8 for parameter in self._parameters]
        offsets = list(itertools.accumulate(self._widths, initial=0))[:-1]
        self._offsets = struct.pack(f"<{len(offsets)}I", *offsets).ljust(-(-len(offsets) // 4) * 16)

    def __repr__(self) -> str:
        return f"<kernel {self.name}({', '.join(map(str, self._parameters))})>"

    def __call__(
        self,
        *arguments: Any,
        grid: Shape = 1,
        block: Shape = 1,
        stream: Stream | None = None,
        shared_bytes: int = 0,
        cooperative: bool = False,
    ) -> None:
        """Launch the kernel, without waiting for it."""
        __tracebackhide__ = True
        grid, block = self.check_launch(grid, block, shared_bytes, cooperative)
        count, arguments_at = len(self._parameters), _HEADER.size + len(self._offsets)
        if len(arguments) != count:
            raise TypeError(f"{self!r} takes {count} arguments, but {len(arguments)} were given")
        parts = [
            _HEADER.pack(
                self.function, *grid, *block, shared_bytes, cooperative, count, arguments_at
            ),
            self._offsets,
        ]
        runtime = self._runtime
        for index, parameter in enumerate(self._parameters):
            try:
                parts.append(
                    parameter.convert(arguments[index], runtime).ljust(self._widths[index])
                )
            except (TypeError, ValueError, OverflowError) as error:
                raise type(error)(
                    f"argument {index + 1} of {self.name} ({parameter}): {error}"
                ) from None
        launch = b"".join(parts)
        runtime.enqueue(
            f"launching {self.name}", runtime.shim.launch_on_stream, handle_of(stream), launch
        )

    def check_launch(
        self, grid: Shape, block: Shape, shared_bytes: int, cooperative: bool
    ) -> tuple[Sequence[int], Sequence[int]]:
        """Returns the grid and the block, each with three extents."""
        __tracebackhide__ = True
        grid, block = extents("grid", grid, _MAX_GRID), extents("block", block, _MAX_BLOCK)
        threads = block[0] * block[1] * block[2]
        if threads > self.max_threads:
            raise ValueError(
                f"a block of {threads} threads is too large: "
                f"{self.name} can have at most {self.max_threads}"
            )
        most = self._runtime.properties.max_shared_bytes
        if not 0 <= operator.index(shared_bytes) <= most:
            raise ValueError(f"shared_bytes={shared_bytes} is not between 0 and {most}")
        if self.static_shared + shared_bytes > most:
            raise ValueError(
                f"{self.name} has {self.static_shared} bytes of static __shared__ memory, which "
                f"leaves no room for shared_bytes={shared_bytes} in a workgroup's {most}"
            )
        if cooperative:
            bindings = self._runtime.device.bindings
            resident = bindings.resident_workgroups(self.function, threads, shared_bytes)
            if (workgroups := grid[0] * grid[1] * grid[2]) > resident:
                raise TooManyWorkgroups(
                    f"a cooperative launch needs all its {workgroups} workgroups resident, and "
                    f"only {resident} can be: keep the grid within pe.max_resident_workgroups"
                )
        return grid, block


def extents(name: str, shape: Shape, limits: tuple[int, int, int]) -> Sequence[int]:
    __tracebackhide__ = True
    if type(shape) is int and 0 < shape <= limits[0]:
        return shape, 1, 1
    try:
        given = [operator.index(n) for n in (shape if isinstance(shape, Sequence) else [shape])]
    except TypeError:
        given = []
    if not 0 < len(given) <= 3:
        raise TypeError(f"{name}={shape!r} is not an integer or a tuple of up to three")
    if not all(0 < extent <= limit for extent, limit in zip(given, limits, strict=False)):
        raise ValueError(f"{name}={shape!r} is not between 1 and {limits} in x, y and z")
    return (*given, 1, 1)[:3]
