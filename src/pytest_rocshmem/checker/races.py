"""Words for two accesses that nothing orders, and for the edge that is missing between them."""

from __future__ import annotations

from .model import Kind, Reach, Record
from .origins import name_origin, show_access
from .places import ArrayFinder, name_place

# An access that may go on after its call gives the finding its name.
_OPERATIONS = {
    Kind.PUT_DEST: ("undelivered put", "a put may still be writing"),
    Kind.NBI_GET_DEST: ("unfinished get", "an nbi get may still be writing"),
    Kind.NBI_PUT_SOURCE: ("source reused", "an nbi put may still be reading"),
    Kind.NBI_GET_SOURCE: ("source reused", "an nbi get may still be reading"),
    Kind.REMOTE_ATOMIC: ("undelivered atomic", "an atomic may still update"),
    Kind.SIGNAL: ("undelivered signal", "a signal may still update"),
    Kind.COLLECTIVE_DEST: ("collective in progress", "a collective may be writing"),
    Kind.COLLECTIVE_SOURCE: ("collective in progress", "a collective may be reading"),
}

_LUCKY_LOCK = "A lock ordered these in this run, but its two holders could come in the other order."

# By the names that the detector gives them.
_EDGES = {
    "step": "These are two lanes of one wave, and they take no step together between the two, "
    "such as a fence, a shuffle or __syncthreads.",
    "sides": "These are two lanes of one wave, on different sides of a branch. The compiler may "
    "put either side first, so only a step after the branch orders them.",
    "lock": f"{_LUCKY_LOCK} The second is not made while the lock is held.",
    "acquire in lock": f"{_LUCKY_LOCK} The first needs to be made while the lock is held, and "
    "after an acquire at a scope that holds both threads, such as __threadfence.",
    "release in lock": f"{_LUCKY_LOCK} The second needs a release that covers it before the lock "
    "is given back, such as __threadfence, or a quiet for a put.",
    "barrier": "There is no __syncthreads between these.",
    "barrier after wait": "Another wave of this workgroup has waited for the first access, but "
    "there is no __syncthreads between that wait and the second.",
    "barrier before flag": "Another wave of the first workgroup has sent a flag, but there is no "
    "__syncthreads between the first access and that wave's fence.",
    "completion": "The first was issued earlier, but nothing completes it. It needs a quiet or a "
    "barrier on its context, or a fence between it and the flag that announces it.",
    "get completion": "The get was issued earlier, but only a quiet on its context completes it.",
    "context": "A fence or quiet came between these, but on another context than the first's.",
    "quiet after fence": "A fence came between these, but that orders only later puts and "
    "atomics to the same PE on the same context. This needs a quiet.",
    "flush": "The store went to another PE's memory, and no __threadfence_system or other release "
    "at system scope came between it and what announced it.",
    "release": "A flag from the first workgroup was seen, but no release that covers the first "
    "access came before it, such as __threadfence, or __threadfence_system for another PE.",
    "acquire": "The first was released and its flag was seen, but no acquire at a scope that "
    "holds both threads comes before the second.",
    "release at agent scope": "The release is at agent scope, and the second is on another PE.",
    "release at workgroup scope": "The release is at workgroup scope, and the second is in "
    "another workgroup.",
    "between workgroups": "Nothing orders these two workgroups. A flag between them needs a "
    "release before it and an acquire after it, both at agent scope, such as __threadfence.",
    "between streams": "Nothing orders these: no event, and no wait by the host.",
    "between PEs": "Nothing orders these two PEs here: no barrier, and no flag or signal that is "
    "sent after the one and waited for before the other. A flag that HIP code sets needs a "
    "release and an acquire at system scope.",
    "atomic type": "Atomics on the same bytes must have the same size and type.",
    "rival": "A wait came between these, but it could have ended without the first.",
}


def rule_of(race: Record) -> str:
    operation = _operation(race)
    return _OPERATIONS[operation][0] if operation else "data race"


def describe(race: Record, find_array: ArrayFinder) -> list[str]:
    operation = _operation(race)
    headline = "nothing orders two accesses to the same bytes"
    if operation:
        headline = f"an access touches bytes that {_OPERATIONS[operation][1]}"
    lines = [
        headline,
        f"  The bytes are {name_place(race['place'], find_array)}",
        show_access(race["earlier"]),
        show_access(race["later"]),
        f"  {_missing_edge(race)}",
    ]
    if "rival" in race:
        rival = name_origin(race["rival"] | {"code": 0})
        lines.append(f"  A later update would have ended it too, from {rival}")
    return lines


def _operation(race: Record) -> Kind | None:
    kinds = (Kind(race[which]["access"]) for which in ("earlier", "later"))
    return min((kind for kind in kinds if kind in _OPERATIONS), key=_rank, default=None)


def _rank(kind: Kind) -> int:
    return list(_OPERATIONS).index(kind)


def _missing_edge(race: Record) -> str:
    missing, kind = race["missing"], race["earlier"]["access"]
    if missing == "atomic scope":
        narrowest = Reach(min(race["earlier"]["reach"], race["later"]["reach"])).name.lower()
        other = {Reach.SYSTEM: "on another PE", Reach.AGENT: "in another workgroup"}
        where = other.get(race["apart"], "another thread")
        return f"One is atomic only at {narrowest} scope, and the other is {where}."
    if missing == "completion" and kind in (Kind.NBI_GET_DEST, Kind.NBI_GET_SOURCE):
        missing = "get completion"
    is_collective = _operation(race) in (Kind.COLLECTIVE_DEST, Kind.COLLECTIVE_SOURCE)
    return _EDGES[missing] + " A collective has no barrier on entry." * is_collective
