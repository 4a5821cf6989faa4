"""The `device_benchmark` fixture: records what an operation enqueues, and replays it natively."""

from __future__ import annotations

import ctypes
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ..shmem.array import Array
from ..shmem.runtime import Command, Runtime
from ..shmem.stream import Event
from . import bridge
from .table import UNITS

Operation = Callable[[], object]
Clock = Literal["events", "host"] | Array

_COMMAND_WORDS = 9  # Command in native/shim.cpp


@dataclass(frozen=True)
class Measurement:
    """This PE's medians over the rounds, for one message."""

    seconds: float
    enqueue_seconds: float
    bytes_per_second: float
    rounds: int


class _Replay:
    def __init__(self, runtime: Runtime, operation: Operation, clock: Clock) -> None:
        __tracebackhide__ = True
        self._runtime, self._clock = runtime, clock
        with runtime.recording() as commands:
            operation()
        if not commands:
            raise ValueError("the operation put nothing on a stream; give its calls stream=")
        self._commands = commands  # keeps the launches' bytes alive
        self._words = _array([word for command in commands for word in _encode(command)])
        streams = dict.fromkeys(int(arguments[0]) for _, arguments in commands)
        self._events = [
            (Event(runtime), Event(runtime))
            for _ in streams
            if isinstance(clock, str) and clock == "events"
        ]
        brackets: Sequence[Sequence[Any]] = self._events or [(0, 0)] * len(streams)
        self._streams = _array(
            [int(w) for s, pair in zip(streams, brackets, strict=True) for w in (s, *pair)]
        )

    def run(self, iterations: int) -> tuple[float, float]:
        """The seconds until all was done, and until all was enqueued."""
        __tracebackhide__ = True
        runtime, seconds = self._runtime, (ctypes.c_double * 2)()
        status = runtime.shim.time(
            self._words,
            len(self._commands),
            iterations,
            self._streams,
            len(self._streams) // 3,
            seconds,
        )
        runtime.device.check(status, "running the benchmark")
        enqueued, done = seconds
        if isinstance(self._clock, Array):
            starts, stops = self._clock.numpy().reshape(-1, 2).T
            if (stops < starts).any() or not starts.all():
                raise ValueError(
                    "the kernel must write wall_clock64() to every start and stop of clock="
                )
            done = max(int(stops.max() - starts.min()), 1) / runtime.properties.wall_clock_rate
        elif self._events:
            starts, stops = zip(*self._events, strict=True)
            done = max(stop.seconds_since(starts[0]) for stop in stops)
            done -= min(start.seconds_since(starts[0]) for start in starts)
        return done, enqueued


class DeviceBenchmark:
    def __init__(self, runtime: Runtime, benchmark: Any) -> None:
        self._runtime, self._benchmark = runtime, benchmark
        self.extra_info: dict[str, Any] = benchmark.extra_info

    def __repr__(self) -> str:
        return "<device_benchmark>"

    def __call__(
        self,
        operation: Operation,
        *,
        nbytes: int = 0,
        messages: int = 1,
        traffic: float = 1,
        unit: str = "GB/s",
        iterations: int | None = None,
        warmup: int | None = None,
        rounds: int | None = None,
        before_round: Callable[[], object] | None = None,
        clock: Clock = "events",
        reference: Operation | None = None,
    ) -> Measurement:
        """Time `operation`, which enqueues `messages` messages of `nbytes` each."""
        __tracebackhide__ = True
        in_kernel = isinstance(clock, Array)
        if not in_kernel and clock not in ("events", "host"):
            raise ValueError(f'clock={clock!r} is not "events", "host" or an array of time stamps')
        if unit not in UNITS:
            raise ValueError(f"unit={unit!r} is not one of {', '.join(UNITS)}")
        iterations = (1 if in_kernel else 100) if iterations is None else iterations
        warmup = (1 if in_kernel else 10) if warmup is None else warmup
        rounds = bridge.default_rounds(self._benchmark) if rounds is None else rounds
        if min(messages, iterations, rounds) < 1 or min(nbytes, warmup) < 0:
            raise ValueError(
                "messages, iterations and rounds must be positive, nbytes and warmup not negative"
            )
        if in_kernel and iterations != 1:
            raise ValueError(
                "a kernel that times itself runs once a round; count its loop in messages="
            )
        timed = iterations * messages

        def measure(measured: Operation) -> list[list[float]]:
            __tracebackhide__ = True
            replay = _Replay(self._runtime, measured, clock)
            if warmup:
                replay.run(warmup)
            samples = []
            for _ in range(rounds if self._benchmark.enabled else 1):
                if before_round:
                    before_round()
                samples.append(replay.run(iterations))
            return [
                [seconds / timed for seconds in column] for column in zip(*samples, strict=True)
            ]

        # First, so that what the test checks afterwards is the operation's own work.
        if reference:
            self.extra_info["reference_us"] = statistics.median(measure(reference)[0]) * 1e6
        done, enqueued = measure(operation)
        bridge.record(self._benchmark, done, timed)
        seconds, enqueue_seconds = statistics.median(done), statistics.median(enqueued)
        self.extra_info.update(
            message_bytes=nbytes, timed_messages=timed, traffic=traffic, unit=unit
        )
        if not in_kernel:
            self.extra_info["enqueue_us"] = enqueue_seconds * 1e6
        return Measurement(seconds, enqueue_seconds, nbytes * traffic / seconds, len(done))


def _array(words: Sequence[int]) -> ctypes.Array[ctypes.c_uint64]:
    return (ctypes.c_uint64 * len(words))(*words)


def _encode(command: Command) -> list[int]:
    values: list[Any] = [command[0], *command[1]]
    words = [ctypes.cast(value, ctypes.c_void_p).value or 0 for value in values]
    return words + [0] * (_COMMAND_WORDS - len(words))
