"""Joins the four accesses into which the compiler has split a copy of an `int4` or a `float4`.

One access takes a quarter of their time to check, and a quarter of their shadow memory.
"""

from __future__ import annotations

import itertools
import re

from ....compiler import ir

_VALUE = rf"%{ir.NAME}"


def _four_of(access: str) -> re.Pattern[str]:
    """`access` is the start of an instruction up to its pointer, with a group for its value."""
    lines = [rf"  {access.format(0, '(?P<type>i32|float)')}, ptr (?P<to>{_VALUE}), align 16"]
    lines[0] += r"(?P<place>(?:, !dbg !\d+)?)\n"
    for lane in (1, 2, 3):
        lines += (
            rf"  (?P<at{lane}>{_VALUE}) = getelementptr inbounds i8, ptr (?P=to), i64 {4 * lane}",
            rf"(?P=place)\n  {access.format(lane, '(?P=type)')}, ptr (?P=at{lane}), align \d+",
            r"(?P=place)\n",
        )
    return re.compile("".join(lines))


_LOADS = _four_of(rf"(?P<value{{0}}>{_VALUE}) = load {{1}}")
_STORES = _four_of(r"store {1} (?P<value{0}>[^\s,]+)")


def join_vectors(module: ir.Module) -> None:
    names = (f"%joined.{number}" for number in itertools.count())

    def join(found: re.Match[str]) -> str:
        kind, whole = found["type"], next(names)
        vector, where = f"<4 x {kind}>", f"ptr {found['to']}, align 16{found['place']}"
        values = [found[f"value{lane}"] for lane in range(4)]
        lines = [line.strip() for line in found[0].splitlines()[1::2]]  # the other addresses
        if found.re is _LOADS:
            lines.append(f"{whole} = load {vector}, {where}")
            for lane, value in enumerate(values):
                lines.append(f"{value} = extractelement {vector} {whole}, i32 {lane}")
        else:
            so_far = "poison"
            for lane, value in enumerate(values):
                insertion = f"insertelement {vector} {so_far}, {kind} {value}, i32 {lane}"
                lines.append(f"{(so_far := f'{whole}.{lane}')} = {insertion}")
            lines.append(f"store {vector} {so_far}, {where}")
        return "".join(f"  {line}\n" for line in lines)

    for function in module.definitions:
        function.body = _STORES.sub(join, _LOADS.sub(join, function.body or ""))
