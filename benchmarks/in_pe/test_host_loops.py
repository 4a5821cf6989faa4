"""What device_benchmark reports on nvshmem, beside the same loop in C++, round by round."""

import ctypes
import statistics
import subprocess
from pathlib import Path

import numpy as np
import pytest

from pytest_rocshmem.backends.nvshmem.installation import Installation
from tests.scopes import cases

COUNT, ROUNDS = 1000, 21


@pytest.fixture(scope="module")
def peer(pe, tmp_path_factory):
    found, library = Installation.find(), tmp_path_factory.mktemp("peer") / "loops.so"
    flags = "-O2", "-shared", "-Xcompiler=-fPIC", f"-I{found.home}/include"
    source = Path(__file__).with_name("host_loops.cpp")
    subprocess.run([found.nvcc, *flags, source, "-o", library], check=True)
    loops = ctypes.CDLL(library)  # the backend has loaded NVSHMEM

    def call(name, *words):
        loops_function = getattr(loops, name)
        loops_function.restype = ctypes.c_double
        return loops_function(*map(ctypes.c_uint64, words)) / COUNT

    return call


@pytest.fixture
def compare(device_benchmark, row):
    def compare(name, operation, call, in_cpp, **options):
        samples = []
        ours = device_benchmark(
            operation, rounds=ROUNDS, before_round=lambda: samples.append(in_cpp()), **options
        )
        low, median, high = statistics.quantiles(samples)
        limits = max(1.03, high / median), min(0.97, low / median)
        row(name, ours.seconds, median, f"{call} in C++", *limits)

    return compare


@cases("call", ["cuMemcpyAsync", "cudaMemcpyAsync"])
@cases("nbytes", [256, 4096])
def test_memcpy_async(pe, device, streams, peer, compare, nbytes, call):
    dest, source = (device.full((COUNT, nbytes), value, np.uint8) for value in (0, 7))

    def copy_all():
        for index in range(COUNT):
            device.copy(dest[index], source[index], stream=streams.default)

    def in_cpp():
        return peer("copies", dest.ptr, source.ptr, nbytes, COUNT, call == "cuMemcpyAsync")

    if pe.rank == 0:
        counts = {"messages": COUNT, "iterations": 1, "clock": "host"}
        compare(f"Async memcpy of {nbytes} B", copy_all, call, in_cpp, **counts)
        assert (dest == 7).all()


@cases("nbytes", [8, 1 << 20])
def test_put_on_stream(pe, symmetric, stream, peer, compare, nbytes):
    dest, source = (symmetric.full(nbytes, value, np.uint8) for value in (0, 7))
    if pe.rank == 0:
        compare(
            f"Put of {nbytes} B on a stream",
            lambda: pe.put(dest, source, 1, stream=stream),
            "the same put",
            lambda: peer("stream_puts", dest.ptr, source.ptr, nbytes, COUNT, 1, int(stream)),
            iterations=COUNT,
        )
    pe.synchronize()
    assert (dest == 7 * pe.rank).all()
