"""Finds device functions in Clang's dump of a syntax tree, where unused templates are too."""

from __future__ import annotations

import re
from collections.abc import Iterator

# The dump leaves out the file and the line of a place if they are those of the one before.
_PLACE = r"(<invalid sloc>|col:\d+|.+?:\d+:\d+)"
_NODE = re.compile(
    rf"^([|` ]*)-(?:\w+: )?(\w+) (?:(?:prev |parent )?0x\w+ )*<{_PLACE}(?:, {_PLACE})?>(.*)",
    re.MULTILINE,
)
_FUNCTION = re.compile(r"(Function|CXX(Method|Constructor|Destructor|Conversion))Decl")
_ON_DEVICE = ("CUDAGlobalAttr", "CUDADeviceAttr")


def device_functions(dump: str) -> Iterator[tuple[str, int]]:
    """Where the name is spelled of each that has a body, and that the source gives the device."""
    file, line = "", 0
    around: list[tuple[int, tuple[str, int], bool]] = []  # depth, place, has a body
    for indentation, kind, first, last, rest in _NODE.findall(dump):
        name = re.match(f" {_PLACE}", rest) if kind.endswith("Decl") else None
        for place in (first, last, name[1] if name else ""):
            if found := re.fullmatch(r"(.+):(\d+):\d+", place):
                file, line = file if found[1] == "line" else found[1], int(found[2])
        while around and around[-1][0] >= len(indentation):
            around.pop()
        if around and around[-1][0] == len(indentation) - 2:
            depth, function, has_body = around[-1]
            around[-1] = depth, function, has_body or kind == "CompoundStmt"
            if has_body and kind in _ON_DEVICE and "Implicit" not in rest:
                yield function
        if _FUNCTION.fullmatch(kind):
            around.append((len(indentation), (file, line), False))
