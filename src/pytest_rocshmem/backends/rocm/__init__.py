"""The rocm backend: the installed rocSHMEM on AMD GPUs, through hip-python."""

from __future__ import annotations

import ctypes
import json
import os
import sys
from dataclasses import dataclass, replace
from importlib.metadata import distributions

from ...compiler.cache import Cache
from ...compiler.tools import ask
from ...errors import SetupError
from .. import interface
from .installation import Installation, find_rocm

_OLDEST_BINDINGS = 10  # earlier ones take hipGetDeviceProperties' result as an argument


@dataclass(frozen=True, kw_only=True)
class Library(interface.Library):
    loaded: ctypes.CDLL
    declared: frozenset[str]

    def offers(self, function: str) -> bool:
        return function in self.declared

    def prepare_module(self, module: int) -> None:
        from .driver import copy_library_state

        super().prepare_module(module)
        copy_library_state(self.device, self.loaded, module)


class Backend(interface.Backend):
    def describe(self) -> interface.Description:
        find_rocm()
        majors = [int(found.version.split(".")[0]) for found in distributions(name="hip-python")]
        if not majors or majors[0] < _OLDEST_BINDINGS:
            raise SetupError(
                f"hip-python {_OLDEST_BINDINGS} or newer is not installed. "
                "Install pytest-rocshmem with its [rocm] extra."
            )
        # In another process, because this one may fork, which HIP does not survive.
        gpu = json.loads(ask(sys.executable, "-m", f"{__name__}.driver").splitlines()[-1])
        if "error" in gpu:
            raise SetupError(gpu["error"])
        installation = Installation.find()
        installation.transport()
        installation.check_architecture(gpu["architecture"])
        return interface.Description(
            device=f"{gpu['name']} ({gpu['architecture']})",
            library=f"rocSHMEM {installation.config['ROCSHMEM_VERSION']}",
            files={
                "compiler": installation.compiler,
                "compiler's version": installation.compiler_version.splitlines()[0],
                "library": str(installation.archive),
                "built with": " ".join(
                    f"{name}={value}".rstrip("=") for name, value in installation.config.items()
                ),
            },
        )

    def open(self, locality: interface.Locality, cache: Cache) -> interface.Library:
        from ..shim import Shim, load_library
        from .driver import open_device
        from .toolchain import ClangToolchain

        installation = Installation.find()
        transport = installation.transport(locality.spans_hosts)  # a test's marker may choose it
        installation.check_mpi(transport)
        # The shim and a test may each make a host context, and rocSHMEM would overrun its pool.
        os.environ.setdefault("ROCSHMEM_MAX_NUM_HOST_CONTEXTS", "3")
        # Streams that share a queue wait for each other, and by default there are four.
        os.environ.setdefault("GPU_MAX_HW_QUEUES", "8")
        device, properties, architecture = open_device(locality)
        toolchain = ClangToolchain(installation, architecture, cache)
        loaded = load_library(toolchain.host_library())
        return Library(
            device,
            Shim(loaded),
            toolchain,
            replace(properties, library_version=installation.version, transport=transport),
            loaded=loaded,
            declared=toolchain.declared(),
        )
