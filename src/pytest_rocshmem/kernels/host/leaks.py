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
    **dict.fromkeys(("hipHostAlloc", "hipMallocHost"), "hipFree"),
    **dict.fromkeys(("hipStreamCreate", "hipStreamCreateWithFlags"), "hipStreamDestroy"),
    "hipStreamCreateWithPriority": "hipStreamDestroy",
    **dict.fromkeys(("hipEventCreate", "hipEventCreateWithFlags"), "hipEventDestroy"),
    **dict.fromkeys(("hipGraphInstantiate", "hipGraphInstantiateWithFlags"), "hipGraphExecDestroy"),
    "hipHostRegister": "hipHostUnregister",
    "rocshmem_buffer_register": "_ZN8rocshmem26rocshmem_buffer_unregisterEPv",
}
RELEASERS = {*MAKERS.values(), "hipFreeAsync", "hipFreeHost", "hipHostFree"}
_REGISTRATIONS = ("hipHostRegister", "rocshmem_buffer_register")  # which are given their address


class Leaks:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # By handle or address, each with what releases it.
        self._local: dict[tuple[str, int], Callable[[], None]] = {}
        self.teams: dict[int, Callable[[], None]] = {}
        self.symmetric: dict[int, Callable[[], None]] = {}

    def watching(self, name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        def making(*words: int) -> Any:
            status = call(*words)
            if made := words[0] if name in _REGISTRATIONS else load_pointer(words[0]):
                self._local[MAKERS[name], made] = partial(self._release, MAKERS[name], made)
            return status

        def releasing(*words: int) -> Any:
            status = call(*words)
            self._local.pop(("hipFree" if "Free" in name else name, words[0]), None)
            return status

        return making if name in MAKERS else releasing if name in RELEASERS else call

    def _release(self, call: str, made: int) -> None:
        """It may have gone in some way that is not watched, which is no error."""
        self._runtime.shim.call(call, made)

    @property
    def concern_peers(self) -> bool:
        return bool(self.teams or self.symmetric)

    def hand_over(self, lifetime: Lifetime) -> None:
        lifetime.memory += self._local.values()
        self.hand_over_shared(lifetime)

    def hand_over_shared(self, lifetime: Lifetime) -> None:
        lifetime.handles += self.teams.values()
        lifetime.memory += self.symmetric.values()
        self.teams, self.symmetric = {}, {}
