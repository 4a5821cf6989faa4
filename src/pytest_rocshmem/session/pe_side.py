"""The hooks that run on a PE: they start rocSHMEM, and tie resources to tests and fixtures."""

from __future__ import annotations

import os
from collections.abc import Generator
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import pytest

from .. import backends, markers, options
from ..compiler.cache import Cache
from ..errors import SetupError
from ..fixtures import START_RUNTIME
from ..measure import bridge
from ..runner.notes import add_notes
from ..runner.protocol import CannotRun
from ..runner.rendezvous import Place
from ..runner.worker import Worker
from ..shmem.lifetime import Lifetime, Lifetimes
from . import mpi_plugins
from .departures import KNOWN_FAULTS, KnownFaults

if TYPE_CHECKING:
    from ..checker.allowing import Allowance
    from ..shmem.runtime import Runtime


class PeSide:
    def __init__(self, worker: Worker) -> None:
        self.worker, self.lifetimes = worker, Lifetimes()
        self.runtime: Runtime | None = None
        self._unclaimed: pytest.Item | None = None  # the test, until its lifetime has a finalizer
        self._always_allowed: tuple[Allowance, ...] = ()
        self._allowed: tuple[Allowance, ...] = ()  # in the running test
        worker.settle, worker.on_broken = self._settle, self._give_up
        worker.on_stop.append(self._stop)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[START_RUNTIME] = lambda: self._start_runtime(config)
        self._always_allowed = options.setting(config, "allow")

    def _start_runtime(self, config: pytest.Config) -> Runtime:
        """Once for the process, since the libraries cannot be started twice."""
        from ..shmem.runtime import Runtime

        __tracebackhide__ = True
        if not self.runtime:
            try:
                cache = Cache(options.cache_folder(config), self.worker.building)
                backend = os.environ[backends.VARIABLE]
                rendezvous, pools = self.worker.rendezvous, _place_among_pools(config)
                self.runtime = Runtime(backend, cache, rendezvous, self.lifetimes, pools)
                self.runtime.library.checker.allow(self._allowed)
            except SetupError as error:
                self.worker.tell(CannotRun(str(error)))
                raise
        return self.runtime

    def _settle(self, passed: bool) -> bool:
        if self.runtime and not passed:
            self.runtime.settle()
        return not (self.runtime and self.runtime.broken)

    def _give_up(self) -> None:
        if self.runtime:
            self.runtime.give_up_on_library()

    def _release(self, lifetime: Lifetime) -> None:
        __tracebackhide__ = True
        if self.runtime:
            self.runtime.release(lifetime)

    def _stop(self) -> None:
        if self.runtime:
            self.runtime.finalize()

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        mpi_plugins.prepare_on_pe(item, self.worker.plan.size)
        self.lifetimes.current, self._unclaimed = Lifetime(), item
        item.stash[KNOWN_FAULTS] = KnownFaults(item, self.worker)
        self._allowed = self._always_allowed + markers.settings(item)["allow"]
        if self.runtime:
            self.runtime.library.checker.begin_test()
            self.runtime.library.checker.allow(self._allowed)
        yield
        self._close_with_test()

    def _close_with_test(self) -> None:
        """As the test's first finalizer, it runs after its fixtures' and before wider ones'."""
        if item := self._unclaimed:
            self._unclaimed, lifetime = None, self.lifetimes.current
            item.addfinalizer(lambda: self._release(lifetime))

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[Any], request: pytest.FixtureRequest
    ) -> Generator[None, Any, Any]:
        if request.scope == "function":
            self._close_with_test()
            value = yield
            if fixturedef.argname == "benchmark" and hasattr(value, "pedantic"):
                bridge.calibrate_together(value, self.worker.all_agree, self._slowest)
            return value
        lifetime = Lifetime(collective=False)
        request.addfinalizer(lambda: self._release(lifetime))
        with self.lifetimes.using(lifetime):
            return (yield)

    def _slowest(self, seconds: float) -> float:
        return max(self.worker.rendezvous.meet(Place.BENCHMARK, int(seconds * 1e9))) / 1e9

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        test = getattr(item, "obj", None)
        if hasattr(test, "hypothesis"):
            from .hypothesis_support import in_lockstep

            context: Any = in_lockstep(item, self.worker, self.lifetimes, self.runtime)
        else:
            context = nullcontext()
        with context:
            yield
        # So that a fault in work that the test never waited for fails it, and not the next one.
        if self.runtime:
            self.runtime.device.synchronize()
        self._warn_of_known_faults(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        try:
            yield
        finally:  # for a test that has failed, and for the kernels of fixtures
            self._warn_of_known_faults(item)

    def _warn_of_known_faults(self, item: pytest.Item) -> None:
        __tracebackhide__ = True
        if self.runtime and KNOWN_FAULTS in item.stash:
            item.stash[KNOWN_FAULTS].warn(self.runtime.library.checker.take_known_faults())

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        benchmark = (getattr(item, "funcargs", None) or {}).get("benchmark")
        if call.when == "call" and hasattr(benchmark, "pedantic"):
            add_notes(report, {"benchmark": bridge.export(benchmark)})
        if self.runtime and (allowed := self.runtime.library.checker.allowed):
            add_notes(report, {"allowed": [allowed.pop() for _ in range(len(allowed))]})
        if (faults := item.stash.get(KNOWN_FAULTS, None)) and faults.applied:
            add_notes(report, {"departures": faults.applied})
        return report


def _place_among_pools(config: pytest.Config) -> tuple[int, int]:
    """This pool's number, and how many run at once: one for each worker of pytest-xdist."""
    given = getattr(config, "workerinput", {})
    number = given.get("workerid", "").removeprefix("gw")
    return (int(number), given["workercount"]) if number.isdigit() else (0, 1)
