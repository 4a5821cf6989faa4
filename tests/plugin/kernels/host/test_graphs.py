import numpy as np
import pytest

from pytest_rocshmem import DeviceError, HostCodeError


def test_a_graph_replays_kernels_launchers_and_puts(library, pe, symmetric, stream):
    values, inbox = symmetric.zeros(2, np.int32), symmetric.zeros(2, np.int32)
    with stream.capture() as graph:
        library.add(values, 1, block=2, stream=stream)
        library["fill<int>"](values[1:], 5, stream=stream)
        library["app::every_launch"](values, 1, stream)
        pe.put(inbox, values, pe.next, stream=stream)
        pe.barrier_all(stream=stream)
    assert not values.numpy().any()
    library.offset[...] = 10
    graph.launch(stream)
    graph.launch(stream)
    pe.synchronize()
    assert inbox.numpy().tolist() == [((1018 + 2) * 4 + 1) * 2 + 1000, 15]


def test_a_capture_follows_events_to_other_streams(library, device, streams):
    (first, second), values = streams(2), device.zeros(2, np.int32)
    with first.capture() as graph:
        second.wait(first.record())
        library.add(values, 1, stream=first)
        library.add(values[1:], 2, stream=second)
        first.wait(second.record())
    for _ in range(3):
        graph.launch()
    assert values.numpy().tolist() == [3, 6]


def test_host_code_captures_and_builds_graphs(library, device):
    values = device.zeros(2, np.int32)
    library.replay(values, 3)
    assert values.numpy().tolist() == [6, 60]
    library.build_graph(values, True)
    assert values[0] == 12


@pytest.mark.parametrize(
    ("mistake", "error", "message"),
    [
        (lambda library, values: values.numpy(), TypeError, "cannot be part of a graph"),
        (lambda library, values: library.add(values, 1), DeviceError, "null stream|IMPLICIT"),
        (lambda library, values: library.allocate_workspace(), HostCodeError, "CaptureUnsupported"),
    ],
)
def test_what_a_graph_cannot_hold_is_an_error(library, device, stream, mistake, error, message):
    values = device.zeros(1, np.int32)
    with pytest.raises(error, match=message), stream.capture() as graph:
        mistake(library, values)
    with pytest.raises(ValueError, match="has failed"):
        graph.launch(stream)
    library.add(values, 1, stream=stream)
    assert values == 1


def test_a_stream_that_is_not_joined_again_is_an_error(library, device, streams):
    (first, second), values = streams(2), device.zeros(1, np.int32)

    def capture():
        with first.capture():
            second.wait(first.record())
            library.add(values, 1, stream=second)

    with pytest.raises(DeviceError, match=r"has not waited|UNJOINED"):
        capture()
