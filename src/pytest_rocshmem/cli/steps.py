"""The doctor's steps, as PE tests. Each needs only those before it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pytest

from .. import backends, options
from ..backends.interface import Locality
from ..compiler.cache import Cache
from ..compiler.frontend import Options
from ..kernels.build import build
from ..kernels.translation import Recipe, translate

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

    from ..kernels.loader import Kernels
    from ..shmem.allocators import SymmetricAllocator
    from ..shmem.pe import PE

pytestmark = pytest.mark.rocshmem

KERNELS = Path(__file__).with_name("steps.hip")


def _world() -> Intracomm:
    from mpi4py import MPI  # not at collection, where it would start MPI outside the PEs

    return MPI.COMM_WORLD


def test_launch() -> None:
    comm = _world()
    assert comm.allgather(comm.rank) == list(range(comm.size))


def test_compile(pytestconfig: pytest.Config) -> None:
    """Without the fixtures, which would start rocSHMEM first."""
    comm, cache = _world(), Cache(options.cache_folder(pytestconfig))
    backend = backends.load(os.environ[backends.VARIABLE])
    library = backend.open(Locality(comm.rank, comm.size, spans_hosts=False), cache)
    translation = translate(Recipe(KERNELS, Options()), library.toolchain.frontend, cache)
    assert {kernel.name for kernel in translation.kernels} == {"put", "meet"}
    assert not build(translation, Options(), library.toolchain, cache).refused


def test_init(pe: PE) -> None:
    assert (pe.world.rank, pe.world.n_pes) == (pe.comm.rank, pe.comm.size)


def test_put(pe: PE, symmetric: SymmetricAllocator, kernels: Kernels) -> None:
    source, dest = symmetric.full(256, pe.rank + 1, np.int32), symmetric.zeros(256, np.int32)
    kernels.load(KERNELS).put(dest, source, 256, pe.next, block=64)
    pe.synchronize()
    np.testing.assert_array_equal(dest, pe.prev + 1)


def test_barrier(pe: PE, symmetric: SymmetricAllocator, kernels: Kernels) -> None:
    inbox, seen = symmetric.zeros(1, np.int32), symmetric.zeros(1, np.int32)
    kernels.load(KERNELS).meet(inbox, seen, pe.next)
    pe.synchronize()
    np.testing.assert_array_equal(seen, pe.prev + 1)
