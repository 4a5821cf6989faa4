import pytest

from ..stream_puts import StreamPuts, configured_streams, configured_target
from .sweep import each_size

pytestmark = [pytest.mark.perf, pytest.mark.benchmark(group="put on a stream")]


@each_size()
def test_put_on_stream(pe, symmetric, streams, device_benchmark, nbytes):
    chosen = configured_streams(streams)
    puts = StreamPuts(pe, symmetric, chosen, nbytes, configured_target(pe))
    device_benchmark(
        puts.enqueue, nbytes=nbytes, messages=len(chosen), unit="GiB/s", before_round=puts.renew
    )
    puts.check()
