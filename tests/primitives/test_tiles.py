"""Puts and gets of part of a tensor."""

import numpy as np
import pytest

from ..data import Guarded, pattern, untouched
from ..scopes import Form, Scope, cases
from ..tiles import LAYOUTS, ROWS

pytestmark = pytest.mark.primitives

DTYPES = {1: np.uint8, 2: np.uint32, 3: np.uint64}  # by the number of dimensions, as in tiles.hip


@pytest.fixture(params=["put", "get"])
def check(request, pe, symmetric, device, stream, kernels, uses):
    def check(layout, scope, form=Form.created, grid=2, block=None):
        __tracebackhide__ = True
        put, dimensions = request.param == "put", len(layout.start)
        layout.require(uses, f"rocshmem_tile_{request.param}")
        block = block or (3 if scope is Scope.thread else 2 * pe.wave_size)
        shape, dtype = (scope.groups(pe, grid, block), layout.size), DTYPES[dimensions]
        count = shape[0] * shape[1]
        source = symmetric.array(pattern(count, pe.rank, dtype=dtype))
        dest, failed = Guarded(pe, symmetric, count, dtype), device.zeros(1, np.int32)
        arguments = dest.array, source, device.array(layout.table()), layout.size, pe.next, failed
        kernel = kernels.load("tiles.hip")[f"move_{dimensions}d"]
        kernel(put, scope, form, *arguments, grid=grid, block=block, stream=stream)
        pe.synchronize()

        assert int(failed) == 0, "the call returned an error"
        sent = pattern(count, pe.prev if put else pe.next, dtype=dtype).reshape(shape)
        expected = untouched(count, dtype).reshape(shape)
        in_dest, in_source = layout.places()
        expected[:, in_dest] = sent[:, in_source]
        dest.assert_holds(expected)

    return check


@cases("layout", LAYOUTS)
@cases("scope", Scope)
def test_tile(check, scope, layout):
    check(layout, scope)


@cases("form", [Form.plain, Form.default])
@cases("scope", Scope)
def test_on_the_default_context(check, scope, form):
    check(ROWS, scope, form)


@cases("block", [1, 100, 1024])
def test_any_size_of_workgroup(check, block):
    check(ROWS, Scope.wg, block=block)
