"""Gives each `__device__` variable of a file one home, however many binaries the file has."""

from __future__ import annotations

import ctypes

from ..compiler.passes.variables import slot_name
from ..shmem.runtime import Runtime
from .build import Binary


class Homes:
    """A variable lives in the first binary that has it. Later ones are told where that is."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime, self._device = runtime, runtime.device
        self._modules: dict[str, int] = {}
        self._initial: dict[str, ctypes.Array[ctypes.c_char]] = {}  # of those that are not zeros

    def __contains__(self, name: str) -> bool:
        return name in self._modules

    def find(self, name: str) -> tuple[int, int]:
        """The address and size."""
        return self._device.get_global(self._modules[name], name)

    def settle(self, binary: Binary, module: int) -> None:
        device, known = self._device, self._modules.keys() & set(binary.variables)
        self._modules = dict.fromkeys(binary.variables, module) | self._modules
        for name in known:
            home = ctypes.c_uint64(self.find(name)[0])
            slot = device.get_global(module, slot_name(name))[0]
            self._runtime.copy_aside(slot, ctypes.addressof(home), 8)
        for name in set(binary.initialized) - known:
            address, nbytes = self.find(name)
            value = self._initial[name] = ctypes.create_string_buffer(nbytes)
            self._runtime.copy_aside(ctypes.addressof(value), address, nbytes)
            if not known.isdisjoint(targets := binary.pointing.get(name, [])):
                self._redirect(value, module, targets)
                self._runtime.copy_aside(address, ctypes.addressof(value), nbytes)

    def reset(self) -> None:
        """Gives each variable the value that it has when a program starts."""
        __tracebackhide__ = True
        for name in self._modules:
            address, nbytes = self.find(name)
            if name in self._initial:
                self._device.copy(address, ctypes.addressof(self._initial[name]), nbytes)
            else:
                self._device.fill(address, 0, nbytes)

    def _redirect(
        self, value: ctypes.Array[ctypes.c_char], module: int, targets: list[str]
    ) -> None:
        """Its initializer has given it addresses in the binary's own copies of the targets."""
        copies = sorted(
            (*self._device.get_global(module, one), self.find(one)[0]) for one in targets
        )
        words = (ctypes.c_uint64 * (len(value) // 8)).from_buffer(value)
        for index, word in enumerate(words):
            for start, size, home in copies:  # where one ends and the next starts, the next wins
                if start <= word <= start + size:
                    words[index] = word - start + home
