"""The workloads of benchmarks/checking.py. Each reports its time, and the memory that it added."""

import os
import statistics
import time
from pathlib import Path

import numpy as np
import pytest

TENTHS = pytest.mark.parametrize("tenths", [1, 10])


def shared_bytes():
    """All that the PEs share, the checker's memory included, is in one file."""
    links = (link for link in Path("/proc/self/fd").iterdir() if link.exists())
    file = next(link for link in links if "pytest-rocshmem" in os.readlink(link))  # noqa: PTH115
    return file.stat().st_blocks * 512


@pytest.fixture
def module(kernels):
    return kernels.load("checked.hip")


@pytest.fixture
def measure(pe, record_property):
    def measure(prepare, rounds=1):
        """`prepare` makes fresh arrays, and returns what is to be timed on them."""
        seconds, added = [], []
        for _ in range(rounds):
            action = prepare()
            pe.synchronize()
            memory, start = shared_bytes(), time.perf_counter()
            action()
            pe.synchronize()
            seconds.append(time.perf_counter() - start)
            added.append(shared_bytes() - memory)
        if pe.rank == 0:
            record_property("seconds", statistics.median(seconds))
            record_property("bytes", max(added))

    return measure


def random_square(device, n):
    return device.array(np.random.default_rng(0).random((n, n), np.float32))


@pytest.mark.pes(1)
def test_product(module, device, measure):
    n = 256

    def prepare():
        arrays = device.zeros((n, n), "f4"), random_square(device, n), random_square(device, n)
        return lambda: module.product(*arrays, n, grid=(n // 16, n // 16), block=(16, 16))

    measure(prepare, rounds=5)


@pytest.mark.pes(1)
def test_stencil(module, device, measure):
    n = 1024

    def prepare():
        arrays = device.zeros((n, n), "f4"), random_square(device, n)
        return lambda: module.stencil(*arrays, n, grid=(n // 16, n // 16), block=(16, 16))

    measure(prepare, rounds=5)


def test_bulk_put(pe, module, symmetric, measure):
    count = 1 << 26
    dest, source = symmetric.zeros(count, "i4"), symmetric.zeros(count, "i4")

    def prepare():
        dest[:], source[:] = 0, 1
        return lambda: pe.rank or module.put_all(dest, source, count, 1, block=256)

    measure(prepare, rounds=5)


@TENTHS
@pytest.mark.pes(1)
def test_array(module, device, measure, tenths):
    workgroups = (1 << 30) // 4096 * tenths // 10
    values = device.zeros((workgroups, 1024), "i4")
    measure(lambda: lambda: module.increment(values, grid=workgroups, block=1024))


@TENTHS
def test_puts(module, symmetric, device, measure, tenths):
    count = 100_000 * tenths
    arrays = symmetric.zeros(count, "i4"), symmetric.full(count, 1, "i4"), symmetric.zeros(1, "u8")
    measure(lambda: lambda: module.put_each(*arrays, device.zeros(1, "i4"), count))


@TENTHS
@pytest.mark.pes(1)
def test_workgroups(module, device, measure, tenths):
    grid = 304 * tenths // 10
    arrays = [device.zeros(size, "i4") for size in (grid * 1024, grid * 1024, 1)]
    measure(lambda: lambda: module.meet(*arrays, grid=grid, block=1024, cooperative=True))


@TENTHS
@pytest.mark.pes(1)
def test_lock(module, device, measure, tenths):
    grid = 10_000 * tenths
    arrays = device.zeros(grid, "i4"), device.zeros(1, "i4")
    measure(lambda: lambda: module.take_turns(*arrays, grid=grid))


@pytest.mark.parametrize(
    "tenths", [pytest.param(tenths, marks=pytest.mark.pes(64 * tenths // 10)) for tenths in (1, 10)]
)
def test_pes(module, symmetric, measure, tenths):
    steps = 2000
    slots, arrived = symmetric.zeros(steps + 1, "i4"), symmetric.zeros(1, "u8")
    measure(lambda: lambda: module.circulate(slots, arrived, steps))
