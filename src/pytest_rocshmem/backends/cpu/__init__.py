"""The cpu backend: kernels compiled for the host's processor, and run by an embedded runtime."""

from __future__ import annotations

import os
import platform
import sys
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from ...checker import coverage
from ...compiler.cache import Cache
from ...errors import SetupError
from .. import interface
from .runtime_build import Compiler

_MAX_PES = 64
_MAX_RESIDENT_WORKGROUPS = 304  # as in runtime/launch.hpp


class Backend(interface.Backend):
    has_checker = True

    def describe(self) -> interface.Description:
        if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
            raise SetupError("the cpu backend needs Linux on x86-64 or AArch64; use a container")
        Compiler.find()
        return interface.Description(
            device=f"{platform.machine()} CPU",
            library=f"pytest-rocshmem {version('pytest-rocshmem')}",
        )

    def open(self, locality: interface.Locality, cache: Cache) -> interface.Library:
        from ..device import Device
        from ..shim import Shim, load_library
        from .driver import CpuChecker, bindings
        from .toolchain import CpuToolchain

        if locality.spans_hosts:
            raise SetupError(
                "the cpu backend runs all PEs on one host. Launch on one host, "
                "or use --rocshmem-backend=rocm or nvshmem."
            )
        if locality.size > _MAX_PES:
            raise SetupError(f"the cpu backend runs at most {_MAX_PES} PEs")
        wave_size = int(os.environ["PYTEST_ROCSHMEM_WAVE_SIZE"])
        checked = os.environ["PYTEST_ROCSHMEM_CHECK"] != "0"
        hits_folder = os.environ.get(coverage.VARIABLE)
        toolchain = CpuToolchain(cache, wave_size, checked, covered=bool(hits_folder))
        runtime = load_library(toolchain.runtime)
        checker = CpuChecker(runtime) if checked else interface.Checker()
        calls = bindings(runtime, _MAX_RESIDENT_WORKGROUPS, lambda at: checker.find_array(at))
        if hits_folder:
            tables = coverage.Tables(Path(hits_folder))
            calls = replace(calls, load_module=partial(tables.load, calls.load_module))
        return interface.Library(
            Device(calls),
            Shim(runtime),
            toolchain,
            interface.Properties(
                wave_size=wave_size,
                compute_units=os.cpu_count() or 1,
                max_resident_workgroups=_MAX_RESIDENT_WORKGROUPS,
                max_shared_bytes=interface.MAX_SHARED_BYTES,
                wall_clock_rate=1e8,
                is_gpu=False,
            ),
            checker,
        )
