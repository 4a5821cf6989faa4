"""What the rest of the plugin needs from a backend."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..runner.rendezvous import Waiter

if TYPE_CHECKING:
    from ..checker.allowing import Allowance
    from ..checker.locations import Line
    from ..checker.places import ArrayFinder
    from ..checker.writers import Writer
    from ..compiler.cache import Cache
    from ..compiler.declarations import KernelDeclaration
    from ..compiler.driver import Plan
    from ..compiler.frontend import Frontend, Options
    from ..compiler.ir import Module
    from .device import Device
    from .shim import Shim

NATIVE = Path(__file__).parent / "native"
INCLUDE = Path(__file__).parent / "include"  # HIP and rocSHMEM for cpu and nvshmem
MAX_SHARED_BYTES = 64 << 10  # of a workgroup, on the AMD GPUs that those two stand in for


@dataclass(frozen=True)
class Description:
    device: str
    library: str
    files: Mapping[str, str] = field(default_factory=dict)  # what was found where, for the doctor


@dataclass(frozen=True)
class Locality:
    rank: int  # among the PEs of this host
    size: int
    spans_hosts: bool
    pool: int = 0  # among those that run on this host at once, as under pytest-xdist
    pools: int = 1

    def gpu(self, gpus: int) -> int:
        """Each pool keeps to its own share of the GPUs, if that has one for each of its PEs."""
        share = max(gpus // self.pools, self.size)
        return (self.pool % self.pools * share + self.rank) % gpus


@dataclass(frozen=True)
class Properties:
    wave_size: int
    compute_units: int
    max_resident_workgroups: int
    max_shared_bytes: int
    wall_clock_rate: float  # of wall_clock64, in Hz
    is_gpu: bool
    library_version: tuple[int, ...] = ()  # the cpu backend has none
    device_index: int = 0
    transport: str = ""  # on rocm, which of rocSHMEM's own backends runs: ipc, gda or ro


class Linked(NamedTuple):
    file: Path
    refused: dict[str, str]  # the error of each kernel that the backend cannot run
    shared_bytes: dict[str, int]  # the static __shared__ memory of each kernel, if it is known


class Toolchain(ABC):
    """Its front end compiles a file to AMD's IR, and it makes a part of that into a binary."""

    frontend: Frontend
    identity: object  # part of a binary's cache key
    real_hip: Sequence[str] = ()  # the linker's flags for HIP's own runtime, if the backend has it

    @abstractmethod
    def link(
        self, module: Module, kernels: Sequence[KernelDeclaration], options: Options, work: Path
    ) -> Linked: ...

    @cached_property
    def host_frontend(self) -> Frontend:
        return self.frontend.for_host()

    def link_plan(self, options: Options) -> Plan | None:
        """What the linker would do now, if the options bring in libraries of the user's."""
        return None


class Checker(Waiter):
    """Hears what the host does. Only the cpu backend makes use of it."""

    def __init__(self) -> None:
        self.find_array: ArrayFinder = lambda address: None
        self.allowed: list[
            tuple[str, list[str]]
        ] = []  # each accepted finding's allowance and lines

    def watch_mpi(self, library: str) -> int:
        """From now on, that library's calls of MPI order the hosts. Returns a status."""
        return 0

    def invalidate(self, address: int) -> None:
        """The allocation holds only garbage."""

    def expose(self, address: int) -> None:
        """Another library may write to the allocation, unseen."""

    def allow(self, allowances: Sequence[Allowance]) -> None:
        pass

    def last_writer(self, address: int) -> Writer | None:
        return None

    def begin_test(self) -> None:
        pass

    def status(self) -> int:
        """What was found in host calls, which return nothing themselves."""
        return 0

    def take_known_faults(self) -> Iterable[tuple[str, Line]]:
        """The features in departures.py that kernels have relied on since the last call."""
        return ()

    def give_up(self) -> None:
        """This PE has left the test early, so its peers may wait in vain."""


@dataclass(frozen=True)
class Library:
    """A backend as loaded in one PE, before rocSHMEM is started."""

    device: Device
    shim: Shim
    toolchain: Toolchain
    properties: Properties
    checker: Checker = field(default_factory=Checker)

    def offers(self, function: str) -> bool:
        """Whether the installed rocSHMEM declares a function that only newer versions have."""
        return True

    def prepare_module(self, module: int) -> None:
        self.device.check(self.shim.module_init(module), "initializing a module")
        if self.properties.is_gpu:
            self.device.synchronize_stream(0)


class Backend(ABC):
    has_checker = False

    @abstractmethod
    def describe(self) -> Description:
        """Find all that is needed without touching a device, or raise SetupError."""

    @abstractmethod
    def open(self, locality: Locality, cache: Cache) -> Library: ...

    def host_services(self, local_pes: int) -> AbstractContextManager[Mapping[str, str]]:
        """Run what a host's PEs need beside them, and give their environment variables.

        It must also stop by itself when this process ends.
        """
        return nullcontext({})
