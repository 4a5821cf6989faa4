"""Runs one atomic from every thread of every PE, and checks it against a NumPy model."""

import enum

import numpy as np

from pytest_rocshmem.type_table import Atomics

from ..data import Guarded, assert_same
from ..element_types import ALL, for_types

# In the order of atomics.hpp.
Atomic = enum.IntEnum(
    "Atomic",
    "fetch set swap compare_swap inc fetch_inc add fetch_add "
    "and fetch_and or fetch_or xor fetch_xor",
    start=0,
)

TYPES = {
    level.name.lower(): [element for element in ALL if element.atomics >= level]
    for level in Atomics
    if level
}
UFUNCS = {
    "inc": np.add,
    "add": np.add,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}


def family(atomic):
    return (
        "extended"
        if atomic <= Atomic.swap
        else "standard"
        if atomic <= Atomic.fetch_add
        else "bitwise"
    )


LEGAL = [(atomic, element) for atomic in Atomic for element in TYPES[family(atomic)]]


def _operands(name, dtype, count, random):
    if name == "inc":
        return np.ones(count, dtype)
    if dtype.kind == "f":
        return random.standard_normal(count).astype(dtype)
    # Few bits each, so that no update hides behind the others.
    draws = random.integers(
        0, 256, (4 if name in ("and", "or") else 1, count * dtype.itemsize), np.uint8
    )
    bits = np.bitwise_and.reduce(draws).view(dtype)
    return ~bits if name == "and" else bits


def check_atomic(pe, symmetric, stream, kernels, atomic, element, form, grid, block, seed=0):
    __tracebackhide__ = True
    name, dtype, threads = atomic.name.removeprefix("fetch_"), element.dtype, grid * block
    everyone = pe.n_pes * threads
    # Words saturate under and and or, so those get more of them.
    slots = -(-threads // 8) if name in ("and", "or") else 1 + (threads > 1)
    random = np.random.default_rng([seed, atomic])
    operands = _operands(name, dtype, everyone, random)
    initial = _operands(name if name != "inc" else "add", dtype, pe.n_pes * slots, random)
    words = random.integers(0, initial.size, everyone)
    own = slice(pe.rank * threads, (pe.rank + 1) * threads)

    target, fetched = (Guarded(pe, symmetric, count, dtype) for count in (slots, threads))
    target.array[:] = initial.reshape(pe.n_pes, slots)[pe.rank]
    places = symmetric.array(np.divmod(words[own], slots), np.int32)
    defines = {f"FOR_{name.upper()}(ROW)": for_types(types) for name, types in TYPES.items()}
    kernel = kernels.load("atomics.hip", defines=defines)[f"{family(atomic)}_{element.name}"]
    expected = initial[words[0]]
    arguments = target.array, places[0], places[1], symmetric.array(operands[own]), expected
    kernel(atomic, form, *arguments, fetched.array, grid=grid, block=block, stream=stream)
    pe.synchronize()

    final, before = (np.concatenate(pe.comm.allgather(array.read())) for array in (target, fetched))
    if name in UFUNCS:
        model = initial.copy()
        UFUNCS[name].at(model, words, operands)
        assert_same(pe, final, model, "the job's words")
    if atomic is Atomic.fetch:
        assert_same(pe, final, initial, "the job's words")
        assert_same(pe, before, initial[words], "the fetched values")
    elif atomic is Atomic.set:
        for word, value in enumerate(final):
            written = operands[words == word]
            assert value in (written if written.size else [initial[word]]), (
                f"word {word} holds {value}"
            )
    elif atomic.name.startswith("fetch_") or "swap" in name:
        after = UFUNCS[name](before, operands) if name in UFUNCS else operands
        if atomic is Atomic.compare_swap:
            after = np.where(before == expected, operands, before)
        _assert_one_history(pe, words, initial, before, after, final)


def _assert_one_history(pe, words, initial, before, after, final):
    """Each value that a word took was fetched by exactly one operation, or is its last."""
    __tracebackhide__ = True
    owners = np.concatenate([words, np.arange(initial.size)])
    seen, taken = np.concatenate([before, final]), np.concatenate([after, initial])
    in_order = (values[np.lexsort((values, owners))] for values in (seen, taken))
    assert_same(pe, *in_order, "the sorted history of fetched values")
