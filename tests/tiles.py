"""The layouts of the tile tests, and which elements each one selects."""

from typing import NamedTuple

import numpy as np


class Layout(NamedTuple):
    name: str
    dest_strides: tuple
    source_strides: tuple
    start: tuple
    boundary: tuple

    def table(self):
        return np.array(self[1:], np.int32)

    def places(self):
        """The flat indices of the tile's elements, in dest and in source."""
        coordinates = np.mgrid[*map(slice, self.start, self.boundary)]
        return [np.tensordot(strides, coordinates, 1).ravel() for strides in self[1:3]]

    @property
    def stacking(self):
        """How many elements apart an allgather puts the members' tiles."""
        return (self.boundary[0] - self.start[0]) * self.dest_strides[0]

    @property
    def size(self):
        """Enough elements for either tensor, and some more that must stay untouched."""
        return int(np.dot(np.maximum(*self[1:3]), self.boundary)) + 3

    def require(self, uses, function):
        """Skip, or expect a failure, as the library needs."""
        uses(function)
        uses("tiles")
        if len(self.start) > 2:
            uses("tile of three dimensions")
        elif any(self.start) and "reduce" not in function:
            uses("tile start")


DENSE = Layout("dense", (16, 1), (16, 1), (0, 0), (16, 16))
ROWS = Layout("rows", (80, 1), (71, 1), (0, 0), (5, 67))
WINDOW = Layout("window", (12, 1), (9, 1), (2, 3), (7, 8))
SCATTERED = Layout("scattered", (23, 2), (40, 3), (0, 0), (6, 11))
LAYOUTS = [
    DENSE,
    ROWS,
    WINDOW,
    Layout("columns", (1, 9), (1, 11), (0, 0), (7, 5)),
    Layout("transposed", (1, 7), (5, 1), (0, 0), (7, 5)),
    SCATTERED,
    Layout("empty", (8, 1), (8, 1), (0, 0), (4, 0)),
    Layout("1d", (1,), (1,), (0,), (1001,)),
    Layout("1d_scattered", (2,), (3,), (0,), (101,)),
    Layout("3d", (24, 6, 1), (30, 6, 1), (1, 0, 0), (4, 3, 6)),
]
