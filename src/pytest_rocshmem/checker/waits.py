"""Words for what stuck threads wait for."""

from __future__ import annotations

import struct

from ..type_table import NUMBERS
from .model import COMPARISONS, Record
from .origins import name_origin

_MOST_PER_PE = 4
_ONE, _ALL, _SIGNAL = 1, 2, 5  # of the runtime's kinds of wait


def describe_pes(pes: list[Record]) -> list[str]:
    lines: list[str] = []
    for rank, pe in enumerate(pes):
        threads = [wait for wait in pe["waits"] if wait["kind"] != "residency"]
        launches = [wait for wait in pe["waits"] if wait["kind"] == "residency"]
        lines += map(describe_wait, [*threads[:_MOST_PER_PE], *launches[:_MOST_PER_PE]])
        if more := len(threads[_MOST_PER_PE:]) + pe["left_out"]:
            lines.append(f"  PE {rank} has {more} more waits")
        if not pe["waits"]:
            lines.append(f"  PE {rank} has finished its work, and waits for the others")
    return lines


def describe_wait(wait: Record) -> str:
    if wait["kind"] == "residency":
        return (
            "  PE {pe}: {waiting} workgroups of {kernel} cannot start, because only {resident} "
            "can be resident".format_map(wait)
        )
    if "at" in wait:
        waiter = name_origin(wait["at"])
    else:
        waiter = f"PE {wait['pe']}, {'on a stream' if wait['on_stream'] else 'on the host'}"
    goal, seen = goal_of(wait)
    return f"  {waiter}, waits for {goal}" + (f", and sees {seen}" if seen else "")


def goal_of(wait: Record) -> tuple[str, str | None]:
    """What is waited for, and for a wait on a variable, the value that it has."""
    if wait["kind"] == "member":
        article = "an" if wait["name"].startswith("a") else "a"
        return "PE {member} to join {0} {name} on a team of {size}".format(article, **wait), None
    if wait["kind"] == "start":
        return "rank {rank} of {size} to start rocSHMEM with the same id".format_map(wait), None
    if wait["kind"] == "grid":
        return f"{wait['missing']} more workgroups to reach a grid-wide sync", None
    if wait["kind"] == "memory":
        reading = f" that keeps reading {_value(wait['seen'], 'uint64')}"
        return "memory to change, in a loop" + reading * bool(wait["address"]), None
    which = f"element {wait['index']}" if wait["wait"] == _ALL else "a value"
    if wait["wait"] not in (_ONE, _ALL, _SIGNAL):
        which = f"one of {wait['count']} elements"
    wanted, seen = (_value(wait[name], NUMBERS[wait["number"]]) for name in ("wanted", "seen"))
    return f"{which} to be {COMPARISONS[wait['comparison']]} {wanted}", seen


def _value(bits: int, number: str) -> str:
    size = int(number.lstrip("bfloatuin")) // 8
    raw = bits.to_bytes(8, "little")[:size]
    if "float" in number:
        raw = b"\0\0" + raw if number == "bfloat16" else raw
        text = f"{struct.unpack({2: '<e', 4: '<f', 8: '<d'}[len(raw)], raw)[0]:g}"
    else:
        text = str(int.from_bytes(raw, "little", signed=number.startswith("int")))
    return text if len(text) == 1 else f"{text} ({bits:#x})"
