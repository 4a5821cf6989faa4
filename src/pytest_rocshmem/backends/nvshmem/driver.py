"""CUDA's driver API, by the names of the common device layer."""

from __future__ import annotations

from functools import partial
from typing import Any

from cuda.bindings import driver

from ..device import Bindings, Device, ask_driver
from ..interface import MAX_SHARED_BYTES, Locality, Properties


def _describe_error(status: int) -> str:
    code = driver.CUresult(status)
    return f"{code.name}: {driver.cuGetErrorString(code)[1].decode()}"


_ask = partial(ask_driver, _describe_error)


def open_device(locality: Locality) -> tuple[Device, Properties, str]:
    _ask(driver.cuInit, 0)
    index = locality.gpu(_ask(driver.cuDeviceGetCount))
    gpu = _ask(driver.cuDeviceGet, index)
    context = _ask(driver.cuDevicePrimaryCtxRetain, gpu)
    _ask(driver.cuCtxSetCurrent, context)

    def attribute(name: str) -> int:
        key = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
        return int(_ask(driver.cuDeviceGetAttribute, key, gpu))

    units = attribute("MULTIPROCESSOR_COUNT")  # under MPS, this PE's share
    max_threads = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
    max_dynamic = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
    static_shared = driver.CUfunction_attribute.CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
    shared_bytes = min(attribute("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"), MAX_SHARED_BYTES)

    def get_function(module: int, name: bytes) -> tuple[Any, ...]:
        status, function = driver.cuModuleGetFunction(module, name)
        if not status:  # AMD GPUs give 64 KiB without being asked
            room = shared_bytes - _ask(driver.cuFuncGetAttribute, static_shared, function)
            _ask(driver.cuFuncSetAttribute, function, max_dynamic, room)
        return status, function

    bindings = Bindings(
        malloc=driver.cuMemAlloc,
        free=driver.cuMemFree,
        fill=driver.cuMemsetD8,
        copy=driver.cuMemcpy,
        synchronize=driver.cuCtxSynchronize,
        create_stream=driver.cuStreamCreate,
        destroy_stream=driver.cuStreamDestroy,
        synchronize_stream=driver.cuStreamSynchronize,
        wait_event=driver.cuStreamWaitEvent,
        create_event=driver.cuEventCreate,
        destroy_event=driver.cuEventDestroy,
        record_event=driver.cuEventRecord,
        synchronize_event=driver.cuEventSynchronize,
        elapsed_milliseconds=driver.cuEventElapsedTime,
        load_module=driver.cuModuleLoad,
        get_function=get_function,
        get_global=driver.cuModuleGetGlobal,
        get_ipc_handle=driver.cuIpcGetMemHandle,
        open_ipc_handle=driver.cuIpcOpenMemHandle,
        close_ipc_handle=driver.cuIpcCloseMemHandle,
        new_ipc_handle=driver.CUipcMemHandle,
        address_of=lambda handle: int(handle.getPtr()),
        max_threads=lambda function: int(_ask(driver.cuFuncGetAttribute, max_threads, function)),
        resident_workgroups=lambda *launch: (
            units * int(_ask(driver.cuOccupancyMaxActiveBlocksPerMultiprocessor, *launch))
        ),
        describe_error=_describe_error,
        adopt_thread=partial(driver.cuCtxSetCurrent, context),
    )
    properties = Properties(
        wave_size=attribute("WARP_SIZE"),
        compute_units=units,
        max_resident_workgroups=units,  # of the largest size
        max_shared_bytes=shared_bytes,
        wall_clock_rate=1e8,
        is_gpu=True,
        device_index=index,
    )
    major, minor = attribute("COMPUTE_CAPABILITY_MAJOR"), attribute("COMPUTE_CAPABILITY_MINOR")
    return Device(bindings), properties, f"sm_{major}{minor}"
