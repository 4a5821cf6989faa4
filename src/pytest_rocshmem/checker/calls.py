"""Words for a wrong call, and for a kernel that has failed."""

from __future__ import annotations

import os
import signal

from .model import Record
from .origins import ACCESSES, name_thread, show_origin

_SCOPES = ("thread", "wave", "workgroup")

# The kind of a record is the name of its rule, except for these.
RULES = {
    "bad constant": "bad argument",
    "inverted tile": "bad argument",
    "root out of range": "PE out of range",
    "mismatched counts": "mismatched collectives",
}

_TEMPLATES = {
    "not symmetric": "the {role} at {address:#x} is not in this PE's symmetric heap",
    "misaligned address": "the {role} at {address:#x} needs {bytes}-byte alignment",
    "bad constant": "{value} is not a {prefix} constant",
    "inverted tile": "in dimension {dimension}, the tile's boundary, {boundary}, is before its "
    "start, {start}",
    "mismatched counts": "this alltoallv expects {expected} bytes from PE {sender}, which sends "
    "{sent}",
    "root out of range": "the root, {root}, is not in the team of {size}",
    "PE out of range": "PE {target} is not in the context's team of {size}",
    "incomplete scope": "only {present} of the {group}'s {all} threads reached {call} that all "
    "must call",
    "differing arguments": "{peer} gives other arguments than this thread to {other[call]} of "
    "the whole {group}",
    "divergent workgroup": "this thread is in {call}, while {peer} is in {other[call]}",
    "absent lane": "a shuffle reads lane {lane}, which takes no part in it",
    "leaked context": "the kernel ended without destroying the one that was created",
    "not cooperative": "a grid-wide sync needs a launch with cooperative=True",
    "assertion": "assert({expression}) failed at {file}:{line}",
    "checker limit": "the checker has reached its limit of {of}, and cannot judge this test. "
    "Make the test smaller, or call pe.synchronize() between its parts.",
}


def describe(record: Record) -> list[str]:
    lines = [_headline(record)]
    lines += [show_origin(record["at"])] if "at" in record else []
    if record["kind"] in ("divergent workgroup", "mismatched collectives"):
        lines.append(show_origin(record["other"], "The other is in"))
    return lines


def _headline(record: Record) -> str:
    match record["kind"]:
        case "invalid team" if record["handle"]:
            return "the team was destroyed, or this is no team"
        case "invalid team":
            return "this PE is not a member: it holds ROCSHMEM_TEAM_INVALID"
        case "invalid context" if record["handle"]:
            return "it was destroyed, or never created"
        case "invalid context":
            return (
                "it is ROCSHMEM_CTX_INVALID, which creating one gives beyond "
                f"ROCSHMEM_MAX_NUM_CONTEXTS ({record['limit']}); check the returned status"
            )
        case "mismatched collectives":
            source = "source, " * record["own"]["name"].startswith("tile")
            variant = f"another {source}type or operator, " * record["same_shape"]
            own, theirs = _collective(record["own"]), _collective(record["theirs"])
            return f"this {own} meets {variant}a {theirs}"
        case "system":
            return f"the cpu backend could not {record['attempt']}: {os.strerror(record['errno'])}"
        case "signal":
            return _signal(record)
    return _TEMPLATES[record["kind"]].format(
        **record,
        role=ACCESSES[record.get("access", 0)],
        group=_SCOPES[record.get("scope", 0)],
        peer=name_thread(record["other"]) if "other" in record else "",
    )


def _collective(call: Record) -> str:
    name = call["name"]
    place = f" to heap offset {call['dest']}" * (not name.startswith("tile"))
    size = f" of {call['bytes']} bytes{place}" * bool(call["bytes"])
    root = f" from root {call['root']}" * name.endswith("broadcast")
    root += f" to root {call['root']}" * (name == "tile reduction")
    return f"{name}{size}{root}"


def _signal(record: Record) -> str:
    if record["signal"] == signal.SIGFPE:
        return "integer division by zero"
    if record["signal"] not in (signal.SIGSEGV, signal.SIGBUS):
        return "the kernel aborted"
    if record["is_stack"]:
        return f"stack overflow (a thread has {record['stack_bytes'] >> 10} KiB)"
    if not record["has_address"]:
        return "illegal or misaligned memory access"
    return f"illegal memory access at {record['address']:#x}"
