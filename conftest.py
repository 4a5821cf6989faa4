import os

import pytest

if profile := os.environ.get("HYPOTHESIS_PROFILE"):
    from hypothesis import settings  # which is slow to import, and most selections do without

    settings.register_profile("quick", max_examples=30)
    settings.register_profile("thorough", max_examples=1000)
    settings.load_profile(profile)


def pytest_addoption(parser):
    parser.addoption(
        "--forbid-skips", action="store_true", help="fail the run if a test is skipped or xfailed"
    )


def pytest_configure(config):
    if config.getoption("forbid_skips"):
        config.pluginmanager.register(ForbidSkips())


class ForbidSkips:
    """Keeps CI from going quiet when a tool is missing. CI deselects what it leaves out."""

    def __init__(self):
        self._skipped = []

    def pytest_runtest_logreport(self, report):
        if report.skipped:
            reason = getattr(report, "wasxfail", None)
            self._skipped.append(
                f"{report.nodeid}: {report.longrepr[2] if reason is None else reason}"
            )

    pytest_collectreport = pytest_runtest_logreport

    def pytest_sessionfinish(self, session):
        if self._skipped and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self._skipped:
            terminalreporter.section("these did not run, which --forbid-skips forbids", red=True)
            terminalreporter.line("\n".join(self._skipped))
