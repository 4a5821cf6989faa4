"""The runtime's HIP calls, in the shape that hip-python gives them."""

from __future__ import annotations

import atexit
import ctypes
import json
import os
from collections.abc import Iterable, Sequence
from ctypes import POINTER, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from ...checker import findings
from ...checker.allowing import Allowance
from ...checker.locations import Line
from ...checker.places import ArrayFinder
from ...checker.writers import Writer
from ...errors import DeviceError, MisuseError, PeerLeft
from ..device import Bindings, Call
from ..interface import Checker
from . import known_faults, mpi_calls
from .other_threads import OtherThreads

_STICKY_ERRORS: dict[int, type[BaseException]] = {
    719: DeviceError,
    9001: MisuseError,
    9002: PeerLeft,
}
_ANY_DIRECTION = 4
_Judge = ctypes.CFUNCTYPE(ctypes.c_bool, c_char_p)
_Taker = ctypes.CFUNCTYPE(None, c_char_p)
_Classifier = ctypes.CFUNCTYPE(c_int, c_char_p)
_Inspector = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_long, ctypes.c_uint)


class _IpcHandle(ctypes.Structure):
    _fields_ = (("reserved", ctypes.c_ubyte * 64),)


def bindings(
    runtime: ctypes.CDLL, max_resident_workgroups: int, find_array: ArrayFinder
) -> Bindings:
    def plain(name: str, *parameters: Any) -> Call:
        function = runtime[name]
        function.argtypes = parameters
        return lambda *arguments: (function(*arguments),)

    def giving(output: Any, name: str, *parameters: Any) -> Call:
        function = runtime[name]
        function.argtypes = (POINTER(output), *parameters)

        def call(*arguments: object) -> tuple[int, Any]:
            result = output()
            return function(result, *arguments), getattr(result, "value", result)

        return call

    error_text = runtime.hipGetErrorString
    error_text.restype = c_char_p

    def describe_error(status: int) -> str | BaseException:
        text = os.fsdecode(error_text(status))
        if not runtime.hipPeekAtLastError():
            return text
        record = json.loads(text)
        text, error = findings.describe(record, find_array), _STICKY_ERRORS.get(status)
        if error is MisuseError:
            text = f"{findings.rule_of(record)}: {text}"
        return error(text) if error else text

    copy = plain("hipMemcpy", c_void_p, c_void_p, c_size_t, c_int)
    find_global = giving(c_uint64, "hipModuleGetGlobal", POINTER(c_size_t), c_void_p, c_char_p)

    def get_global(module: int, name: bytes) -> tuple[Any, ...]:
        nbytes = c_size_t()
        return *find_global(nbytes, module, name), nbytes.value

    return Bindings(
        malloc=giving(c_uint64, "hipMalloc", c_size_t),
        free=plain("hipFree", c_void_p),
        fill=plain("hipMemset", c_void_p, c_int, c_size_t),
        copy=lambda *arguments: copy(*arguments, _ANY_DIRECTION),
        synchronize=plain("hipDeviceSynchronize"),
        create_stream=giving(c_uint64, "hipStreamCreateWithFlags", c_int),
        destroy_stream=plain("hipStreamDestroy", c_void_p),
        synchronize_stream=plain("hipStreamSynchronize", c_void_p),
        wait_event=plain("hipStreamWaitEvent", c_void_p, c_void_p, c_int),
        create_event=giving(c_uint64, "hipEventCreateWithFlags", c_int),
        destroy_event=plain("hipEventDestroy", c_void_p),
        record_event=plain("hipEventRecord", c_void_p, c_void_p),
        synchronize_event=plain("hipEventSynchronize", c_void_p),
        elapsed_milliseconds=giving(c_float, "hipEventElapsedTime", c_void_p, c_void_p),
        load_module=giving(c_uint64, "hipModuleLoad", c_char_p),
        get_function=giving(c_uint64, "hipModuleGetFunction", c_void_p, c_char_p),
        get_global=get_global,
        get_ipc_handle=giving(_IpcHandle, "hipIpcGetMemHandle", c_void_p),
        open_ipc_handle=giving(c_uint64, "hipIpcOpenMemHandle", _IpcHandle, c_int),
        close_ipc_handle=plain("hipIpcCloseMemHandle", c_void_p),
        new_ipc_handle=_IpcHandle,
        address_of=ctypes.addressof,
        max_threads=lambda function: 1024,
        resident_workgroups=lambda function, threads, shared_bytes: max_resident_workgroups,
        describe_error=describe_error,
    )


class CpuChecker(Checker):
    def __init__(self, runtime: ctypes.CDLL) -> None:
        super().__init__()
        self._runtime, self._judge = runtime, _Judge(self._accepts)
        self._allowances: Sequence[Allowance] = ()
        self._inspector = _Inspector(OtherThreads().could_act)
        runtime.pytest_rocshmem_set_inspector(self._inspector)
        runtime.pytest_rocshmem_remember_writers_from_now()
        atexit.register(runtime.pytest_rocshmem_set_inspector, None)
        atexit.register(runtime.pytest_rocshmem_set_judge, None)

    def watch_mpi(self, library: str) -> int:
        classify = _Classifier(mpi_calls.classify)
        return int(self._runtime.pytest_rocshmem_watch_mpi(os.fsencode(library), classify))

    def invalidate(self, address: int) -> None:
        self._runtime.pytest_rocshmem_invalidate(c_void_p(address))

    def expose(self, address: int) -> None:
        self._runtime.pytest_rocshmem_expose(c_void_p(address))

    def allow(self, allowances: Sequence[Allowance]) -> None:
        self._allowances = allowances
        self._runtime.pytest_rocshmem_set_judge(self._judge if allowances else None)

    def _accepts(self, finding: bytes) -> bool:
        record = json.loads(os.fsdecode(finding))
        rule, lines = findings.rule_of(record), findings.lines_in(record)
        accepting = next((one for one in self._allowances if one.accepts(rule, lines)), None)
        if accepting:
            self.allowed.append((str(accepting), sorted(map(str, lines))))
        return accepting is not None

    def enter(self) -> None:
        self._runtime.pytest_rocshmem_enter_meeting()

    def rest(self) -> None:
        self._runtime.pytest_rocshmem_rest_in_meeting()

    def leave(self, all_came: bool) -> None:
        self._runtime.pytest_rocshmem_leave_meeting(all_came)

    def last_writer(self, address: int) -> Writer | None:
        records: list[bytes] = []
        self._runtime.pytest_rocshmem_last_writer(c_void_p(address), _Taker(records.append))
        return Writer.of(json.loads(os.fsdecode(records[0]))) if records else None

    def begin_test(self) -> None:
        self._runtime.pytest_rocshmem_remember_writers_from_now()
        self._runtime.pytest_rocshmem_set_gave_up(False)

    def status(self) -> int:
        return int(self._runtime.hipPeekAtLastError())

    def take_known_faults(self) -> Iterable[tuple[str, Line]]:
        return known_faults.take_all(self._runtime)

    def give_up(self) -> None:
        self._runtime.pytest_rocshmem_set_gave_up(True)
