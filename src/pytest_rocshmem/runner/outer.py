"""What becomes of the ranks of an outer launcher, as in `mpirun -n 2 pytest`."""

from __future__ import annotations

import ctypes
import os
import signal
import sys
import threading
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import IO, TYPE_CHECKING, Any, NoReturn

import pytest

from ..errors import SetupError
from . import internals, launcher, mpi
from .channel import Channel, Switchboard
from .controller import PoolSpec
from .pool import Pool
from .spawning import HostServices, Seat, common_plan
from .worker import Worker

if TYPE_CHECKING:
    from mpi4py import MPI

_MEETING_SECONDS = 120


@contextmanager
def _in_time(launch: launcher.Launch) -> Iterator[None]:
    def give_up() -> None:
        message = (
            f"ERROR: rocshmem: rank {launch.rank} waited {_MEETING_SECONDS} s for the launcher's "
            "other ranks. Every rank must collect the same tests.\n"
        )
        os.write(2, message.encode())
        os._exit(pytest.ExitCode.USAGE_ERROR)

    timer = threading.Timer(_MEETING_SECONDS, give_up)
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()


def _join_ranks(launch: launcher.Launch) -> MPI.Intracomm:
    """Only the first rank raises. The others leave quietly, or the launcher would cut it short."""
    try:
        with _in_time(launch):
            return mpi.start(launch.size, launch.launcher)
    except SetupError:
        if launch.rank:
            mpi.leave_quietly()
        raise


def _sleep_until_all(comm: MPI.Intracomm) -> None:
    request = comm.Ibarrier()
    while not request.Test():
        time.sleep(0.005 if comm.rank == 0 else 0.02)


def take_seats(config: pytest.Config, launch: launcher.Launch) -> list[Seat]:
    """The first rank returns, to start a pool like the launcher's job. The others sleep."""
    comm = _join_ranks(launch).Dup()
    from mpi4py import MPI

    own = launcher.without_job(os.environ)
    everyone = comm.gather((own, sorted(os.sched_getaffinity(0))))
    if launch.rank:
        for number in (signal.SIGINT, signal.SIGTERM):  # the first rank has a report to write
            signal.signal(number, signal.SIG_IGN)
        _sleep_until_all(comm)
        mpi.leave_quietly()
    config.add_cleanup(lambda: None if MPI.Is_finalized() else _sleep_until_all(comm))
    launcher.leave_job()
    # A test that runs here runs once, so its collectives must not wait for the sleeping ranks.
    ctypes.memmove(
        MPI._addressof(MPI.COMM_WORLD), MPI._addressof(MPI.COMM_SELF), MPI._sizeof(MPI.Comm)
    )
    assert everyone
    return [
        Seat(
            {
                name: theirs.get(name)
                for name in own.keys() | theirs
                if own.get(name) != theirs.get(name)
            },
            cpus,
        )
        for theirs, cpus in everyone
    ]


class InPlace:
    """The launcher's ranks are the PEs. The controller is forked from the first, to outlast it."""

    can_replace = False

    def __init__(
        self, config: pytest.Config, launch: launcher.Launch, switchboard: Switchboard
    ) -> None:
        self._config, self._size, self._switchboard = config, launch.size, switchboard
        self._parent = os.getpid()
        self._status: int = pytest.ExitCode.INTERNAL_ERROR

    @classmethod
    def split(
        cls,
        session: pytest.Session,
        launch: launcher.Launch,
        spec: PoolSpec,
        services: HostServices,
    ) -> InPlace:
        """Returns only in the controller."""
        if launch.rank:
            _serve_in_place(session, launch, spec, services, None)
        switchboard = Switchboard(across_hosts=not launch.on_one_host)
        config = session.config
        config.get_terminal_writer().flush()
        sys.stdout.flush()
        source = cls(config, launch, switchboard)
        if controller := os.fork():
            switchboard.forget()
            _serve_in_place(session, launch, spec, services, (switchboard.ticket, controller))
        os.setsid()
        launcher.leave_job()
        internals.renew_capture(config)
        terminal = _Terminal()
        terminal.file = internals.redirect_terminal(config, terminal)  # type: ignore[arg-type]
        config.pluginmanager.register(source)
        return source

    def open(self, spec: PoolSpec, items: Sequence[pytest.Item]) -> Pool:
        plan = common_plan(self._config, items)
        # Kept open even after an error: the ranks' end would make the launcher drop the message.
        self._pool = Pool(self._size, self._switchboard, self._parent)
        self._pool.connect(lambda rank: plan, [item.nodeid for item in items], patient=False)
        return self._pool

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        yield
        self._status = session.exitstatus

    @pytest.hookimpl(trylast=True)
    def pytest_unconfigure(self) -> None:
        # The handlers that this process inherited would finalize its parent's MPI.
        error = sys.exc_info()[1]
        if isinstance(error, pytest.UsageError):
            print(f"ERROR: {error}", file=sys.stderr)
        mpi.flush_output()
        os._exit(self._status)


class _Terminal:
    """Goes on when the launcher has gone, so that the report files still get written."""

    file: IO[str]

    def write(self, text: str) -> None:
        with suppress(OSError):
            self.file.write(text)

    def flush(self) -> None:
        with suppress(OSError):
            self.file.flush()

    def __getattr__(self, name: str) -> Any:
        return getattr(self.file, name)


def _serve_in_place(
    session: pytest.Session,
    launch: launcher.Launch,
    spec: PoolSpec,
    services: HostServices,
    controller: tuple[str, int] | None,
) -> NoReturn:
    config = session.config
    internals.silence_terminal(config)
    os.environ.update(spec.environment)
    os.environ.update(launcher.ABORT_SETTINGS)
    _never_exit_as_a_success()
    try:
        world = _join_ranks(launch)
    except SetupError as error:
        assert controller
        Channel.connect(controller[0], "refusal", 0, text=str(error))
    else:
        ticket, host = world.bcast(controller and controller[0]), os.uname().nodename
        hosts = world.allgather(host)
        first_here = hosts.index(host)
        # Never left: the services must outlast their clients, of which this process is one.
        context = services(hosts.count(host)) if first_here == world.rank else nullcontext({})
        os.environ.update(world.allgather(dict(context.__enter__()))[first_here])
        lifeline = Channel.connect(ticket, "lifeline", world.rank)
        if plan := lifeline.receive():
            worker = Worker(ticket, world.rank, lifeline, plan, in_place=True)
            config.pluginmanager.register(worker)
            worker.serve(session, session.items)
    status = os.waitstatus_to_exitcode(os.waitpid(controller[1], 0)[1]) if controller else 0
    mpi.leave_quietly(status)


def _never_exit_as_a_success() -> None:
    """If a rank calls os._exit(0), MPICH's launcher kills the others and returns 0."""
    real_exit, rank_process = os._exit, os.getpid()

    def exit_now(status: int) -> NoReturn:
        real_exit(status or int(os.getpid() == rank_process))

    os._exit = exit_now
