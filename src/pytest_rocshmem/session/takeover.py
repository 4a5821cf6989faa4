"""Takes over a run that has PE tests: picks the backend, and sets the controller up."""

from __future__ import annotations

import gc
import os
import signal
import threading
from collections.abc import Sequence
from typing import Any

import pytest

from .. import backends, options
from ..errors import SetupError
from ..measure import bridge
from ..runner import launcher, mpi
from ..runner.controller import Controller, Placement
from ..runner.keeper import PoolSource
from ..runner.notes import add_notes, notes_of
from ..runner.pool import find_mpiexec
from ..runner.spawning import RankSetup, Spawner
from ..runner.verdict import Verdict
from .labels import Labeller
from .planning import CHECK_VARIABLE, Planner
from .tracing import Tracer


def take_over(
    session: pytest.Session, launch: launcher.Launch | None, first_path: Sequence[str]
) -> None:
    """Under an outer launcher this returns in one process only."""
    config = session.config
    if launch and hasattr(config, "workerinput"):
        raise pytest.UsageError("rocshmem: use either pytest -n or an MPI launcher, not both")
    try:
        config.pluginmanager.register(Takeover(session, launch, first_path))
    except (SetupError, pytest.UsageError) as error:
        if launch and launch.rank:  # the first rank says it
            mpi.leave_quietly()
        raise (
            pytest.UsageError(f"rocshmem: {error}") if isinstance(error, SetupError) else error
        ) from None


class Takeover:
    def __init__(
        self, session: pytest.Session, launch: launcher.Launch | None, first_path: Sequence[str]
    ) -> None:
        config = session.config
        if home := options.setting(config, "home"):
            os.environ["ROCSHMEM_HOME"] = str(home)  # which the PEs inherit
        name, self._why = options.setting(config, "backend"), ""
        if name == "auto":
            name, self._why = backends.choose()
        self._backend = backends.load(name)
        trace = options.setting(config, "trace")
        if trace and not self._backend.has_checker:
            raise SetupError(
                f"--rocshmem-trace cannot see into {name}'s kernels: add --rocshmem-backend=cpu"
            )
        if options.setting(config, "report"):
            config.pluginmanager.register(Labeller(session.items))
        description = self._backend.describe()
        self._facts = {
            "backend": name,
            "device": description.device,
            "library": description.library,
        }

        mode = options.setting(config, "launch")
        if mode == "inplace" and not launch:
            raise SetupError("--rocshmem-launch=inplace needs a launcher, as in mpirun -n 2 pytest")
        if not launch:  # a test module that imports mpi4py has started MPI in this process too
            config.add_cleanup(mpi.tidy_without_launcher)
        in_place = launch is not None and (
            mode == "inplace" or (mode == "auto" and not launch.on_one_host)
        )
        if trace and in_place:
            raise SetupError(
                "--rocshmem-trace needs a pool on one host: use --rocshmem-launch=pool"
            )
        self._placements = Planner(config, name, self._backend, launch).place(
            session.items, in_place
        )
        if not self._placements:
            if launch and launch.rank:
                mpi.leave_quietly()
            return

        source: PoolSource
        if launch and in_place:
            from ..runner.in_place import InPlace

            spec = next(iter(self._placements.values())).spec
            source = InPlace.split(session, launch, spec, self._backend.host_services)
        else:
            mpiexec = find_mpiexec(options.setting(config, "mpiexec"))
            setups: Sequence[RankSetup] = ()
            if launch:
                from ..runner.nested import park_ranks

                setups = park_ranks(config, launch)
            source = Spawner(config, mpiexec, self._backend.host_services, setups, first_path)
        self._tracer = None
        draws_failures = options.setting(config, "report") and self._backend.has_checker
        if trace or (draws_failures and not in_place):
            self._tracer = Tracer(config)
            self._tracer.switch_on(self._placements)
            config.pluginmanager.register(self._tracer)
        config.pluginmanager.register(Controller(session, self._placements, source, self._annotate))
        _interrupt_on_sigterm(config)
        gc.freeze()  # the modules and tests stay, so no collection need look at them, nor the exit

    def _facts_of(self, placement: Placement) -> dict[str, str]:
        level = dict(placement.spec.environment).get(CHECK_VARIABLE, "0")
        return {**self._facts, "checker": options.CHECK_LEVELS[int(level)]}

    def pytest_report_collectionfinish(self, config: pytest.Config) -> list[str]:
        if config.get_verbosity() < 0 or not self._placements:
            return []
        from .summary import describe_run

        line = describe_run(
            [self._facts_of(placement) for placement in set(self._placements.values())]
        )
        return [f"{line} ({self._why})" if self._why else line]

    def _annotate(self, item: pytest.Item, verdict: Verdict) -> None:
        placement = self._placements[item]
        facts = self._facts_of(placement)
        add_notes(verdict.phases["setup"], {"facts": facts})
        if self._tracer:
            self._tracer.annotate(verdict, placement.spec.size)
        # Taken off the reports, or all the timings would travel on with them.
        timings = [notes_of(call).pop("benchmark", None) for call in verdict.calls.values()]
        results = [timing for timing in timings if timing]
        if results and all(report.passed for report in verdict.reports):
            bridge.adopt(item, results, {**facts, "pes": placement.spec.size})

    @pytest.hookimpl(optionalhook=True)
    def pytest_benchmark_update_machine_info(self, machine_info: dict[str, Any]) -> None:
        machine_info["rocshmem"] = self._facts


def _interrupt_on_sigterm(config: pytest.Config) -> None:
    """Open MPI and batch systems send it for Ctrl-C, and the report should still be written."""
    if threading.current_thread() is threading.main_thread():
        earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)

        @config.add_cleanup
        def restore() -> None:
            signal.signal(signal.SIGTERM, earlier)
