"""Stores a vector plainly if all of its threads take part, and not at all if none does.

LLVM gives a conditional store a mask, as after `if (i < n)`. On many processors such a store takes
ten times as long as a plain one, although nearly every mask is full or empty.
"""

from __future__ import annotations

import re

_INTRINSIC = re.compile(r"@(llvm\.masked\.store\.[\w.]+)\((<(\d+) x \w+>)")


def stand_in(declaration: str, name: str) -> str | None:
    """A module that defines a function to be called in the declared one's place, if it has one."""
    if not (found := _INTRINSIC.search(declaration)):
        return None
    intrinsic, vector, count = found.groups()
    mask, bits = f"<{count} x i1>", f"i{count}"
    return f"""
declare void @{intrinsic}({vector}, ptr, {mask})
define void @{name}({vector} %values, ptr %place, {mask} %mask) alwaysinline {{
  %bits = bitcast {mask} %mask to {bits}
  switch {bits} %bits, label %some [ {bits} -1, label %all  {bits} 0, label %done ]
all:
  store {vector} %values, ptr %place, align 1
  br label %done
some:
  call void @{intrinsic}({vector} %values, ptr align 1 %place, {mask} %mask)
  br label %done
done:
  ret void
}}"""
