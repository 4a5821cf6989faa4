"""A copy of linked host code in this process, and calls of its entries."""

from __future__ import annotations

import atexit
import ctypes
import os
from ctypes import c_char_p, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ...backends.shim import load_library
from ...compiler.tools import demangled
from ...errors import HostCodeError
from ...shmem.runtime import Runtime
from .calls import Forwarder, HostCalls

STRING_BYTES = 32  # of a std::string

_CLOSE_ON_EXEC = 1
_libc = ctypes.CDLL(None)
_libc.dlopen.restype = c_void_p


class Copy:
    """The loader gives a file's variables one life, and a file in memory a new one each time."""

    def __init__(self, file: Path, calls_mpi: bool, runtime: Runtime) -> None:
        __tracebackhide__ = True
        # Python has os.memfd_create only if it was built on a recent system.
        self._descriptor = _libc.memfd_create(b"host code", _CLOSE_ON_EXEC)
        self.path = f"/proc/{os.getpid()}/fd/{self._descriptor}"
        Path(self.path).write_bytes(file.read_bytes())
        self.symbols = load_library(self.path)
        if calls_mpi:
            runtime.device.check(runtime.library.checker.watch_mpi(self.path), "watching MPI")

    def unload(self) -> None:
        _libc.dlclose(c_void_p(self.symbols._handle))
        # A thread_local's destructor may keep it loaded, and then its name must stay its own.
        if not _libc.dlopen(os.fsencode(self.path), os.RTLD_LAZY | os.RTLD_NOLOAD):
            os.close(self._descriptor)


class Caller:
    """Calls entries through calling.cpp. What they ask of HIP or the process goes to `calls`."""

    def __init__(self, copy: Copy, calls: HostCalls) -> None:
        self.calls, self._symbols = calls, copy.symbols
        calls.openmp_level = getattr(copy.symbols, "omp_get_level", int)
        self._guard = self._function("guard", c_char_p, c_void_p, c_void_p, c_void_p, c_void_p)
        self.make_string = self._function("make_string", None, c_void_p, c_char_p, c_size_t)
        self._read_string = self._function("read_string", c_void_p, c_void_p, c_void_p)
        self.destroy_string = self._function("destroy_string", None, c_void_p)
        self._forwarder = Forwarder(calls.forward)
        self._slot = c_void_p.in_dll(copy.symbols, "pytest_rocshmem_forwarder")
        self._slot.value = ctypes.cast(self._forwarder, c_void_p).value
        atexit.register(self.disconnect)

    def _function(self, name: str, result: Any, *parameters: Any) -> Any:
        function = self._symbols[f"pytest_rocshmem_{name}"]
        function.restype, function.argtypes = result, parameters
        return function

    def disconnect(self) -> None:
        atexit.unregister(self.disconnect)
        self._slot.value = None

    def read_string(self, address: int) -> str:
        size = c_size_t()
        text = self._read_string(address, ctypes.byref(size))
        return os.fsdecode(ctypes.string_at(text, size.value))

    def call(self, name: str, entry: Any, arguments: int = 0, result: int = 0) -> None:
        """`name` is for messages."""
        __tracebackhide__ = True
        message = c_char_p()
        self.calls.begin(name)
        thrown = self._guard(entry, arguments, result, ctypes.byref(message))
        self.calls.end(has_thrown=bool(thrown))
        if thrown:
            kind = demangled(f"_ZTS{os.fsdecode(thrown)}").removeprefix("typeinfo name for ")
            text = os.fsdecode(message.value or b"")
            raise HostCodeError(f"{name} threw {kind}{': ' * bool(text)}{text}")
