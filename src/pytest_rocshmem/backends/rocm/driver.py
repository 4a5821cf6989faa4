"""hip-python, by the names of the common device layer. As a program, it reports the GPU."""

from __future__ import annotations

import ctypes
import json
import os
from functools import partial
from importlib import import_module
from typing import Any

from ...errors import SetupError
from ..device import Bindings, Device, ask_driver
from ..interface import Locality, Properties
from .installation import find_rocm

hip: Any = import_module("hip").hip  # its stubs have no annotations

_PROXY = "_ZN8rocshmem20device_backend_proxyE"
_NEWER_STATE = ("_ZN8rocshmem18rocshmem_ctx_arrayE", "_ZN8rocshmem14logd_constantsE")


def _describe_error(status: int) -> str:
    code = hip.hipError_t(status)
    return f"{code.name}: {hip.hipGetErrorString(code)[1]}"


_ask = partial(ask_driver, _describe_error)


def _count_gpus() -> int:
    # hip-python looks for the runtime there, on its first call.
    os.environ["ROCM_PATH"] = rocm = str(find_rocm())
    try:
        status, count = hip.hipGetDeviceCount()
    except RuntimeError as error:
        raise SetupError(
            f"hip-python cannot load the HIP runtime of {rocm} ({error}). Correct ROCM_PATH."
        ) from None
    if status or not count:
        raise SetupError(
            f"HIP finds no AMD GPU ({status.name}). Check that you can open /dev/kfd and /dev/dri "
            "(the render group, or a container's --device), and check HIP_VISIBLE_DEVICES and "
            "ROCR_VISIBLE_DEVICES. Or use --rocshmem-backend=cpu."
        )
    return int(count)


def open_device(locality: Locality) -> tuple[Device, Properties, str]:
    gpus = _count_gpus()
    index = locality.gpu(gpus)
    _ask(hip.hipSetDevice, index)
    gpu = _ask(hip.hipGetDeviceProperties, index)
    sharers = len(range(locality.rank % gpus, locality.size, gpus))
    units = gpu.multiProcessorCount // sharers  # this PE's share
    max_threads = hip.hipFunction_attribute.HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
    clock_rate = hip.hipDeviceAttribute_t.hipDeviceAttributeWallClockRate
    bindings = Bindings(
        malloc=hip.hipMalloc,
        free=hip.hipFree,
        fill=hip.hipMemset,
        copy=lambda *arguments: hip.hipMemcpy(*arguments, hip.hipMemcpyKind.hipMemcpyDefault),
        synchronize=hip.hipDeviceSynchronize,
        create_stream=hip.hipStreamCreateWithFlags,
        destroy_stream=hip.hipStreamDestroy,
        synchronize_stream=hip.hipStreamSynchronize,
        wait_event=hip.hipStreamWaitEvent,
        create_event=hip.hipEventCreateWithFlags,
        destroy_event=hip.hipEventDestroy,
        record_event=hip.hipEventRecord,
        synchronize_event=hip.hipEventSynchronize,
        elapsed_milliseconds=hip.hipEventElapsedTime,
        load_module=hip.hipModuleLoad,
        get_function=hip.hipModuleGetFunction,
        get_global=hip.hipModuleGetGlobal,
        get_ipc_handle=hip.hipIpcGetMemHandle,
        open_ipc_handle=hip.hipIpcOpenMemHandle,
        close_ipc_handle=hip.hipIpcCloseMemHandle,
        new_ipc_handle=hip.hipIpcMemHandle_t,
        address_of=int,
        max_threads=lambda function: int(_ask(hip.hipFuncGetAttribute, max_threads, function)),
        resident_workgroups=lambda *launch: (
            units * int(_ask(hip.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor, *launch))
        ),
        describe_error=_describe_error,
        adopt_thread=partial(hip.hipSetDevice, index),
    )
    properties = Properties(
        wave_size=gpu.warpSize,
        compute_units=units,
        max_resident_workgroups=units,  # of the largest size
        max_shared_bytes=gpu.sharedMemPerBlock,
        wall_clock_rate=1e3 * _ask(hip.hipDeviceGetAttribute, clock_rate, index),
        is_gpu=True,
        device_index=index,
    )
    return Device(bindings), properties, gpu.gcnArchName


def copy_library_state(device: Device, library: ctypes.CDLL, module: int) -> None:
    """Give a module the device variables that rocshmem_hipmodule_init leaves out."""
    for name in (_PROXY, *(name for name in _NEWER_STATE if hasattr(library, name))):
        source = _ask(
            hip.hipGetSymbolAddress, ctypes.addressof(ctypes.c_char.in_dll(library, name))
        )
        dest, nbytes = device.get_global(module, name)
        device.copy(dest, int(source), nbytes)


def _first_gpu() -> dict[str, str]:
    try:
        _count_gpus()
        gpu = _ask(hip.hipGetDeviceProperties, 0)
    except SetupError as error:
        return {"error": str(error)}
    return {"name": gpu.name, "architecture": gpu.gcnArchName}


if __name__ == "__main__":
    print(json.dumps(_first_gpu()))
