"""All the plugin's uses of pytest's private API."""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import IO, Any

import pluggy
import pytest
from _pytest._code.code import ExceptionRepr
from _pytest.junitxml import xml_key
from _pytest.runner import call_and_report as call_and_report


@contextmanager
def running(item: pytest.Item) -> Iterator[None]:
    """What pytest's runtestprotocol does around the phases."""
    function: Any = item
    if getattr(item, "_request", None) is False:
        function._initrequest()
    try:
        yield
    finally:
        if hasattr(item, "_request"):
            function._request, function.funcargs = False, None
        _forget(item)


def rewrite_only_the_suite(manager: pytest.PytestPluginManager) -> None:
    """pytest rewrites the asserts in all of a plugin's modules, and keeps the result beside them.

    Where the installation is read-only, every process would parse and compile each module anew.
    """
    marked: set[str] = getattr(manager.rewrite_hook, "_must_rewrite", set())
    marked.discard("pytest_rocshmem")
    marked.add("pytest_rocshmem.suite")


def prepare_rerun(item: pytest.Item) -> None:
    """Drops what would make the test fail as it did before: cached errors, and its `self`."""
    for fixture in _fixtures_of(item):
        if fixture.cached_result and fixture.cached_result[2]:
            fixture.cached_result = None
            fixture._finalizers.clear()
    if vars(item).pop("_instance", None):
        item._obj = None  # type: ignore[attr-defined]


def _fixtures_of(item: pytest.Item) -> list[pytest.FixtureDef[Any]]:
    info = getattr(item, "_fixtureinfo", None)
    return [one for some in info.name2fixturedefs.values() for one in some] if info else []


def _forget(item: pytest.Item) -> None:
    """A PE lives through many tests, and pytest would keep something of each."""
    item._report_sections.clear()
    item.stash._storage.clear()
    for fixture in _fixtures_of(item):
        # Each function-scoped fixture leaves one of these with every wider one that it uses.
        fixture._finalizers[:] = [f for f in fixture._finalizers if not _ends_fixture_of(f, item)]


def _ends_fixture_of(finalizer: object, item: pytest.Item) -> bool:
    request = getattr(finalizer, "keywords", {}).get("request")
    return bool(request and request.scope == "function" and request.node is item)


def has_open_fixtures(session: pytest.Session) -> bool:
    return bool(session._setupstate.stack)


def tear_down_until(session: pytest.Session, nextitem: pytest.Item | None) -> None:
    session._setupstate.teardown_exact(nextitem)


def guard_finalizers(
    session: pytest.Session,
    nextitem: pytest.Item | None,
    guard: Callable[[object, Callable[[], object]], object],
) -> None:
    """Have `guard` call each finalizer that a teardown until `nextitem` runs, given its node."""
    kept = nextitem.listchain() if nextitem else []
    for node, (finalizers, _) in session._setupstate.stack.items():
        if node not in kept:
            finalizers[:] = [partial(guard, node, finalizer) for finalizer in finalizers]


def guard_fixture(
    fixture: pytest.FixtureDef[Any], guard: Callable[[Callable[[], object]], object]
) -> None:
    """Have `guard` call each of the fixture's own finalizers."""
    fixture._finalizers[:] = [partial(guard, finalizer) for finalizer in fixture._finalizers]


@contextmanager
def rerouted_hooks(item: pytest.Item, hooks: object) -> Iterator[None]:
    """Meanwhile, `item.ihook` is `hooks`."""
    vars(item.session)["gethookproxy"] = lambda path: hooks
    try:
        yield
    finally:
        del vars(item.session)["gethookproxy"]


def hook_of(config: pytest.Config, name: str, plugins: list[object]) -> pluggy.HookCaller:
    """A hook that calls only these plugins."""
    everyone = [one.plugin for one in getattr(config.hook, name).get_hookimpls()]
    others = [plugin for plugin in everyone if plugin not in plugins]
    return config.pluginmanager.subset_hook_caller(name, others)


def keep_reports_from_plugins(session: pytest.Session) -> None:
    """From those registered so far. The session still counts the failures."""
    hook = session.config.hook.pytest_runtest_logreport
    for one in hook.get_hookimpls():
        if one.plugin is not session:
            hook._remove_plugin(one.plugin)


