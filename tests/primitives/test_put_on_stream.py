import time

import pytest

from ..scopes import cases
from ..stream_puts import StreamPuts, configured_streams, configured_target

pytestmark = pytest.mark.primitives

WARM_UP, LOOPS = 10, 10


def check_timed_puts(pe, symmetric, streams, nbytes, target=None):
    puts = StreamPuts(pe, symmetric, streams, nbytes, target)
    for _ in range(WARM_UP):
        puts.enqueue()
    puts.check()

    puts.renew()
    began = time.perf_counter()
    starts = [stream.record() for stream in streams]
    for _ in range(LOOPS):
        puts.enqueue()
    stops = [stream.record() for stream in streams]
    puts.check()
    on_the_host = time.perf_counter() - began
    for start, stop in zip(starts, stops, strict=True):
        assert 0 < stop.seconds_since(start) < on_the_host


@cases("nbytes", [*(2**power for power in range(21)), 3, 4097, 1_000_003])
def test_put_on_stream(pe, symmetric, streams, nbytes):
    """As the ROCSHMEM_TEST_ variables say; without them, on one stream to the next PE."""
    check_timed_puts(pe, symmetric, configured_streams(streams), nbytes, configured_target(pe))


@pytest.mark.pes(2, 3, 8)
@cases("count", [2, 4, 16])
def test_several_streams(pe, symmetric, streams, count):
    check_timed_puts(pe, symmetric, streams(count), 4099)


@cases("nbytes", [1, 4099, 1 << 20])
def test_default_stream(pe, symmetric, streams, nbytes):
    check_timed_puts(pe, symmetric, [streams.default], nbytes)


@pytest.mark.pes(2, 4)
@cases("which", ["first", "last"])
def test_all_put_to_one_target_and_the_rest_stay_untouched(pe, symmetric, streams, which):
    check_timed_puts(
        pe, symmetric, streams(2), 4099, target=0 if which == "first" else pe.n_pes - 1
    )
