"""Divides the work of other pytest plugins between the controller and the PEs.

By default a plugin meets what it knows from pytest-xdist: its fixtures and the hooks of a test's
phases run on each PE, as on a worker, and it hears the reports in the controller.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import pytest

# These repeat a test or record its result, which they must do for all PEs at once. So they run in
# the controller only, around the merged result that `replay` shows them.
_CONTROLLER_ONLY = ("rerunfailures", "flaky", "pytest-retry", "allure_listener")
# This one also stays on the PEs, for its function `depends`.
_SEE_MERGED_RESULTS = (*_CONTROLLER_ONLY, "dependency")

# What the controller decides or writes for everyone, and the value that switches it off on a PE.
_CONTROLLER_OPTIONS: dict[str, object] = {
    "maxfail": 0,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "stepwise_skip": False,
    "stepwise_reset": False,
    "cacheclear": False,
    "no_header": True,
    "basetemp": None,
    "debug": None,
    "pastebin": None,
    "log_file": os.devnull,
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "benchmark_json": None,
    "benchmark_save": None,
    "benchmark_autosave": None,
    "benchmark_compare": [],
    "benchmark_compare_fail": None,
    "benchmark_histogram": [],
    "allure_report_dir": None,
    "ignore_unknown_dependency": True,
}

# These report to an IDE, which hears from the controller.
_IDE_PLUGINS = ("vscode_pytest", "teamcity.pytest_plugin")


def sees_merged_results(config: pytest.Config) -> list[object]:
    return [p for name in _SEE_MERGED_RESULTS if (p := config.pluginmanager.get_plugin(name))]


def leave_to_controller(config: pytest.Config) -> None:
    """On a PE."""
    set_options(config, _CONTROLLER_OPTIONS)
    for name in filter(config.pluginmanager.has_plugin, _CONTROLLER_ONLY):
        config.pluginmanager.unregister(name=name)


def set_options(config: pytest.Config, values: Mapping[str, object]) -> None:
    vars(config.option).update({n: v for n, v in values.items() if hasattr(config.option, n)})


def seeds(config: pytest.Config) -> dict[str, int | str]:
    """A plugin that is given no seed draws one, and would draw another on each PE."""
    return {
        name: value
        for name, value in vars(config.option).items()
        if name.endswith("seed") and isinstance(value, int | str)
    }


def workerinput(config: pytest.Config) -> dict[str, Any]:
    """For the PEs. Plugins that write reports know this sign of pytest-xdist's, and keep quiet."""
    if inherited := getattr(config, "workerinput", None):
        return dict(inherited)
    given = {"workerid": "master", "workercount": 1, "testrunuid": os.urandom(16).hex()}
    # Plugins expect to find there what they would have added for a worker.
    node = SimpleNamespace(config=config, workerinput=given, gateway=SimpleNamespace(id="master"))
    hook = getattr(config.hook, "pytest_configure_node", None)
    for implementation in hook.get_hookimpls() if hook else ():
        with suppress(AttributeError):  # it wants more of a worker than a PE has
            implementation.function(*[node for _ in implementation.argnames])
    return {**seeds(config), **given}


def without_ide_plugins(arguments: list[str]) -> list[str]:
    names = [argument.removeprefix("-p") for argument in arguments]
    kept = [
        argument.replace(name, f"no:{name}") if name in _IDE_PLUGINS else argument
        for argument, name in zip(arguments, names, strict=True)
    ]
    return [*kept, "-p", "no:pytest-teamcity"]
