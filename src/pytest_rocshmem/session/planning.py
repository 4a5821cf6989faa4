"""Decides where each selected test runs: in which pool, or in pytest's own process."""

from __future__ import annotations

import os
from collections import Counter

import pytest

from .. import backends, markers, options
from ..backends.interface import Backend
from ..checker import coverage
from ..runner.controller import Placement
from ..runner.launcher import Launch
from ..runner.pool import PoolSpec
from . import mpi_plugins

CHECK_VARIABLE = "PYTEST_ROCSHMEM_CHECK"

_DEFAULT_TIMEOUT = 120.0
_DEFAULT_HEAP = 1 << 30
_LIMITS = ("ROCSHMEM_MAX_NUM_CONTEXTS", "ROCSHMEM_MAX_NUM_TEAMS")
_ORDERING_MARKERS = ("order", "dependency")  # of pytest-order and pytest-dependency


def runs_in_pool(item: pytest.Item) -> bool:
    """Given that the run has PE tests."""
    return markers.is_pe_test(item) or mpi_plugins.wants_ranks(item)


class Planner:
    def __init__(
        self, config: pytest.Config, name: str, backend: Backend, launch: Launch | None
    ) -> None:
        self._name, self._backend, self._launch = name, backend, launch
        self._settings = {name: options.setting(config, name) for name in options.OPTIONS}
        if self._settings["cov"] and not backend.has_checker:
            raise pytest.UsageError(
                f"rocshmem: --rocshmem-cov does not work on {name}. Add --rocshmem-backend=cpu."
            )

    def place(self, items: list[pytest.Item], one_pool: bool) -> dict[pytest.Item, Placement]:
        """Also reorders the items so that each pool starts once, unless their order is given."""
        placements = {item: self._placement(item) for item in items if runs_in_pool(item)}
        for item in placements:
            mpi_plugins.lift_skip(item)
        if not any(mark.name in _ORDERING_MARKERS for one in items for mark in one.iter_markers()):
            groups: dict[PoolSpec | None, list[pytest.Item]] = {}
            for item in items:
                spec = placements[item].spec if item in placements else None
                groups.setdefault(spec, []).append(item)
            items[:] = [item for group in groups.values() for item in group]

        wanted = {
            item: place for item, place in placements.items() if not item.get_closest_marker("skip")
        }
        possible = self._skip_other_counts(wanted)
        return self._skip_other_settings(possible) if one_pool and possible else possible

    def _skip_other_counts(
        self, wanted: dict[pytest.Item, Placement]
    ) -> dict[pytest.Item, Placement]:
        possible = {}
        for item, place in wanted.items():
            size, least = place.spec.size, markers.least_pes(item)
            if self._launch and size != self._launch.size:
                reason = f"needs {size} PEs, and the launcher started {self._launch.size}"
            elif size < least:
                reason = f"needs at least {least} PEs, not {size}"
            else:
                possible[item] = place
                continue
            item.add_marker(pytest.mark.skip(reason=reason))
        if any(map(markers.is_pe_test, wanted)) and not any(map(markers.is_pe_test, possible)):
            raise pytest.UsageError(
                f"rocshmem: every selected PE test would be skipped: {item.nodeid} {reason}. "
                "Launch that many ranks, or run plain pytest, which starts them itself."
            )
        return possible

    def _skip_other_settings(
        self, possible: dict[pytest.Item, Placement]
    ) -> dict[pytest.Item, Placement]:
        [(commonest, _)] = Counter(place.spec for place in possible.values()).most_common(1)
        for item, place in possible.items():
            if other := sorted(set(place.spec.environment) - set(commonest.environment)):
                needs = ", ".join(f"{name}={value}" for name, value in other)
            elif place.spec != commonest:
                needs = "the default settings"
            else:
                continue
            reason = f"needs {needs}, and the launcher's ranks cannot restart: run it by itself"
            item.add_marker(pytest.mark.skip(reason=reason))
        return {item: place for item, place in possible.items() if place.spec == commonest}

    def _placement(self, item: pytest.Item) -> Placement:
        own = markers.settings(item)
        chosen = {**self._settings, **own}
        default_size = (
            self._launch.size if self._launch else max(chosen["pes"], markers.least_pes(item))
        )
        environment = {**own["env"], backends.VARIABLE: self._name}
        heap = own.get("heap_size") or environment.get("ROCSHMEM_HEAP_SIZE") or chosen["heap_size"]
        heap = heap or os.environ.get("ROCSHMEM_HEAP_SIZE") or _DEFAULT_HEAP
        environment["ROCSHMEM_HEAP_SIZE"] = options.parsed(
            "ROCSHMEM_HEAP_SIZE", options.byte_count, heap
        )
        for limit in _LIMITS:
            options.parsed(
                limit, options.whole_number(1), environment.get(limit, os.environ.get(limit, 1))
            )
        if self._backend.has_checker:
            is_benchmark = "benchmark" in getattr(item, "fixturenames", ())
            check = own.get("check", "off") if is_benchmark else chosen["check"]
            environment[CHECK_VARIABLE] = options.CHECK_LEVELS.index(check)
            environment["PYTEST_ROCSHMEM_WAVE_SIZE"] = chosen["wave_size"]
        if chosen["cov"]:
            environment[coverage.VARIABLE] = coverage.folder_for(chosen["cov"])
        size = markers.pe_count(item) or mpi_plugins.rank_count(item) or default_size
        environment |= mpi_plugins.environment(item.config, size)
        variables = tuple(sorted((name, str(value)) for name, value in environment.items()))
        spec = PoolSpec(size, variables)
        if chosen["timeout"] is None:
            return Placement(spec, _DEFAULT_TIMEOUT)
        return Placement(spec, chosen["timeout"] or None, timeout_is_explicit=True)
