"""Keeps a list of what host code has made and not released."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from ...shmem.lifetime import Lifetime
from ...shmem.runtime import Runtime
from .words import load_pointer

__tracebackhide__ = True

# The call that releases what each of these makes.
MAKERS = {
    **dict.fromkeys(("hipMalloc", "hipExtMallocWithFlags", "hipMallocPitch"), "hipFree"),
    **dict.fromkeys(("hipMallocManaged", "hipHostMalloc"), "hipFree"),
    **dict.fromkeys(("hipHostAlloc", "hipMallocHost"), "hipHostFree"),
    **dict.fromkeys(("hipStreamCreate", "hipStreamCreateWithFlags"), "hipStreamDestroy"),
    "hipStreamCreateWithPriority": "hipStreamDestroy",
    **dict.fromkeys(("hipEventCreate", "hipEventCreateWithFlags"), "hipEventDestroy"),
    **dict.fromkeys(("hipGraphInstantiate", "hipGraphInstantiateWithFlags"), "hipGraphExecDestroy"),
    "hipHostRegister": "hipHostUnregister",
}
RELEASERS = {*MAKERS.values(), "hipFreeAsync", "hipFreeHost"}


class Leaks:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # By handle or address, each with what releases it.
        self._local: dict[int, Callable[[], None]] = {}
        self.teams: dict[int, Callable[[], None]] = {}
        self.symmetric: dict[int, Callable[[], None]] = {}

    def watching(self, name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def making(*words: int) -> Any:
            status = call(*words)
            if made := words[0] if name == "hipHostRegister" else load_pointer(words[0]):
                self._local[made] = partial(self._release, MAKERS[name], made)
            return status

        def releasing(*words: int) -> Any:
            status = call(*words)
            self._local.pop(words[0], None)
            return status

        return making if name in MAKERS else releasing if name in RELEASERS else call

    def _release(self, call: str, made: int) -> None:
        self._runtime.device.check(self._runtime.shim.call(call, made), "releasing a leak")

    @property
    def concern_peers(self) -> bool:
        return bool(self.teams or self.symmetric)

    def hand_over(self, lifetime: Lifetime) -> None:
        lifetime.handles += self.teams.values()
        lifetime.memory += (*self._local.values(), *self.symmetric.values())
