"""What the controller says to the user, and asks, while a test is running."""

from __future__ import annotations

import sys

import pytest

_NOTICE = "rocshmem: compiling..."
_SILENT_SECONDS = 1.0


class Console:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def ask(self, text: str) -> str:
        writer = self._config.get_terminal_writer()
        writer.write("\n" * (not text.startswith("(Pdb")) + text, flush=True)
        if capture := self._config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend_global_capture(in_=True)
        return sys.stdin.readline()

    def build_notice(self) -> BuildNotice:
        return BuildNotice(self._config.pluginmanager.get_plugin("terminalreporter"))


class BuildNotice:
    """Shows that a test is compiling, once it has done so for a second in all."""

    def __init__(self, reporter: pytest.TerminalReporter | None) -> None:
        self._reporter = reporter
        self.due_in: float | None = _SILENT_SECONDS  # None while it is shown
        self._is_fleeting = False

    def count(self, seconds: float) -> None:
        if self.due_in is not None:
            self.due_in -= seconds
            if self.due_in <= 0:
                self.due_in = None
                self._show()

    def withdraw(self) -> None:
        """On a terminal, the next build shows it again."""
        if self._reporter and self._is_fleeting:
            self._reporter.write_raw("\x1b[K", flush=True)
            self._is_fleeting, self.due_in = False, 0

    def _show(self) -> None:
        if not (reporter := self._reporter):
            return
        writer = reporter.config.get_terminal_writer()
        room = writer.fullwidth - writer.width_of_current_line
        self._is_fleeting = bool(reporter.isatty()) and room > len(_NOTICE)
        if self._is_fleeting:
            reporter.write_raw(_NOTICE + "\b" * len(_NOTICE), flush=True)
        else:
            reporter.write("\n" * bool(writer.width_of_current_line) + f"{_NOTICE}\n", flush=True)
            reporter.currentfspath = None  # so that it names the file or test again
