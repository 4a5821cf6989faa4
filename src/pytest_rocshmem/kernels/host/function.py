"""Calls one host function."""

from __future__ import annotations

import ctypes
from contextlib import ExitStack
from typing import Any

from ...compiler.host.entries import ALIGNMENT, offsets
from ...compiler.host.functions import HostDeclaration
from ...shmem.runtime import Runtime
from .arguments import Conversion, quick_conversion, result_reader
from .library import Caller


class HostFunction:
    def __init__(
        self, declared: HostDeclaration, entry: Any, caller: Caller, runtime: Runtime
    ) -> None:
        __tracebackhide__ = True
        self.name, self._parameters = declared.name, declared.parameters
        self._entry, self._caller, self._runtime = entry, caller, runtime
        *self._offsets, self._result_at = offsets(declared)
        self._room = self._result_at + declared.result.type.size + 2 * ALIGNMENT
        self._quick = [quick_conversion(one.declared) for one in self._parameters]
        self._read_result = result_reader(declared, caller)

    def __repr__(self) -> str:
        return f"<host function {self.name}({', '.join(map(str, self._parameters))})>"

    def __call__(self, /, *arguments: Any, **named: Any) -> Any:
        """Call it, without waiting for what it launches."""
        __tracebackhide__ = True
        self._runtime.refuse_while_recording(f"the host function {self.name}", capturable=True)
        values, buffer = self._bind(arguments, named), ctypes.create_string_buffer(self._room)
        start = ctypes.addressof(buffer) + -ctypes.addressof(buffer) % ALIGNMENT
        with ExitStack() as held:
            conversion = Conversion(self._runtime, self._caller, held)
            for index, parameter in enumerate(self._parameters):
                try:
                    value, at = values[index], start + self._offsets[index]
                    if convert := self._quick[index].get(type(value)):
                        content = convert(value, self._runtime)
                        ctypes.memmove(at, content, len(content))
                    else:
                        conversion.place(parameter.declared, value, at)
                except (TypeError, ValueError, OverflowError) as error:
                    raise type(error)(
                        f"argument {index + 1} of {self.name} ({parameter}): {error}"
                    ) from None
            self._caller.call(self.name, self._entry, start, start + self._result_at)
            return self._read_result(start + self._result_at)

    def _bind(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        __tracebackhide__ = True
        rest = [parameter.name for parameter in self._parameters[len(arguments) :]]
        if unknown := named.keys() - rest:
            raise TypeError(f"{self!r} has no parameter {min(unknown)} that is left to give")
        if (given := len(arguments) + len(named)) != len(self._parameters):
            raise TypeError(
                f"{self!r} takes {len(self._parameters)} arguments, but {given} were given"
                + ". Default arguments must be given too" * (given < len(self._parameters))
            )
        return (*arguments, *(named[name] for name in rest))
