"""Random transfers and atomics, against NumPy."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ..data import assert_same, pattern
from ..element_types import ORIGINAL
from ..scopes import Form, Scope
from .atomics import LEGAL, check_atomic
from .rma import Operation

pytestmark = [pytest.mark.primitives, pytest.mark.pes(2, 3)]

SIZE = 256
grids, blocks = st.integers(1, 4), st.integers(1, 200)


@given(
    operation=st.sampled_from(Operation),
    scope=st.sampled_from(Scope),
    form=st.sampled_from(Form),
    element=st.sampled_from(ORIGINAL),
    grid=grids,
    block=blocks,
    count=st.integers(0, 300),
    offsets=st.tuples(st.integers(0, 15), st.integers(0, 15)),
)
def test_any_transfer(check_transfer, operation, scope, form, element, grid, block, count, offsets):
    in_bytes = tuple(offset * element.dtype.itemsize for offset in offsets)
    check_transfer(operation, scope, grid, block, count, element, form, offsets=in_bytes)


positions = st.integers(0, SIZE)
steps = st.tuples(
    st.sampled_from(["put", "get"]), st.integers(0, 7), positions, positions, positions
)


@given(steps=st.lists(steps, max_size=8))
def test_any_sequence_of_transfers(pe, symmetric, stream, steps):
    """Each step moves a span from one half of the memory to the other, between all PEs at once."""
    model = np.array([pattern(2 * SIZE, rank).reshape(2, SIZE) for rank in range(pe.n_pes)])
    memory = symmetric.array(model[pe.rank])
    for number, (call, distance, to, start, length) in enumerate(steps):
        length = min(length, SIZE - to, SIZE - start)
        dest, source = (
            (number % 2, slice(to, to + length)),
            (1 - number % 2, slice(start, start + length)),
        )
        getattr(pe, call)(
            memory[dest], memory[source], (pe.rank + distance) % pe.n_pes, stream=stream
        )
        pe.barrier_all(stream=stream)
        model[(..., *dest)] = np.roll(
            model[(..., *source)], distance if call == "put" else -distance, 0
        )
    pe.synchronize()
    assert_same(pe, memory, model[pe.rank])


@given(
    case=st.sampled_from([case for case in LEGAL if case[1].dtype.itemsize == 8]),
    form=st.sampled_from([Form.plain, Form.default, Form.created]),
    grid=grids,
    block=blocks,
    seed=st.integers(0, 2**32),
)
def test_any_atomic(pe, symmetric, stream, kernels, case, form, grid, block, seed):
    check_atomic(pe, symmetric, stream, kernels, *case, form, grid, block, seed)
