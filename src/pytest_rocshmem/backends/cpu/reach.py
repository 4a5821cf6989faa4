"""What a Python thread can get hold of, judged by its variables and the names in its code."""

from __future__ import annotations

import _thread
import dis
import gc
import queue
import sys
import threading
import weakref
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from types import CodeType, FrameType, FunctionType, ModuleType
from typing import Any

# With an object from one of these, a thread can write memory that a PE waits on.
_MEANS = ("pytest_rocshmem", "ctypes", "_ctypes", "cffi", "_cffi_backend", "mmap")
# Their code leads to everything, yet calls a test's only through the objects that it is given.
_NEUTRAL = {*sys.stdlib_module_names, "_pytest", "pytest", "pluggy", "numpy"}
_WAKERS = (_thread.LockType, _thread.RLock, queue.SimpleQueue, threading.Thread)
_MOST_OBJECTS = 20_000


@dataclass
class Reach:
    device: bool = False  # also if there was too much to look through
    wakers: set[int] = field(default_factory=set)  # ids of the locks, queues and threads


def reach_of(innermost: FrameType) -> Reach:
    reach, seen = Reach(), {}
    unseen: list[object] = []
    frame: FrameType | None = innermost
    while frame:
        unseen += (*frame.f_locals.values(), *_named_by(frame.f_code, frame.f_globals))
        frame = frame.f_back
    while unseen:
        if id(thing := unseen.pop()) in seen:
            continue
        seen[id(thing)] = thing
        if issubclass(type(thing), _WAKERS):
            reach.wakers.add(id(thing))
        if _is_means(thing):
            reach.device = True
        elif len(seen) > _MOST_OBJECTS:
            return Reach(True, reach.wakers)
        else:
            unseen += _leads_to(thing)
    return reach


def _package(module: object) -> str:
    return module.partition(".")[0] if isinstance(module, str) else ""


def _is_means(thing: Any) -> bool:
    kind = type(thing)
    if kind.__name__ == "lazy_import":  # only running the import would tell what it gives
        return True
    if issubclass(kind, ModuleType):
        return _package(vars(thing).get("__name__")) in _MEANS
    if issubclass(kind, FunctionType | type) and _package(thing.__module__) in _MEANS:
        return True
    gives_fixtures = kind.__module__ == "_pytest.fixtures" and kind.__name__.endswith("Request")
    return _package(kind.__module__) in _MEANS or gives_fixtures


def _leads_to(thing: Any) -> list[object]:
    kind = type(thing)  # not isinstance, which would run the code of proxies
    if kind is FunctionType:
        own = thing.__closure__, thing.__defaults__, thing.__kwdefaults__
        return [*own, *_named_by(thing.__code__, thing.__globals__)]
    if issubclass(kind, type):
        neutral = _package(thing.__module__) in _NEUTRAL
        return [] if neutral else [*vars(thing).values(), *thing.__bases__]
    if issubclass(kind, ModuleType) or _package(kind.__module__) in ("_pytest", "pluggy"):
        return []
    if kind is weakref.ref:
        return [thing()]
    # NumPy's arrays do not tell the collector whose memory they show.
    return [thing.base] if kind.__name__ == "ndarray" else gc.get_referents(thing)


def _named_by(code: CodeType, namespace: dict[str, Any]) -> Iterator[object]:
    """The globals that the code names, with what it may take from modules."""
    if _package(namespace.get("__name__")) in _NEUTRAL:
        return
    variables, imports, attributes = _names(code)
    if not variables.isdisjoint(("globals", "eval", "exec")):
        variables = frozenset(namespace)
    unseen, seen = [*_values(namespace, variables), *_values(sys.modules, imports)], set()
    while unseen:
        yield (value := unseen.pop())
        if issubclass(type(value), ModuleType) and id(value) not in seen:
            seen.add(id(value))
            if _package(vars(value).get("__name__")) not in _NEUTRAL:
                unseen += _values(vars(value), attributes)


def _values(namespace: Mapping[str, object], names: frozenset[str]) -> list[object]:
    return [namespace[name] for name in names if name in namespace]


@lru_cache(maxsize=4096)
def _names(code: CodeType) -> tuple[frozenset[str], frozenset[str], frozenset[str]]:
    """The global variables, the imports, and whatever may be an attribute's name."""
    variables, imports, attributes = set(), set(), set(code.co_names)
    for instruction in dis.get_instructions(code):
        value = instruction.argval
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            variables.add(value)
        elif instruction.opname == "IMPORT_NAME":
            imports |= {value, _package(value)}
        elif isinstance(value, str):  # as in getattr(module, "name")
            attributes.add(value)
        elif isinstance(value, CodeType):
            for names, inner in zip((variables, imports, attributes), _names(value), strict=True):
                names |= inner
    return frozenset(variables), frozenset(imports), frozenset(attributes)
