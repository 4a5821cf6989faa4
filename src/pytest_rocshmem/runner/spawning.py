"""Pools that the controller starts by itself, on its own host."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import pytest

from . import debugging, internals
from .channel import Message, Switchboard
from .controller import PoolSpec
from .pool import Pool

HostServices = Callable[[int], AbstractContextManager[Mapping[str, str]]]


@dataclass(frozen=True)
class Seat:
    """How an outer launcher set one rank up, compared with its first."""

    environment: Mapping[str, str | None] = field(default_factory=dict)
    cpus: Sequence[int] = ()


def common_plan(config: pytest.Config, items: Sequence[pytest.Item]) -> Message:
    run, temporary = os.urandom(4).hex(), internals.base_temp(config)
    return {
        "run": run,
        "files": sorted({str(item.path) for item in items}),
        "temporary": temporary and str(temporary / f"pool-{run}"),
    }


class Spawner:
    can_replace = True

    def __init__(
        self,
        config: pytest.Config,
        mpiexec: Sequence[str],
        services: HostServices,
        seats: Sequence[Seat],
        first_path: Sequence[str],
    ) -> None:
        self._config, self._mpiexec, self._services = config, mpiexec, services
        self._seats, self._first_path = seats, first_path

    def open(self, spec: PoolSpec, items: Sequence[pytest.Item]) -> Pool:
        config = self._config
        plan = {
            **common_plan(config, items),
            "arguments": [str(argument) for argument in config.invocation_params.args],
            "directory": str(config.invocation_params.dir),
            "path": self._first_path,
            "coverage": internals.coverage_settings(config),
            "debugger": debugging.debugpy_session(),
        }

        def plan_for(rank: int) -> Message:
            seat = self._seats[rank] if self._seats else Seat()
            return {
                **plan,
                "cpus": seat.cpus,
                "environment": {**seat.environment, **dict(spec.environment)},
            }

        pool = Pool(spec.size, Switchboard(across_hosts=False))
        try:
            services = pool.resources.enter_context(self._services(spec.size))
            quiet = config.getoption("capture") in ("fd", "sys")
            pool.launch(self._mpiexec, {**dict(spec.environment), **services}, quiet)
            pool.connect(
                plan_for, [item.nodeid for item in items], debugging.debugger_is_attached()
            )
        except BaseException:
            pool.kill()
            raise
        return pool
