import operator

import numpy as np
import pytest

from ..element_types import ALL, BY_NAME, defines_with
from ..scopes import cases

pytestmark = pytest.mark.primitives

# In the order of waits.hip.
COMPARISONS = ["eq", "ne", "gt", "ge", "lt", "le"]
KINDS = ["one", "all", "any", "some"]
# From the operand to a value that just fails the comparison, and to one that just meets it.
STEPS = {"eq": (1, 0), "ne": (0, 1), "gt": (0, 1), "ge": (-1, 0), "lt": (0, -1), "le": (1, 0)}
NONE_FOUND = 2**64 - 1


def pivot(element):
    """A value whose neighbours compare wrongly under the other signedness."""
    if element.name == "char":  # its sign is the platform's choice
        return 64
    return (
        1 << 8 * element.dtype.itemsize - 1
        if element.dtype.kind == "u" and element.is_integer
        else 0
    )


def around(element, steps):
    return element.encode(np.array([pivot(element) + int(step) for step in steps], object))


@pytest.fixture
def load(pe, kernels, uses):
    """Older rocSHMEMs have waits for some types that they cannot put, and the reverse."""

    def load(element):
        calls = ("rocshmem_{}_wait_until", "rocshmem_{}_test", "rocshmem_{}_p")
        for call in calls:
            uses(call.format(element.name))
        defines = defines_with(element, lambda name: all(pe.offers(c.format(name)) for c in calls))
        return kernels.load("waits.hip", defines=defines)

    return load


@pytest.fixture
def wait(pe, symmetric, stream, load):
    """Returns the call's result, then which flags met the comparison right after it."""

    def wait(element, kind, comparison, changes, status=None, vector=False):
        module = load(element)
        fails, meets = STEPS[comparison]
        operands = np.arange(len(changes)) * 4 * vector
        flags, news = (symmetric.array(around(element, operands + step)) for step in (fails, meets))
        result, tested = (
            symmetric.zeros(1 + len(changes), np.uint64),
            symmetric.empty(len(changes), np.int32),
        )
        module[f"wait_{element.name}"](
            *(KINDS.index(kind), vector, COMPARISONS.index(comparison), flags, len(changes)),
            None if status is None else symmetric.array(status, np.int32),
            *(symmetric.array(around(element, operands)), news, symmetric.array(changes, bool)),
            *(result, tested, pe.next),
            grid=2,
            stream=stream,
        )
        pe.synchronize()
        count, *indices = map(int, result)
        return (indices[:count] if kind == "some" else count), list(tested)

    return wait


@cases("comparison", COMPARISONS)
@cases("element", ALL)
def test_wait_until_returns_only_once_the_comparison_holds(wait, element, comparison):
    assert wait(element, "one", comparison, [1])[1] == [1]


@cases("element", ALL)
def test_test_compares_without_waiting(symmetric, load, element):
    flags, tested = symmetric.array(around(element, [-1, 0, 1])), symmetric.empty(18, np.int32)
    module = load(element)
    module[f"test_{element.name}"](flags, flags[1], tested, block=18)
    assert list(tested) == [
        getattr(operator, name)(step, 0) for step in (-1, 0, 1) for name in COMPARISONS
    ]


each_operand_form = pytest.mark.parametrize("vector", [False, True], ids=["scalar", "vector"])


@each_operand_form
@cases("element", ALL)
class TestWithNoStatus:
    def test_all_waits_for_every_element(self, wait, element, vector):
        assert wait(element, "all", "ge", [1, 1, 1], vector=vector)[1] == [1, 1, 1]

    def test_any_gives_the_element(self, wait, element, vector):
        assert wait(element, "any", "eq", [0, 0, 1, 0], vector=vector) == (2, [0, 0, 1, 0])

    def test_some_gives_only_elements_that_hold(self, wait, element, vector):
        indices, tested = wait(element, "some", "lt", [0, 1, 0, 1], vector=vector)
        assert sorted(indices) in ([1], [1, 3])
        assert all(tested[index] for index in indices)


@each_operand_form
@cases("element", [BY_NAME["int"], BY_NAME["ulong"], BY_NAME["double"]])
class TestWithStatus:
    @cases("kind, expected", [("all", 0), ("any", 0), ("some", [0])])
    def test_a_status_of_zeros_leaves_nothing_out(
        self, wait, uses, element, vector, kind, expected
    ):
        uses("wait with status")
        assert wait(element, kind, "eq", [1], [0], vector) == (expected, [1])

    def test_all_leaves_elements_out(self, wait, uses, element, vector):
        uses("wait with status")
        assert wait(element, "all", "eq", [1, 0, 1], [0, 1, 0], vector)[1] == [1, 0, 1]

    @cases("kind, expected", [("any", 2), ("some", [2])])
    def test_a_left_out_element_does_not_count(self, wait, element, vector, kind, expected):
        assert wait(element, kind, "eq", [1, 0, 1], [1, 0, 0], vector)[0] == expected

    @cases("kind, expected", [("all", 0), ("any", NONE_FOUND), ("some", [])])
    def test_an_empty_set_returns_at_once(self, wait, uses, element, vector, kind, expected):
        if kind != "all":
            uses("wait on an empty set")
        assert wait(element, kind, "eq", [0, 0], [1, 1], vector) == (expected, [0, 0])
