"""Answers what host code asks of HIP, rocSHMEM, MPI and the C library.

A call arrives as a symbol and a word for each argument. It goes to the method of that name in one
of the providers. If there is none, it goes to the backend's own library.
"""

from __future__ import annotations

import ctypes
import os
import re
import sys
import threading
from collections.abc import Callable
from ctypes import POINTER, c_int, c_int64, c_void_p
from typing import Any

from ...compiler.host.unit import UNCHECKED_LAUNCH
from ...compiler.tools import demangled
from ...errors import DeviceError, HostCodeError, MisuseError, PeerLeft
from ...shmem.runtime import Runtime
from ..device_code import DeviceCode
from .launches import Launches
from .leaks import MAKERS, RELEASERS, Leaks
from .portable import Portable
from .process import ENDINGS, Ended, Process
from .words import Failure, Site, load_text

__tracebackhide__ = True

Forwarder = ctypes.CFUNCTYPE(
    ctypes.c_bool, c_void_p, POINTER(c_int64), c_int, c_void_p, POINTER(c_int64)
)

_HIP = re.compile("_*hip[A-Z]")
_OTHERS = re.compile(
    "MPI_|_ZN8rocshmem|(_*[eE]xit|quick_exit|abort|__assert_fail|_ZSt9terminatev)$"
)
_NOT_READY, _UNKNOWN = 600, 999
_FATAL = {700, 702, 710, *range(714, 720)}  # after which a GPU takes no more work


def is_forwarded(symbol: str, has_real_hip: bool) -> bool:
    if _HIP.match(symbol) and not has_real_hip:
        return True
    answered = *vars(HostCalls), *vars(Launches), *vars(Process), *MAKERS, *RELEASERS
    return bool(_HIP.match(symbol) or _OTHERS.match(symbol)) and _name(symbol) in answered


def _name(symbol: str) -> str:
    if not symbol.startswith(("_ZN8rocshmem", "_ZSt9")):
        return symbol.lstrip("_")
    return demangled(symbol).partition("(")[0].rpartition("::")[2]


class HostCalls:
    def __init__(self, device_code: DeviceCode, runtime: Runtime) -> None:
        self._runtime, self._has_real_hip = runtime, bool(runtime.library.toolchain.real_hip)
        self.site, self.leaks = Site(), Leaks(runtime)
        self.launches = Launches(device_code, runtime)
        self.process = Process(runtime, self.leaks, self.site)
        self._providers: list[object] = [self, self.launches, self.process]
        if not self._has_real_hip:
            self._providers.append(Portable(runtime, self.process, self.site))
        self._handlers: dict[int, tuple[str, Callable[..., Any]]] = {}  # by the symbol's address
        # A parallel region cannot be left from within, since its other threads would stay there.
        self.openmp_level: Callable[[], int] = int
        # These two are by thread.
        self._last_errors: dict[int, Failure] = {}
        self._called: dict[int, str] = {}
        self._ending: BaseException | None = None

    def begin(self, name: str) -> None:
        self._called[threading.get_ident()] = name

    def end(self, has_thrown: bool) -> None:
        """Raises what has ended the call, or what it has overlooked."""
        runtime, thread = self._runtime, threading.get_ident()
        name, failure = self._called.pop(thread), self._last_errors.pop(thread, None)
        ending, self._ending = self._ending, None
        if not runtime.device.faulted:
            # After a finding, rocSHMEM's calls do nothing, so what came next is only its effect.
            runtime.device.check(runtime.library.checker.status(), f"calling {name}")
        if failure and failure.is_unseen and not has_thrown:
            raise DeviceError(f"{name} did not notice that a launch failed: {failure}")
        if isinstance(ending, Ended):
            ending.args = (f"{name} {ending}",)
        if ending:
            raise ending

    def forward(self, symbol: int, words: Any, count: int, caller: int, result: Any) -> bool:
        name = ""
        try:
            self.site.address = caller or 0
            if threading.get_ident() != threading.main_thread().ident:
                self._runtime.device.bindings.adopt_thread()
            if symbol not in self._handlers:
                self._handlers[symbol] = self._find(load_text(symbol), count)
            name, handler = self._handlers[symbol]
            if self._ending and name not in ENDINGS:  # another thread has failed
                raise self._ending
            result[0] = handler(*words[:count]) or 0
        except Failure as failure:
            self._note(failure, is_unseen=name == UNCHECKED_LAUNCH)
            result[0] = failure.status
        except BaseException as error:
            can_leave = threading.get_ident() in self._called and not self.openmp_level()
            if isinstance(error, Ended) and not can_leave:
                cause = f"{self._ending}\n" if self._ending else ""
                print(f"{cause}a thread of the host code {error}", file=sys.stderr, flush=True)
                os._exit(error.status or 1)
            is_new = not (self._ending or self._runtime.device.faulted)
            if isinstance(error, PeerLeft | MisuseError) and is_new:
                error.args = (f"{name} at {self.site}: {error}",)
            self._ending, result[0] = self._ending or error, _UNKNOWN
            return not can_leave
        return True

    def _note(self, failure: Failure, is_unseen: bool) -> None:
        """The code itself can print only the error's name."""
        failure.args, failure.is_unseen = (f"{self.site}: {failure}",), is_unseen
        print(failure, file=sys.stderr)
        earlier = self._last_errors.get(threading.get_ident())
        if not (earlier and earlier.is_unseen):
            self._last_errors[threading.get_ident()] = failure

    def _find(self, symbol: str, count: int) -> tuple[str, Callable[..., Any]]:
        name, shim = _name(symbol), self._runtime.shim
        methods = (getattr(one, name) for one in self._providers if hasattr(one, name))
        if not (call := next(methods, None)):
            if not shim.has(symbol):
                raise HostCodeError(
                    f"{self.site}: {name} is not offered on the {self._runtime.backend} backend"
                )
            call = shim.native(symbol, count)
        if _HIP.match(symbol) and "LastError" not in name:
            call = self._checked(name, call)
        return name, self.leaks.watching(name, call)

    def _checked(self, name: str, call: Callable[..., Any]) -> Callable[..., Any]:
        device = self._runtime.device

        def checked(*words: int) -> Any:
            if not (status := call(*words)) or status == _NOT_READY:
                return status
            described = device.bindings.describe_error(status)
            if status in _FATAL or isinstance(described, BaseException):
                device.check(status, f"calling {name} at {self.site}")
            raise Failure(status, f"{name} failed: {described}")

        return checked

    def hipPeekAtLastError(self) -> int:
        if failure := self._last_errors.get(threading.get_ident()):
            failure.is_unseen = False
            return failure.status
        return self._runtime.shim.call("hipPeekAtLastError") if self._has_real_hip else 0

    def hipGetLastError(self) -> int:
        real = self._runtime.shim.call("hipGetLastError") if self._has_real_hip else 0
        failure = self._last_errors.pop(threading.get_ident(), None)
        return failure.status if failure else real
