"""Who last wrote an element, as `Array.last_writer` tells it."""

from __future__ import annotations

from dataclasses import dataclass, field

from .locations import Line
from .model import Record
from .origins import ACCESSES, lines_of, name_origin


@dataclass(frozen=True)
class Writer:
    """`kernel`, `block`, `thread` and `line` are None for a write by a host or a stream."""

    pe: int
    kernel: str | None
    block: tuple[int, ...] | None
    thread: tuple[int, ...] | None
    line: Line | None  # the innermost of the user's own
    _text: str = field(repr=False, compare=False)

    @classmethod
    def of(cls, origin: Record) -> Writer:
        text = f"the {ACCESSES[origin['access']]}, in {name_origin(origin)}"
        if origin["kernel"] is None:
            return cls(origin["pe"], None, None, None, None, text)
        place = tuple(origin["block"]), tuple(origin["thread"])
        return cls(origin["pe"], origin["kernel"], *place, next(iter(lines_of(origin)), None), text)

    def __str__(self) -> str:
        return self._text
