"""Tables and structs that hold arrays."""

import ctypes
from collections import namedtuple
from dataclasses import make_dataclass

import numpy as np
import pytest

SPAN = np.dtype([("count", "i4"), ("data", object)], align=True)
JOB = np.dtype([("span", SPAN), ("outs", object, 2)], align=True)


class Span(ctypes.Structure):
    _fields_ = (("count", ctypes.c_int), ("data", ctypes.py_object))


class Job(ctypes.Structure):
    _fields_ = (("span", Span), ("outs", ctypes.py_object * 2))


@pytest.fixture
def rows(device):
    return device.array([1, 2, 3], np.int32), device.array([40], np.int32)


@pytest.mark.parametrize("dtype", [None, object, np.uint64, np.int64])
def test_a_list_of_arrays_makes_a_table(module, memory, rows, dtype):
    first, second = rows
    table, out = memory.array([second, None, first[1:], first[2]], dtype), memory.empty(4, "i4")
    assert list(table) == [second.ptr, 0, first.ptr + 4, first.ptr + 8]
    module.gather(out, table, block=4)
    assert list(out) == [40, -1, 2, 3]


def test_assigning_to_a_table_stores_addresses(device, rows):
    first, second = rows
    table = device.zeros((2, 3), object)
    table[0] = first, second, None
    table[1, 0], table[1, 1], table[1, 2] = second, table[0, 0], first.ptr + 4
    assert table.numpy().tolist() == [
        [first.ptr, second.ptr, 0],
        [second.ptr, first.ptr, first.ptr + 4],
    ]
    assert list(device.full(2, second, object)) == [second.ptr] * 2
    with pytest.raises(TypeError, match="cannot point to host memory"):
        table[0, 0] = np.zeros(3)


def test_elsewhere_arrays_stand_for_their_values(device):
    row, matrix = device.array([5, 6], np.uint64), device.zeros((2, 2), np.uint64)
    matrix[...] = [row, row]
    matrix[0, 0] = row[1:]
    assert matrix.numpy().tolist() == [[6, 6], [5, 6]]
    assert list(device.array([row[1], row[0]])) == [6, 5]
    assert device.array([row, row], float).numpy().tolist() == [[5, 6], [5, 6]]
    assert device.array(np.array([row, row])).numpy().tolist() == [[5, 6], [5, 6]]


def test_a_pointer_to_pointers_takes_a_list(module, device, rows):
    out = device.empty(3, np.int32)
    module.gather(out, [*rows, None], block=3)
    assert list(out) == [1, 40, -1]
    with pytest.raises(TypeError, match=r"argument 2 .* cannot point to an array of float64"):
        module.gather(out, [device.zeros(1)])


def test_a_table_of_the_peers_copies(module, pe, symmetric):
    own, out = symmetric.full(1, pe.rank, np.int32), symmetric.empty(pe.n_pes, np.int32)
    module.gather(out, [own.on(rank) for rank in range(pe.n_pes)], block=pe.n_pes)
    assert list(out) == list(range(pe.n_pes))


JOBS = {
    "dict": lambda data, out: {"outs": [out], "span": {"count": 3, "data": data}},
    "tuple": lambda data, out: ((3, data), [None, out]),
    "classes": lambda data, out: make_dataclass("Job", ["outs", "span"])(
        [out], namedtuple("Span", "data count")(data, 3)
    ),
    "record": lambda data, out: np.array(((3, data), (None, out)), JOB),
    "ctypes": lambda data, out: Job(Span(3, data), (out,)),
}


@pytest.mark.parametrize("form", JOBS)
def test_a_struct_argument_holds_arrays(module, device, rows, form):
    out = device.zeros(1, np.int32)
    module.run(JOBS[form](rows[0], out))
    assert out == 6


MIXED = {"tag": -3, "mode": 1, "bits": 0x40000000, "grid": [[0, 1.5], [4]], "pair": (5, 6)}


def test_members_are_converted_like_arguments(module, device):
    out = device.empty(8, np.float32)
    module.unpack(out, MIXED)
    assert list(out) == [-3, 1, 2, 1.5, 4, 0, 5, 6]


def test_a_bad_struct_names_the_member(module, device):
    refusals = {
        "has no member tags, only tag, mode, bits": {**MIXED, "tags": 1},
        "needs a value for mode, bits, grid, pair": {"tag": 1},
        "the members bits, scale share a union": {**MIXED, "scale": 1},
        "member tag: cannot hold 32768": {**MIXED, "tag": 32768},
        "member pair: member y: needs a number": {**MIXED, "pair": (1, "2")},
        "member grid: has room for 2 elements, not 3": {**MIXED, "grid": [[1, 2, 3]]},
        "member grid: needs a list, not int": {**MIXED, "grid": 0},
        "got 1 values for the members tag, mode, bits, grid, pair": (1,),
        "needs a dict, a tuple, a NumPy record or a ctypes structure, not int": 1,
    }
    for words, value in refusals.items():
        with pytest.raises((TypeError, ValueError, OverflowError), match=f"argument 2 .*{words}"):
            module.unpack(None, value)
    with pytest.raises(TypeError, match="member span: member data: cannot point to an array of"):
        module.run(((1, device.zeros(1)), []))
    with pytest.raises(TypeError, match="needs a NumPy record or a ctypes structure, not dict"):
        module.bit_fields({"whole": 1})


@pytest.mark.parametrize("pointer", [object, np.uint64])
def test_an_array_of_structs_holds_arrays(module, device, rows, pointer):
    dtype = np.dtype([("count", "i4"), ("data", pointer)], align=True)
    spans = device.array([(3, rows[0]), {"data": rows[1], "count": 1}, (0, None)], dtype)
    out = device.empty(3, np.int32)
    module.sum_each(out, spans, block=3)
    assert list(out) == [6, 40, 0]
    spans[2] = 2, rows[0]
    module.sum_each(out, spans, block=3)
    assert out[2] == 3
    with pytest.raises(ValueError, match="a value for each of count, data"):
        spans[0] = {"count": 1, "date": None}


def test_other_objects_are_refused(device):
    with pytest.raises(TypeError, match="holds numbers, records or the addresses of arrays"):
        device.array([1, None])
    with pytest.raises(TypeError, match="needs a device array or None, not str"):
        device.array([device.zeros(1), "text"])
