"""Authenticated connections between the controller and the PEs. Messages are JSON."""

from __future__ import annotations

import json
import os
import select
import socket
import threading
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from queue import SimpleQueue
from typing import Any

Message = dict[str, Any]

TICKET_VARIABLE = "PYTEST_ROCSHMEM_TICKET"


class Channel:
    def __init__(self, connected: socket.socket) -> None:
        if connected.family != socket.AF_UNIX:
            connected.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        connected.setblocking(True)
        self.connection: Connection[Any, Any] = Connection(connected.detach())

    @classmethod
    def connect(cls, ticket: str, role: str, rank: int, **hello: object) -> Channel:
        key, address = json.loads(ticket)
        if isinstance(address, str):
            connected = socket.socket(socket.AF_UNIX)
            connected.connect(address)
        else:
            connected = socket.create_connection(tuple(address))
        channel = cls(connected)
        answer_challenge(channel.connection, key.encode())
        deliver_challenge(channel.connection, key.encode())
        channel.send(role, rank=rank, **hello)
        return channel

    def fileno(self) -> int:
        return self.connection.fileno()

    def send(self, kind: str, **fields: object) -> None:
        """A peer that has gone is noticed when receiving."""
        with suppress(ConnectionError):
            self.connection.send_bytes(json.dumps({"kind": kind, **fields}, default=str).encode())

    def receive(self) -> Message | None:
        """None once the other side has closed."""
        try:
            message: Message = json.loads(self.connection.recv_bytes())
        except (EOFError, OSError):
            return None
        return message

    def close(self) -> None:
        self.connection.close()


def readable(channels: Sequence[Channel], seconds: float | None) -> list[Channel]:
    poller = select.poll()
    for channel in channels:
        poller.register(channel, select.POLLIN)
    ready = {
        descriptor for descriptor, _ in poller.poll(None if seconds is None else seconds * 1e3)
    }
    return [channel for channel in channels if channel.fileno() in ready]


class Switchboard:
    """Takes the PEs' calls. On one host its address is no network port, and leaves no file."""

    def __init__(self, across_hosts: bool) -> None:
        self._key = os.urandom(32).hex()
        address: object
        if across_hosts:
            self._listener = socket.create_server(("", 0), backlog=socket.SOMAXCONN)
            address = socket.gethostname(), self._listener.getsockname()[1]
        else:
            address = f"\0pytest-rocshmem-{os.urandom(12).hex()}"
            self._listener = socket.socket(socket.AF_UNIX)
            self._listener.bind(address)
            self._listener.listen(socket.SOMAXCONN)
        self.ticket = json.dumps([self._key, address])
        self.calls: SimpleQueue[tuple[Channel, Message]] = SimpleQueue()

    def open(self) -> None:
        threading.Thread(target=self._accept, daemon=True).start()

    def close(self) -> None:
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)  # wakes the thread in accept
        self.forget()

    def forget(self) -> None:
        """Close this process's copy only."""
        self._listener.close()

    def _accept(self) -> None:
        with suppress(OSError):
            while True:
                # A thread each, so that a stranger who says nothing holds nobody up.
                caller = self._listener.accept()[0]
                threading.Thread(target=self._admit, args=[caller], daemon=True).start()

    def _admit(self, caller: socket.socket) -> None:
        channel = Channel(caller)
        try:
            deliver_challenge(channel.connection, self._key.encode())
            answer_challenge(channel.connection, self._key.encode())
        except (AuthenticationError, AssertionError, EOFError, OSError):
            channel.close()
            return
        if hello := channel.receive():
            self.calls.put((channel, hello))
