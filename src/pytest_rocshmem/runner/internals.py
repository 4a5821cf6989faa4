"""All the plugin's uses of pytest's private API."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import IO, Any

import pytest
from _pytest._code.code import ExceptionRepr
from _pytest.junitxml import xml_key
from _pytest.runner import call_and_report


def run_phases(
    item: pytest.Item, nextitem: pytest.Item | None, go_on: Callable[[pytest.TestReport], bool]
) -> None:
    """pytest's runtestprotocol, with a say after each phase in whether the test is called."""
    function: Any = item
    if getattr(item, "_request", None) is False:
        function._initrequest()
    try:
        if go_on(call_and_report(item, "setup")) and not item.config.getoption("setuponly"):
            go_on(call_and_report(item, "call"))
        go_on(call_and_report(item, "teardown", nextitem=nextitem))
    finally:
        if hasattr(item, "_request"):
            function._request, function.funcargs = False, None
        _forget(item)


def _forget(item: pytest.Item) -> None:
    """A PE lives through many tests, and pytest would keep something of each."""
    item._report_sections.clear()
    item.stash._storage.clear()
    info = getattr(item, "_fixtureinfo", None)
    for definitions in info.name2fixturedefs.values() if info else ():
        for fixture in definitions:
            # Each function-scoped fixture leaves one of these with every wider one that it uses.
            fixture._finalizers[:] = [
                f for f in fixture._finalizers if not _ends_fixture_of(f, item)
            ]


def _ends_fixture_of(finalizer: object, item: pytest.Item) -> bool:
    request = getattr(finalizer, "keywords", {}).get("request")
    return bool(request and request.scope == "function" and request.node is item)


def has_open_fixtures(session: pytest.Session) -> bool:
    return bool(session._setupstate.stack)


def tear_down_until(session: pytest.Session, nextitem: pytest.Item | None) -> None:
    session._setupstate.teardown_exact(nextitem)


def redirect_terminal(config: pytest.Config, file: IO[str]) -> IO[str]:
    """Returns where it wrote before."""
    if not config.pluginmanager.has_plugin("terminalreporter"):
        return file
    writer: Any = config.get_terminal_writer()
    earlier: IO[str] = writer._file
    writer._file = file
    return earlier


def silence_terminal(config: pytest.Config) -> None:
    """For good. The reporter also keeps every report, so it stops hearing of them."""
    redirect_terminal(config, Path(os.devnull).open("w"))  # noqa: SIM115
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


def watch_teardown(
    fixture: pytest.FixtureDef[Any], on_error: Callable[[BaseException], None]
) -> None:
    """pytest itself holds a teardown error back until all other finalizers have run."""

    def watched(finalizer: Callable[[], object]) -> None:
        __tracebackhide__ = True
        try:
            finalizer()
        except (Exception, pytest.fail.Exception) as error:
            on_error(error)
            raise

    fixture._finalizers[:] = [partial(watched, finalizer) for finalizer in fixture._finalizers]
