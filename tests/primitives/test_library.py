"""Registered buffers, staging through LDS, and what the library says of itself."""

import numpy as np
import pytest

from ..data import Guarded, pattern

pytestmark = pytest.mark.primitives


@pytest.fixture
def buffer(pe, device, host):
    yield device.array(pattern(1 << 16, pe.rank))
    host["unregister_all"]()


def test_a_put_from_a_registered_buffer(pe, symmetric, stream, host, buffer):
    dest = Guarded(pe, symmetric, buffer.size)
    assert host["register_memory"](buffer, buffer.size) == 0
    host.put(dest.array, buffer, buffer.size, pe.next, False, block=64, stream=stream)
    pe.synchronize()
    assert host["unregister_memory"](buffer) == 0
    dest.assert_holds(pattern(buffer.size, pe.prev))


def test_a_byte_is_registered_only_once(host, buffer):
    register, unregister, page = host["register_memory"], host["unregister_memory"], 4096
    assert register(buffer, 0) != 0
    assert unregister(buffer) != 0
    assert register(buffer[page:], 2 * page) == 0
    assert register(buffer, page + 1) != 0
    assert register(buffer[2 * page :], 2 * page) != 0
    assert register(buffer, page) == 0
    host["unregister_all"]()
    assert register(buffer, 3 * page) == 0


def test_plain_device_memory_cannot_become_symmetric(host, buffer, uses):
    uses("rocshmem_buffer_register_symmetric")
    assert not host["becomes_symmetric"](buffer, buffer.size)


def test_a_put_staged_through_lds(pe, symmetric, stream, host, uses):
    uses("rocshmem_set_lds_stage")
    source, dest = symmetric.array(pattern(100_003, pe.rank)), Guarded(pe, symmetric, 100_003)
    launch = {"block": 256, "shared_bytes": host["staging_bytes"](), "stream": stream}
    host.put(dest.array, source, source.size, pe.next, True, **launch)
    pe.synchronize()
    dest.assert_holds(pattern(source.size, pe.prev))


def test_the_library_matches_its_header(host):
    assert host["follows_the_specification_of_its_header"]()
    assert host["has_the_version_of_its_header"]()
    assert 0 < host["length_of_name"]() < 64


def test_the_ipc_backend_maps_every_peer(pe, symmetric, host):
    array = symmetric.zeros(1, np.int32)
    assert all(array.on(rank) is not None for rank in range(pe.n_pes)) or not host["is_ipc"]()


def test_a_module_has_the_default_context_of_the_host(device, host):
    out = device.zeros(1, np.uint64)
    host.default_context(out)
    assert int(out) == host["device_context"]() != 0