def run_protocol(item: pytest.Item, nextitem: pytest.Item | None, plugins: list[object]) -> None:
    """Of the first of these plugins that takes the item, or else pytest's. No wrapper runs."""
    candidates = [*plugins, item.config.pluginmanager.get_plugin("runner")]
    arguments = {"item": item, "nextitem": nextitem}
    for one in reversed(item.config.hook.pytest_runtest_protocol.get_hookimpls()):
        is_candidate = one.plugin in candidates and not (one.wrapper or one.hookwrapper)
        if is_candidate and one.function(*(arguments[name] for name in one.argnames)):
            return


def capturing(item: pytest.Item, phase: str) -> AbstractContextManager[None]:
    manager: Any = item.config.pluginmanager.get_plugin("capturemanager")
    return manager.item_capture(phase, item) if manager else nullcontext()


def redirect_terminal(config: pytest.Config, file: IO[str]) -> IO[str]:
    """Returns where it wrote before."""
    if not config.pluginmanager.has_plugin("terminalreporter"):
        return file
    writer: Any = config.get_terminal_writer()
    earlier: IO[str] = writer._file
    writer._file = file
    return earlier


class _Discard(io.StringIO):
    def write(self, text: str) -> int:
        return len(text)


def silence_terminal(config: pytest.Config) -> None:
    """For good. The reporter also keeps every report, so it stops hearing of them."""
    redirect_terminal(config, _Discard())
    if reporter := config.pluginmanager.unregister(name="terminalreporter"):

        class WithoutHooks:
            def __getattr__(self, name: str) -> Any:
                return getattr(reporter, name)

        config.pluginmanager.register(WithoutHooks(), "terminalreporter")


def capture_files(config: pytest.Config) -> dict[str, str]:
    """Paths by which another process can read what this one has printed in the running phase."""
    manager: Any = config.pluginmanager.get_plugin("capturemanager")
    if not manager or config.getoption("capture") != "fd":
        return {}
    streams = {"stdout": manager._global_capturing.out, "stderr": manager._global_capturing.err}
    return {name: f"/proc/{os.getpid()}/fd/{one.tmpfile.fileno()}" for name, one in streams.items()}


def renew_capture(config: pytest.Config) -> None:
    """After a fork, so that the two processes do not share files."""
    if manager := config.pluginmanager.get_plugin("capturemanager"):
        manager.stop_global_capturing()
        manager.start_global_capturing()
        manager.suspend_global_capture(in_=True)


def base_temp(config: pytest.Config) -> Path | None:
    factory: pytest.TempPathFactory | None = getattr(config, "_tmp_path_factory", None)
    return factory.getbasetemp() if factory else None


def move_base_temp(config: pytest.Config, folder: Path) -> None:
    if factory := getattr(config, "_tmp_path_factory", None):
        factory._given_basetemp, factory._basetemp = folder, None


def add_junit_property(config: pytest.Config, name: str, value: str) -> None:
    if xml := config.stash.get(xml_key, None):
        xml.add_global_property(name, value)


def crash_of(report: pytest.TestReport) -> Any:
    """Where and why the report failed (path, lineno, message), if an exception says so."""
    return report.longrepr.reprcrash if isinstance(report.longrepr, ExceptionRepr) else None


def add_section(report: pytest.TestReport, title: str, text: str) -> None:
    """To the failure itself, so that JUnit XML and IDEs show it too."""
    if isinstance(report.longrepr, ExceptionRepr):
        report.longrepr.addsection(title, text)
    else:
        report.longrepr = f"{report.longrepr}\n\n{f' {title} ':-^70}\n{text}"


def coverage_settings(config: pytest.Config) -> dict[str, object] | None:
    """How pytest-cov measures, if it does."""
    controller = getattr(config.pluginmanager.get_plugin("_cov"), "cov_controller", None)
    if not controller:
        return None
    return {
        "source": controller.cov_source,
        "branch": controller.cov_branch,
        "config_file": controller.cov_config,
        "data_file": str(Path(controller.topdir, controller.cov.config.data_file)),
    }


def raw_ini_value(config: pytest.Config, key: str) -> object:
    return config._inicfg[key].value
