"""Everything that the controller and a PE say to each other, with one type for each message.

    controller                      PE
                       <-  Hello, on each connection     (or Refusal)
    Plan               ->
                       <-  Collected
    RunTest            ->                                for each test
                       <-  events, the last being Finished
    TearDown           ->                                if wider fixtures must end early
                       <-  events, the last being Finished
    Stop               ->
                       <-  Stopped, and ProcessEnded from its supervisor

Messages travel as JSON, so a tuple arrives as a list and an unknown object as its str().
"""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal


class Message:
    types: ClassVar[dict[str, type[Message]]] = {}

    def __init_subclass__(cls) -> None:
        Message.types[cls.__name__] = cls


# Starting a pool

Purpose = Literal["control", "passes", "activity", "stacks", "stack_requests", "lifeline"]
"""What a connection is for. `pool.Member` explains each."""


@dataclass
class Endpoint(Message):
    """Where the controller listens, and the secret that a caller must prove to know."""

    key: str
    address: str | tuple[str, int]  # of a Unix socket, or a host and a port


@dataclass
class Hello(Message):
    """The first message on a connection."""

    purpose: Purpose
    rank: int


@dataclass
class Refusal(Message):
    """In place of Hello: this PE cannot start MPI."""

    reason: str


@dataclass
class DebugSession(Message):
    """How a PE joins the controller's debugpy session."""

    host: str
    port: int
    access_token: str | None  # that the adapter presents, with --listen
    client_access_token: str | None  # that the adapter expects, with --connect
    parent: int


@dataclass
class Invocation(Message):
    """How a new process becomes a pytest like the controller. In place, the PE already is one."""

    arguments: Sequence[str]
    directory: str
    path: Sequence[str]  # sys.path, before pytest added to it
    environment: Mapping[str, str | None]  # None removes the variable
    cpus: Sequence[int]  # empty for no binding
    markers: Sequence[str]  # as registered in the controller
    workerinput: Mapping[str, Any]  # what pytest-xdist would give a worker
    coverage: Mapping[str, Any] | None  # arguments of coverage.Coverage
    debugger: DebugSession | None


@dataclass
class Plan(Message):
    """The answer to the Hello of a lifeline: what the PE needs before it collects."""

    size: int
    launcher: str  # for error messages
    files: Sequence[str]  # of the pool's tests
    temporary: str | None  # the start of the PEs' tmp_path folders
    seeds: Mapping[str, int | str]  # options, as other plugins resolved them in the controller
    invocation: Invocation | None


@dataclass
class Collected(Message):
    """The PE is ready for its first test."""

    tests: Mapping[str, int]  # for each node id, a fingerprint of its parameters
    errors: Sequence[str]
    host: str
    captures: Mapping[str, str]  # paths of the files that take its stdout and stderr


# Orders, from the controller


@dataclass
class RunTest(Message):
    """Run all phases of a test, and keep the fixtures that the next one shares with it."""

    test: str
    next_test: str | None


@dataclass
class TearDown(Message):
    """End the fixtures that were kept after `test`, except those that `next_test` shares."""

    test: str
    next_test: str | None


@dataclass
class Stop(Message):
    """Shut the library and MPI down, and exit."""


# Events, from a PE that is following an order. `watch.Watch` has a method for each.


@dataclass
class Report(Message):
    """The result of a phase or a subtest. A plain pass takes the short way of `passes`."""

    data: dict[str, Any]  # from pytest_report_to_serializable


@dataclass
class Failing(Message):
    """An error, ahead of its report, which never comes if the PE first waits for a stuck peer."""

    text: str


@dataclass
class Rejoined(Message):
    """After this PE failed or skipped, all PEs have met again, so none waits for it."""


@dataclass
class Warned(Message):
    """The test issued a warning."""

    text: str
    category_module: str
    category_name: str
    filename: str
    line: int


@dataclass
class BuildStarted(Message):
    """The PE compiles, or waits for one that does. That does not count towards the timeout."""


@dataclass
class BuildEnded(Message):
    """Ends one BuildStarted."""


@dataclass
class ShortenTimeout(Message):
    """The test may well hang, so it gets at most this much more time."""

    seconds: float
    reason: str


@dataclass
class RollCall(Message):
    """Asks whether every PE has come to this point. The answer is RollCallResult."""


@dataclass
class RollCallResult(Message):
    """Whether all PEs sent RollCall at about the same time."""

    everyone: bool


@dataclass
class Prompt(Message):
    """pdb has printed this, and waits for a TypedLine."""

    text: str


@dataclass
class TypedLine(Message):
    """What the user typed at a Prompt. It is empty at the end of the input."""

    line: str


@dataclass
class CannotRun(Message):
    """The machine lacks something that every test needs, so the run ends."""

    reason: str


@dataclass
class ExitRequested(Message):
    """The test called pytest.exit. The PE still ends the test with its peers."""

    reason: str
    status: int | None


@dataclass
class Interrupted(Message):
    """The test raised KeyboardInterrupt."""


@dataclass
class Finished(Message):
    """The PE has carried the order out."""

    passes: int  # how many short records it sent meanwhile
    broken: bool  # it cannot run another test
    has_open_fixtures: bool


# Looking for a deadlock, once a PE has failed or skipped


@dataclass
class AskActivity(Message):
    """Asks what the PE's main thread is doing. The answer is Activity."""

    asked_at: float  # on the controller's clock


@dataclass
class Activity(Message):
    """What the main thread waits for, if that is certain."""

    asked_at: float
    waits_for: Literal["peers", "device"] | None
    since: float  # the first question that found it in this very wait
    error: str | None  # that it was handling when it began to wait, as in a `finally` block


# Ending a pool


@dataclass
class Stopped(Message):
    """The PE has shut MPI down."""


@dataclass
class ProcessEnded(Message):
    """From a PE's supervisor, over the lifeline."""

    status: int  # negative for a signal


_TYPE_KEY = "$pytest-rocshmem"


def _flatten(value: object) -> object:
    if isinstance(value, Message):
        return {_TYPE_KEY: type(value).__name__, **vars(value)}
    return str(value)


def _rebuild(fields: dict[str, Any]) -> object:
    return Message.types[fields.pop(_TYPE_KEY)](**fields) if _TYPE_KEY in fields else fields


_ENCODER, _DECODER = json.JSONEncoder(default=_flatten), json.JSONDecoder(object_hook=_rebuild)


def encode(message: Message) -> str:
    return _ENCODER.encode(message)


def decode(text: str) -> Message:
    message: Message = _DECODER.decode(text)
    return message
