import numpy as np
import pytest

from ..data import Guarded, assert_same, pattern
from ..element_types import ALL, ORIGINAL, defines_with
from ..scopes import Form, Scope, cases, swept

pytestmark = pytest.mark.primitives

MEBI = 1 << 20
UPSTREAM_GRID = swept(
    (Scope.thread, 1, 1, MEBI),
    (Scope.thread, 2, 32, MEBI),
    (Scope.wg, 2, 32, MEBI),
    (Scope.wave, 1, 32, MEBI),
    (Scope.wave, 2, 64, MEBI),
)
each_op = cases("op", ["set", "add"])
each_completion = cases("completion", ["blocking", "nbi"])


def load(kernels, element=None):
    return kernels.load("signals.hip", defines=defines_with(element or ORIGINAL[0]))


@pytest.fixture
def check(pe, symmetric, stream, kernels):
    def check(
        completion,
        op,
        scope,
        grid,
        block,
        count,
        element=None,
        form=Form.created,
        wait=True,
        initial=5,
        value=3,
    ):
        groups, dtype = scope.groups(pe, grid, block), element.dtype if element else np.uint8
        source = symmetric.array(pattern(groups * count, pe.rank, dtype=dtype))
        dest, seen = (Guarded(pe, symmetric, source.size, dtype) for _ in range(2))
        signals = Guarded(pe, symmetric, groups, np.uint64)
        signals.array[:] = initial
        pe.synchronize()
        load(kernels, element)[f"put_signal_{element.name if element else 'bytes'}"](
            *(completion == "nbi", op == "add", scope, form),
            *(dest.array, source, seen.array if wait else None, count),
            *(signals.array, initial, value, pe.next),
            grid=grid,
            block=block,
            stream=stream,
        )
        pe.synchronize()
        signals.assert_holds(value + initial * (op == "add"), "the signal")
        expected = pattern(source.size, pe.prev, dtype=dtype)
        dest.assert_holds(expected)
        seen.assert_holds(expected, "dest, as seen right after the signal,")

    return check


@cases("scope, grid, block, nbytes", UPSTREAM_GRID)
@each_op
@each_completion
def test_the_payload_is_whole_when_the_signal_comes(
    check, completion, op, scope, grid, block, nbytes
):
    """The signal is 5 at first, and 3 is set or added."""
    check(completion, op, scope, grid, block, nbytes)


@cases(
    "scope, form",
    [(Scope.thread, Form.created), (Scope.wave, Form.plain), (Scope.wg, Form.default)],
)
@cases("element", ALL)
@each_completion
def test_typed(check, uses, completion, element, scope, form):
    uses(f"rocshmem_{element.name}_put_signal")
    check(completion, "add", scope, 2, 64, 37, element, form)


@cases("scope", Scope)
@each_op
def test_a_signal_has_64_bits(check, op, scope):
    check("blocking", op, scope, 1, 33, 1001, initial=2**32 - 1, value=2**63 + 1)


@cases("scope", Scope)
@each_op
def test_an_empty_put_still_signals(check, uses, op, scope):
    uses("empty put with signal")
    check("blocking", op, scope, 1, 64, 0, wait=False)


@pytest.mark.pes(2, 3, 8)
def test_a_full_count_means_that_every_payload_has_come(pe, symmetric, stream, kernels):
    source = symmetric.array(pattern(200, pe.rank, dtype=np.int32))
    dest, seen = (Guarded(pe, symmetric, 200 * pe.n_pes, np.int32) for _ in range(2))
    signal = symmetric.zeros(1, np.uint64)
    load(kernels).count_arrivals(
        dest.array, source, seen.array, signal, grid=2, block=100, stream=stream
    )
    pe.synchronize()
    assert int(signal) == (200 * pe.n_pes if pe.rank == 0 else 0)
    if pe.rank == 0:
        seen.assert_holds([pattern(200, rank, dtype=np.int32) for rank in range(pe.n_pes)])


@cases("grid, block", [(1, 1), (1, 32), (2, 64), (3, 128)])
@cases("scope", Scope)
def test_signal_fetch(pe, symmetric, stream, kernels, uses, scope, grid, block):
    if scope is Scope.wg and grid > 1:
        uses("concurrent signal_fetch_wg")
    values = pattern(scope.groups(pe, grid, block), pe.rank, dtype=np.uint64)
    fetched = symmetric.empty(grid * block, np.uint64)
    load(kernels).fetch(
        scope, fetched, symmetric.array(values), grid=grid, block=block, stream=stream
    )
    assert_same(pe, fetched, values.repeat(fetched.size // values.size), "what the threads fetched")


@pytest.fixture
def without_payload(kernels, uses):
    for call in ("add", "set", "wait_until"):
        uses(f"rocshmem_signal_{call}")
    return kernels.load("signals.hip", defines={"WITHOUT_PAYLOAD": 1})


@cases("form", Form)
@each_op
def test_a_signal_wait_returns_the_value_that_ended_it(
    pe, symmetric, stream, without_payload, op, form
):
    initial, value = 2**32 - 1, 2**63 + 1
    signals, seen = (Guarded(pe, symmetric, 2 * 33, np.uint64) for _ in range(2))
    signals.array[:] = initial
    pe.synchronize()
    without_payload.update_and_wait(
        *(
            op == "add",
            form,
            pe.world,
            seen.array,
            signals.array,
            initial,
            value + pe.rank,
            pe.next,
        ),
        grid=2,
        block=33,
        stream=stream,
    )
    pe.synchronize()
    expected = value + pe.prev + initial * (op == "add")
    signals.assert_holds(expected, "the signal")
    seen.assert_holds(expected, "what the wait returned")


@pytest.mark.pes(2, 3)
def test_signal_adds_count_the_puts_fenced_before_them(pe, symmetric, stream, without_payload):
    dest, seen = (Guarded(pe, symmetric, 200 * pe.n_pes, np.int32) for _ in range(2))
    signal = symmetric.zeros(1, np.uint64)
    without_payload.count_fenced_puts(
        dest.array, seen.array, signal, grid=2, block=100, stream=stream
    )
    pe.synchronize()
    assert int(signal) == (200 * pe.n_pes if pe.rank == 0 else 0)
    if pe.rank == 0:
        seen.assert_holds(np.arange(200 * pe.n_pes))
