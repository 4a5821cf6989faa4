"""The PE's side: follows the controller's orders, and keeps in step with the other PEs."""

from __future__ import annotations

import faulthandler
import fcntl
import gc
import os
import signal
import struct
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import pytest

from ..errors import DeviceError, MisuseError, PeerLeft, SetupError
from . import debugging, failures, internals, mpi, other_plugins, passes, protocol
from .activity import ActivityReporter
from .channel import Channel, readable
from .notes import add_notes
from .rendezvous import Place, Rendezvous, fingerprint

PLUGIN_NAME = "rocshmem-worker"

_FINE, _NOT_PASSED, _BROKEN = range(3)
_AWAKE_SECONDS = 1e-3
# From Linux's fcntl.h: the command that says who gets a file's signals, and the kinds of owner.
_F_SETOWN_EX = 15
_THREAD, _PROCESS, _GROUP = range(3)


class Worker:
    __name__ = PLUGIN_NAME

    def __init__(
        self, endpoint: protocol.Endpoint, rank: int, lifeline: Channel, plan: protocol.Plan
    ) -> None:
        self._endpoint, self.rank, self._lifeline, self.plan = endpoint, rank, lifeline, plan
        self._in_place = plan.invocation is None
        self._control: Channel | None = None
        self._order: protocol.RunTest | protocol.TearDown | None = None
        self._broken = False
        self._passes_sent = 0
        self._wider_teardown_failed = False
        # After a phase, told whether it passed. Returns whether the process can run another test.
        self.settle: Callable[[bool], bool] = lambda passed: True
        self.on_broken: Callable[[], None] = lambda: None
        self.on_stop: list[Callable[[], None]] = []

        # The kernel sends the signal, so it works however the PE is stuck.
        victim = (_PROCESS, os.getpid()) if self._in_place else (_GROUP, os.getpgrp())
        _signal_on_input(lifeline, signal.SIGKILL, *victim)
        self._stacks = self._connect("stacks")

    def _connect(self, purpose: protocol.Purpose) -> Channel:
        return Channel.connect(self._endpoint, protocol.Hello(purpose, self.rank))

    def serve(
        self, session: pytest.Session, collected: list[pytest.Item], errors: Sequence[str] = ()
    ) -> None:
        config = self._config = session.config
        try:
            self._world = mpi.start(self.plan.size, self.plan.launcher)
        except SetupError as error:
            Channel.connect(self._endpoint, protocol.Refusal(str(error)))
            return
        self.rendezvous = Rendezvous(self._world)
        files = set(map(Path, self.plan.files))
        items = {item.nodeid: item for item in collected if item.path in files}
        other_plugins.set_options(config, self.plan.seeds)
        if folder := self.plan.temporary:
            internals.move_base_temp(config, Path(f"{folder}-pe{self.rank}"))
        self._open_to_inspection()
        self._passes, self._control = self._connect("passes"), self._connect("control")
        tests = {nodeid: _parameters(item) for nodeid, item in items.items()}
        captures = internals.capture_files(config)
        self.tell(protocol.Collected(tests, errors, os.uname().nodename, captures))
        debugging.route_pdb(config, self._control, self.rank)
        config.pluginmanager.register(_OwnProtocol(self._run_phases))
        gc.freeze()  # what is there now stays, so no collection need look at it, nor the exit
        while isinstance(order := _next_order(self._control), protocol.RunTest | protocol.TearDown):
            self._follow(order, items[order.test], items.get(order.next_test or ""))
        self._stop()

    def _open_to_inspection(self) -> None:
        faulthandler.disable()  # MPI may have put a handler of its own on top
        faulthandler.enable(self._stacks.fileno())
        # faulthandler takes no lock, so it can crash on the frames of a thread that is running.
        faulthandler.register(signal.SIGIO, self._stacks.fileno(), all_threads=False)
        self._stack_requests = self._connect("stack_requests")
        _signal_on_input(self._stack_requests, signal.SIGIO, _THREAD, threading.get_native_id())
        # mpi4py's first reduction blocks with the interpreter's lock, which the reporter needs.
        self._world.allreduce(0)
        ActivityReporter(self._connect("activity"), self.rendezvous).start()

    def _follow(
        self,
        order: protocol.RunTest | protocol.TearDown,
        item: pytest.Item,
        nextitem: pytest.Item | None,
    ) -> None:
        if isinstance(order, protocol.RunTest) and self._order and self._order.test == order.test:
            internals.prepare_rerun(item)
        self._order, self._passes_sent = order, 0
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=nextitem)
        except KeyboardInterrupt:
            self.tell(protocol.Interrupted())
            return
        # A message that nobody received would be taken by a later test.
        broken = self._broken or self._world.Iprobe()
        open_fixtures = internals.has_open_fixtures(item.session)
        self.tell(protocol.Finished(self._passes_sent, broken, open_fixtures))

    def _stop(self) -> None:
        for action in self.on_stop:
            action()
        mpi.stop()
        if self._in_place:  # its exit status is the launcher's, so it must not be killed now
            fcntl.fcntl(self._lifeline.fileno(), fcntl.F_SETFL, 0)
        self.tell(protocol.Stopped())

    def tell(self, event: protocol.Message) -> None:
        if self._control:
            self._control.send(event)

    def all_agree(self) -> bool:
        """Whether every PE asks this at about the same time."""
        assert self._control
        self.tell(protocol.RollCall())
        return self._control.receive() == protocol.RollCallResult(everyone=True)

    @contextmanager
    def building(self) -> Iterator[None]:
        self.tell(protocol.BuildStarted())
        try:
            yield
        finally:
            self.tell(protocol.BuildEnded())

    def _run_phases(self, item: pytest.Item, nextitem: pytest.Item | None) -> None:
        with internals.running(item):
            if isinstance(self._order, protocol.TearDown):
                self._end_phase(self._tear_down_late(item, nextitem))
                return
            if self._run_phase(item, "setup") and not item.config.getoption("setuponly"):
                self._run_phase(item, "call")
            self._run_phase(item, "teardown", nextitem=nextitem)

    def _run_phase(self, item: pytest.Item, phase: Any, **arguments: Any) -> bool:
        """Returns whether it passed on every PE."""
        try:
            report = internals.call_and_report(item, phase, **arguments)
        except pytest.exit.Exception as leaving:
            self.tell(protocol.ExitRequested(leaving.msg, leaving.returncode))
            call = pytest.CallInfo.from_call(partial(pytest.skip, f"exit: {leaving.msg}"), phase)
            report = pytest.TestReport.from_item_and_call(item, call)
            self.pytest_runtest_logreport(report)
        return self._end_phase(report)

    def _tear_down_late(self, item: pytest.Item, nextitem: pytest.Item | None) -> pytest.TestReport:
        """The test's teardown hooks have run, and plugins do not expect them twice."""

        def tear_down() -> None:
            __tracebackhide__ = True
            with internals.capturing(item, "teardown"), self._whole_teardown(item, nextitem):
                internals.tear_down_until(item.session, nextitem)

        call = pytest.CallInfo.from_call(tear_down, "teardown")
        report = pytest.TestReport.from_item_and_call(item, call)
        # pytest-check and its like fail a phase here. Others may miss what their setup left them.
        with suppress(Exception):
            report = item.ihook.pytest_runtest_makereport(item=item, call=call)
        self.pytest_runtest_logreport(report)
        return report

    def _end_phase(self, report: pytest.TestReport) -> bool:
        """No PE goes on alone, where its teardown could meet a barrier of its peer's test."""
        usable = self.settle(report.passed)
        state = _BROKEN if not usable else _FINE if report.passed else _NOT_PASSED
        worst = max(self.rendezvous.meet(Place.PHASE_END, state))
        if not report.passed:
            self.tell(protocol.Rejoined())
        if worst == _BROKEN:
            self._broken = True
            self.on_broken()
        return worst == _FINE

    def announce_failure(self, error: BaseException, note: str = "") -> None:
        self.tell(protocol.Failing(failures.describe(error) + note))
        self.settle(False)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_teardown(
        self, item: pytest.Item, nextitem: pytest.Item | None
    ) -> Generator[None, None, None]:
        __tracebackhide__ = True
        with self._whole_teardown(item, nextitem):
            return (yield)

    @contextmanager
    def _whole_teardown(self, item: pytest.Item, nextitem: pytest.Item | None) -> Iterator[None]:
        """At a PeerLeft, pytest would drop the other finalizers and the errors so far."""
        __tracebackhide__ = True
        postponed: list[BaseException] = []

        def guard(node: object, finalizer: Callable[[], object]) -> None:
            __tracebackhide__ = True
            try:
                finalizer()
            except PeerLeft as error:
                postponed.append(error)
            except BaseException as error:
                self._wider_teardown_failed |= node is not item and self._is_new_failure(error)
                raise

        internals.guard_finalizers(item.session, nextitem, guard)
        yield
        if postponed:
            raise min(postponed, key=failures.only_waited)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
        __tracebackhide__ = True

        def guard(finalizer: Callable[[], object]) -> None:
            """pytest holds a teardown error back until all other finalizers have run."""
            __tracebackhide__ = True
            try:
                finalizer()
            except BaseException as error:
                if self._is_new_failure(error):
                    self._wider_teardown_failed |= fixturedef.scope != "function"
                    self.announce_failure(error)
                raise

        value = yield
        internals.guard_fixture(fixturedef, guard)
        return value

    def _is_new_failure(self, error: BaseException) -> bool:
        return failures.is_failure(error) and not self._repeats_fault(error)

    def _repeats_fault(self, error: BaseException) -> bool:
        """A device keeps raising the error that an earlier phase has been judged for."""
        return self._broken and isinstance(error, DeviceError | MisuseError)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        wider_teardown_failed, self._wider_teardown_failed = self._wider_teardown_failed, False
        if not call.excinfo or report.passed:
            return report
        error, kind = call.excinfo.value, call.excinfo.type
        if wider_teardown_failed:
            # This test's xfail mark does not speak for a fixture that other tests used too.
            vars(report).pop("wasxfail", None)
            report.outcome = "failed"
            add_notes(report, {"wider_teardown_failed": True})
        elif failures.only_waited(error) or self._repeats_fault(error):
            stood = call.excinfo.traceback.filter(call.excinfo)[-1:] or call.excinfo.traceback[-1:]
            place = f"{stood[0].path}:{stood[0].lineno + 1} in {stood[0].name}"
            add_notes(report, {"waited_at": f"{place}\n{error}"})
        if report.failed:
            text = failures.text_of(error)
            add_notes(
                report, {"raised": {"module": kind.__module__, "name": kind.__name__, "text": text}}
            )
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if passes.is_uneventful(report):
            passes.send(self._passes, report)
            self._passes_sent += 1
            return
        data = self._config.hook.pytest_report_to_serializable(config=self._config, report=report)
        self.tell(protocol.Report(data))

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage, when: str) -> None:
        if when == "runtest":
            category = warning_message.category
            self.tell(
                protocol.Warned(
                    str(warning_message.message),
                    category.__module__,
                    category.__qualname__,
                    warning_message.filename,
                    warning_message.lineno,
                )
            )

    @pytest.hookimpl(optionalhook=True, tryfirst=True)
    def pytest_timeout_set_timer(self) -> bool:
        """The controller keeps pytest-timeout's limit."""
        return True


class _OwnProtocol:
    """Registered last, so that no plugin such as pytest-forked runs the test its own way."""

    def __init__(self, run: Callable[[pytest.Item, pytest.Item | None], None]) -> None:
        self._run = run

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item, nextitem: pytest.Item | None) -> bool:
        self._run(item, nextitem)
        return True


def _next_order(control: Channel) -> protocol.Message | None:
    """A sleeping PE would wake on the controller's core, before it has told the other PEs."""
    patience = time.monotonic() + _AWAKE_SECONDS
    while not readable([control], 0) and time.monotonic() < patience:
        os.sched_yield()
    return control.receive()


def _signal_on_input(channel: Channel, number: int, kind: int, owner: int) -> None:
    fcntl.fcntl(channel.fileno(), _F_SETOWN_EX, struct.pack("ii", kind, owner))
    fcntl.fcntl(channel.fileno(), fcntl.F_SETSIG, number)
    fcntl.fcntl(channel.fileno(), fcntl.F_SETFL, os.O_ASYNC)


def _parameters(item: pytest.Item) -> int:
    callspec = getattr(item, "callspec", None)
    return fingerprint(callspec.params) if callspec else 0
