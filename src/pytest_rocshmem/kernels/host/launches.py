"""HIP's calls that know a kernel or a variable by the address that stands for it on the host."""

from __future__ import annotations

from functools import lru_cache

from ...compiler.tools import demangled
from ...errors import HostCodeError
from ...shmem.runtime import Runtime
from ..device_code import DeviceCode
from ..kernel import Kernel, TooManyWorkgroups
from .words import Failure, load_text, store_int, store_pointer, unsigned

__tracebackhide__ = True

_INVALID_CONFIGURATION, _INVALID_SYMBOL, _INVALID_FUNCTION, _TOO_LARGE = 9, 13, 98, 720
_THREADS_OF_A_UNIT = 2048


class Launches:
    def __init__(self, device_code: DeviceCode, runtime: Runtime) -> None:
        self._code, self._runtime = device_code, runtime
        self._kernels: dict[int, str] = {}
        self._variables: dict[int, str] = {}
        self._checked = lru_cache(self._check)  # a loop launches the same again and again
        self._launchers = {
            False: runtime.shim.native("hipModuleLaunchKernel", 11),
            True: runtime.shim.native("hipModuleLaunchCooperativeKernel", 11),
        }

    def hipRegisterFunction(self, _: int, handle: int, name: int, *unused: int) -> None:
        self._kernels[handle] = symbol = load_text(name)
        # To load it at its launch would wait for running kernels, which may be waiting for it.
        if self._runtime.properties.is_gpu and symbol in self._code:
            self._code.prepare(symbol)

    def hipRegisterVar(self, _: int, shadow: int, name: int, *unused: int) -> None:
        self._variables[shadow] = load_text(name)

    def hipRegisterManagedVar(self, _: int, pointer: int, __: int, name: int, *unused: int) -> None:
        symbol = load_text(name)
        if self._runtime.properties.is_gpu:
            raise HostCodeError(
                f"{demangled(symbol)} is __managed__, and host code cannot reach such a "
                f"variable on the {self._runtime.backend} backend. Use hipMallocManaged."
            )
        address = self._code.variable(symbol, symbol)[0]
        self._variables[address] = symbol
        store_pointer(pointer, address)

    def hipGetSymbolAddress(self, address: int, shadow: int) -> None:
        store_pointer(address, self._variable(shadow)[0])

    def hipGetSymbolSize(self, size: int, shadow: int) -> None:
        store_pointer(size, self._variable(shadow)[1])

    def _variable(self, shadow: int) -> tuple[int, int]:
        if shadow not in self._variables:
            raise Failure(_INVALID_SYMBOL, "that is not a __device__ or __constant__ variable")
        return self._code.variable(self._variables[shadow], demangled(self._variables[shadow]))

    def _kernel(self, handle: int) -> Kernel:
        if handle not in self._kernels:
            raise Failure(_INVALID_FUNCTION, "that is not a __global__ function")
        if (symbol := self._kernels[handle]) not in self._code:
            raise HostCodeError(
                f"the host launches {demangled(symbol)}, which the device code does not have. "
                "Is it hidden by a test of __HIP_DEVICE_COMPILE__ or of the architecture?"
            )
        return self._code.kernel(symbol)

    def hipLaunchKernel(self, *words: int, cooperative: bool = False) -> int:
        *shape, arguments, shared_bytes, stream = words
        launch = self._checked(*shape, shared_bytes, cooperative)
        return int(self._launchers[cooperative](*launch, stream, arguments, None))

    def _check(self, *words: int) -> tuple[int, ...]:
        handle, grid_xy, grid_z, block_xy, block_z, shared_bytes, cooperative = words
        kernel, shared_bytes = self._kernel(handle), unsigned(shared_bytes)
        grid, block = _dim3(grid_xy, grid_z), _dim3(block_xy, block_z)
        try:
            kernel.check_launch(grid, block, shared_bytes, bool(cooperative))
        except ValueError as error:
            status = _TOO_LARGE if isinstance(error, TooManyWorkgroups) else _INVALID_CONFIGURATION
            raise Failure(status, f"launching {kernel.name}: {error}") from None
        return kernel.function, *grid, *block, shared_bytes

    hipLaunchUnchecked = hipLaunchKernel

    def hipLaunchCooperativeKernel(self, *words: int) -> int:
        return self.hipLaunchKernel(*words, cooperative=True)

    def hipGetFuncBySymbol(self, function: int, handle: int) -> None:
        store_pointer(function, self._kernel(handle).function)

    def hipGetKernelLimits(self, handle: int, threads: int, static_shared: int) -> None:
        store_int(threads, self._kernel(handle).max_threads)
        store_int(static_shared, self._kernel(handle).static_shared)

    def hipOccupancyMaxActiveBlocksPerMultiprocessor(
        self, blocks: int, handle: int, threads: int, shared_bytes: int
    ) -> None:
        kernel, runtime = self._kernel(handle), self._runtime
        try:
            kernel.check_launch(1, threads, shared_bytes, False)
        except ValueError:
            store_int(blocks, 0)
        else:
            resident = runtime.device.bindings.resident_workgroups(
                kernel.function, threads, shared_bytes
            )
            share = resident // runtime.properties.compute_units
            store_int(blocks, min(share, _THREADS_OF_A_UNIT // threads))

    def hipFuncSetAttribute(self, handle: int, *unused: int) -> None:
        """AMD GPUs need none of these settings."""
        self._kernel(handle)

    hipFuncSetCacheConfig = hipFuncSetAttribute


def _dim3(xy: int, z: int) -> tuple[int, int, int]:
    return unsigned(xy, 32), unsigned(xy >> 32, 32), unsigned(z, 32)
