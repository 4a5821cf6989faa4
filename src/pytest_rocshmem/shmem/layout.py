"""Where an array's elements lie: NumPy's basic indexing, without any memory to touch."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple


class Layout(NamedTuple):
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @classmethod
    def dense(cls, offset: int, shape: tuple[int, ...], itemsize: int) -> Layout:
        strides = (itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return cls(offset, shape, tuple(strides))

    def is_dense(self, itemsize: int) -> bool:
        return 0 in self.shape or not self._runs(itemsize)[1]

    def select(self, index: Any) -> Layout:
        parts = list(index) if isinstance(index, tuple) else [index]
        ellipses = [position for position, part in enumerate(parts) if part is Ellipsis]
        spare = len(self.shape) - sum(part is not None and part is not Ellipsis for part in parts)
        if spare < 0 or len(ellipses) > 1:
            raise IndexError(f"too many indices for an array of shape {self.shape}")
        at = ellipses[0] if ellipses else len(parts)
        parts[at : at + 1] = [slice(None)] * spare

        offset, kept, axes = self.offset, [], zip(self.shape, self.strides, strict=True)
        for part in parts:
            if part is None:
                kept.append((1, 0))
                continue
            length, stride = next(axes)
            if isinstance(part, slice):
                chosen = range(length)[part]
                offset += max(chosen.start, 0) * stride
                kept.append((len(chosen), chosen.step * stride))
            else:
                offset += _position(part, length) * stride
        return Layout(offset, tuple(n for n, _ in kept), tuple(stride for _, stride in kept))

    def ascending(self) -> tuple[Layout, tuple[slice, ...]]:
        """The same elements with no negative stride, and the index that flips values to match."""
        flips = tuple(slice(None, None, -1 if stride < 0 else 1) for stride in self.strides)
        return self.select(flips), flips

    def blocks(self, itemsize: int) -> Iterator[tuple[int, int, int, int]]:
        """Offset, pitch, width and height of the 2-D pieces that hold the elements, in order."""
        width, axes = self._runs(itemsize)
        height, pitch = axes.pop() if axes else (1, width)
        for offsets in product(*(range(0, n * stride, stride) for n, stride in axes)):
            yield self.offset + sum(offsets), pitch, width, height

    def _runs(self, itemsize: int) -> tuple[int, list[tuple[int, int]]]:
        """The bytes in an unbroken run, and the axes along which runs repeat."""
        axes = [axis for axis in zip(self.shape, self.strides, strict=True) if axis[0] != 1]
        width = itemsize
        while axes and axes[-1][1] == width:
            width *= axes.pop()[0]
        return width, axes


def _position(part: Any, length: int) -> int:
    if isinstance(part, bool) or not hasattr(part, "__index__") or getattr(part, "shape", None):
        raise IndexError(
            "a device array takes only integers, slices, ... and None as indices; "
            "index array.numpy() for the rest"
        )
    if not -length <= operator.index(part) < length:
        raise IndexError(f"index {part} is out of bounds for an axis of size {length}")
    return operator.index(part) % length
