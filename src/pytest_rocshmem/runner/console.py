"""What the controller says to the user, and asks, while a test is running."""

from __future__ import annotations

import sys

import pytest


class Console:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config

    def ask(self, text: str) -> str:
        writer = self._config.get_terminal_writer()
        writer.write("\n" * (not text.startswith("(Pdb")) + text, flush=True)
        if capture := self._config.pluginmanager.get_plugin("capturemanager"):
            capture.suspend_global_capture(in_=True)
        return sys.stdin.readline()

    def say_compiling(self) -> None:
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            reporter.ensure_newline()
            # After the dots of -q, the reporter does not know that a line has begun.
            begun = self._config.get_terminal_writer().width_of_current_line
            reporter.write("\n" * bool(begun) + "rocshmem: compiling...\n", flush=True)
