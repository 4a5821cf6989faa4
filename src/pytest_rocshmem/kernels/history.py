"""Remembers the builds that a module is made of, to tell whether they would still be the same."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from os import cpu_count
from pathlib import Path
from typing import Protocol

from ..compiler.inputs import Inputs, environment
from ..errors import CompileError


class Built(Protocol):
    @property
    def file(self) -> Path: ...

    @property
    def inputs(self) -> Inputs: ...


@dataclass
class _Step:
    repeat: Callable[[], Built]
    result: Built
    environment: dict[bytes, bytes]


class History:
    def __init__(self) -> None:
        self._steps: list[_Step] = []

    def run[T: Built](self, build: Callable[[], T]) -> T:
        __tracebackhide__ = True
        result = build()
        self._steps.append(_Step(build, result, environment()))
        return result

    def run_together[T: Built](self, builds: Iterable[Callable[[], T]]) -> list[T]:
        __tracebackhide__ = True
        with ThreadPoolExecutor(cpu_count()) as threads:
            return list(threads.map(self.run, builds))

    def are_current(self) -> bool:
        __tracebackhide__ = True
        variables = environment()
        for step in self._steps:
            if step.environment != variables or not step.result.inputs.are_surely_unchanged():
                try:
                    result = step.repeat()
                except CompileError:  # which a new module reports, if that part is still wanted
                    return False
                if result.file != step.result.file:
                    return False
                step.result, step.environment = result, variables
        return True
