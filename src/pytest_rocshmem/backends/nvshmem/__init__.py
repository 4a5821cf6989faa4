"""The nvshmem backend: HIP kernels lowered to PTX, with rocSHMEM's calls made through NVSHMEM."""

from __future__ import annotations

import ctypes
import dataclasses
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec

from ...compiler.cache import Cache
from ...errors import SetupError
from .. import interface
from .installation import INSTALL_HINT, Installation, gpu_names
from .mps import shared_gpu_environment


class Backend(interface.Backend):
    def describe(self) -> interface.Description:
        name = gpu_names()[0]
        if not (find_spec("cuda") and find_spec("cuda.bindings")):
            raise SetupError(f"cuda-bindings is not installed. {INSTALL_HINT}")
        return interface.Description(name, f"NVSHMEM {Installation.find().version}")

    @contextmanager
    def host_services(self, local_pes: int) -> Iterator[Mapping[str, str]]:
        with shared_gpu_environment(pes_per_gpu=-(-local_pes // len(gpu_names()))) as environment:
            yield environment

    def open(self, locality: interface.Locality, cache: Cache) -> interface.Library:
        from ..shim import Shim, load_library
        from .driver import open_device
        from .toolchain import PtxToolchain

        if not locality.spans_hosts:
            os.environ.setdefault("NVSHMEM_REMOTE_TRANSPORT", "none")
            # The proxy would spin on the PE's core, only for a global exit from the device.
            os.environ.setdefault("NVSHMEM_DISABLE_LOCAL_ONLY_PROXY", "1")
        # NCCL refuses PEs that share a GPU, and is not the library under test.
        os.environ.setdefault("NVSHMEM_DISABLE_NCCL", "1")
        os.environ.setdefault("NVSHMEM_SYMMETRIC_SIZE", os.environ["ROCSHMEM_HEAP_SIZE"])
        # NVSHMEM keeps teams of its own beside each of the user's.
        teams = int(os.environ.get("ROCSHMEM_MAX_NUM_TEAMS", 40))
        os.environ.setdefault("NVSHMEM_MAX_TEAMS", str(max(256, 4 * teams)))
        # Below this size, NVSHMEM reduces on any team of all PEs in one buffer that they share.
        os.environ.setdefault("NVSHMEM_FCOLLECT_LL_THRESHOLD", "0")
        # Streams that share a connection wait for each other.
        os.environ.setdefault("CUDA_DEVICE_MAX_CONNECTIONS", "16")
        # Loading a kernel on first use waits for the running ones, which may be waiting for it.
        os.environ.setdefault("CUDA_MODULE_LOADING", "EAGER")
        device, properties, architecture = open_device(locality)
        installation = Installation.find()
        version = tuple(map(int, installation.version.split(".")))
        properties = dataclasses.replace(properties, library_version=version)
        toolchain = PtxToolchain(installation, architecture, cache)
        for library in ("libcuda.so.1", installation.home / "lib/libnvshmem_host.so.3"):
            load_library(library, ctypes.RTLD_GLOBAL)
        return interface.Library(
            device, Shim(load_library(toolchain.adapter.host_library())), toolchain, properties
        )
