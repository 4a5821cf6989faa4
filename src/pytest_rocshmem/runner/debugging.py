"""Lets debugpy and pdb reach the PEs."""

from __future__ import annotations

import os
import pdb
import sys
from typing import Any

import pytest

from .channel import Channel, Message


def debugger_is_attached() -> bool:
    return "pydevd" in sys.modules  # the engine of both debugpy and PyCharm


def debugpy_session() -> Message | None:
    """How to join the controller's session. debugpy's own attaching does not cross a launcher."""
    debugpy = sys.modules.get("debugpy")
    options = debugpy.get_cli_options() if debugpy and hasattr(debugpy, "get_cli_options") else None
    if not options or options.mode != "connect":
        return None
    return {
        "address": options.address,
        "token": options.adapter_access_token,
        "parent": os.getpid(),
    }


def attach(session: Message | None) -> None:
    if session:
        import debugpy

        debugpy.connect(
            tuple(session["address"]),
            access_token=session["token"],
            parent_session_pid=session["parent"],
        )
        debugpy.wait_for_client()


class _Console:
    """The controller's terminal, as a file."""

    def __init__(self, control: Channel) -> None:
        self._control, self._unsent = control, ""

    def write(self, text: str) -> None:
        self._unsent += text

    def flush(self) -> None:
        pass

    def readline(self) -> str:
        self._control.send("prompt", text=self._unsent)
        self._unsent = ""
        answer = self._control.receive()
        return answer["line"] if answer else ""


class RemotePdb(pdb.Pdb):
    console: Any
    rank: int

    def __init__(self, **options: Any) -> None:
        super().__init__(stdin=self.console, stdout=self.console, nosigint=True)
        self.prompt = f"(Pdb on PE {self.rank}) "


def route_pdb(config: pytest.Config, control: Channel, rank: int) -> None:
    RemotePdb.console, RemotePdb.rank = _Console(control), rank
    config.option.usepdb_cls = (__name__, RemotePdb.__name__)
    if post_mortem := config.pluginmanager.unregister(name="pdbinvoke"):
        config.pluginmanager.register(_PostMortem(post_mortem))


class _PostMortem:
    """--pdb, but not on the PEs that merely waited for the one that failed."""

    def __init__(self, plugin: Any) -> None:
        self._plugin = plugin

    def pytest_exception_interact(self, node: object, call: object, report: object) -> None:
        if not hasattr(report, "bystander"):
            self._plugin.pytest_exception_interact(node, call, report)
