from functools import partial

import pytest

from ..scopes import Form, cases
from .atomics import LEGAL, check_atomic

pytestmark = pytest.mark.primitives


@pytest.fixture
def check(pe, symmetric, stream, kernels, uses, atomic, element):
    if element.dtype.itemsize == 4:
        uses("32-bit atomics")
    return partial(check_atomic, pe, symmetric, stream, kernels, atomic, element)


@cases("grid, block", [(1, 1), (1, 1024), (8, 1), (32, 128)])
@cases("atomic, element", LEGAL)
def test_atomic(check, grid, block):
    check(Form.created, grid, block)


@cases("atomic, element", LEGAL)
def test_without_a_context(check):
    check(Form.plain, 3, 50)


@pytest.mark.pes(3, 8)
@cases(
    "atomic, element", [(atomic, element) for atomic, element in LEGAL if element.name == "uint64"]
)
def test_among_more_pes(check):
    check(Form.default, 2, 64)
