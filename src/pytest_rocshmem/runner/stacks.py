"""Puts faulthandler's dumps and exit statuses into words."""

from __future__ import annotations

import linecache
import re
import signal
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

_FRAME = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.MULTILINE)
HEADING = b"Stack (most recent call first):\n"  # of a dump that was asked for
_OUTERMOST = re.compile(rb'/worker\.py", line \d+ in serve\n')  # every test runs under it
_PACKAGE = str(Path(__file__).parents[1])
_PLUMBING = re.compile(r"/(_pytest|pluggy|hypothesis|pytest_benchmark|_?pydev\w*|debugpy)/|^<")
_MPI_CALL = re.compile(
    r"\.\w*(barrier|recv|send|bcast|reduce|gather|scatter|alltoall|wait|probe)\w*\(", re.IGNORECASE
)


def is_in_plugin(file: str) -> bool:
    return file.startswith(f"{_PACKAGE}/") and not file.startswith(f"{_PACKAGE}/suite/")


def is_whole(dump: bytes) -> bool:
    """Whether every frame that will come has arrived. A dump comes in many small writes.

    faulthandler stops early in a deep stack, without saying so, and at an `__init__` that the
    interpreter has optimized. Only the start of a second dump shows that such a one has ended.
    """
    return bool(_OUTERMOST.search(dump)) or dump.count(HEADING) > 1


@dataclass(frozen=True)
class Stack:
    frames: tuple[tuple[str, int, str], ...]  # innermost first

    @classmethod
    def parse(cls, dump: str) -> Stack:
        """The thread that runs the test."""
        dump = "".join(dump.split(HEADING.decode())[:2])  # without the second dump
        # The main thread is listed last. After a crash, the C stack and a list of modules follow.
        threads = [
            tuple((_unescape(file), int(line), name) for file, line, name in found)
            for text in dump.split("\n\n")
            if (found := _FRAME.findall(text))
        ]
        running = [frames for frames in threads if any(name == "serve" for *_, name in frames)]
        return cls((running or threads or [()])[-1])

    def _own_frames(self) -> Iterator[tuple[str, int, str]]:
        for frame in self.frames:
            if not is_in_plugin(frame[0]) and not _PLUMBING.search(frame[0]):
                yield frame

    @property
    def waits_for(self) -> str | None:
        """What the PE waits for, if it seems to."""
        files = [Path(file).name for file, _, _ in self.frames[:3] if file.startswith(_PACKAGE)]
        if "rendezvous.py" in files:
            return "the other PEs"
        if files:
            return "the device"
        file, line, _ = self.frames[0] if self.frames else ("", 0, "")
        return "the other PEs" if _MPI_CALL.search(linecache.getline(file, line)) else None

    def __str__(self) -> str:
        lines: list[str] = []
        for file, line, name in reversed(list(self._own_frames())):
            lines += f"  {file}:{line} in {name}", f"    {linecache.getline(file, line).strip()}"
        if self.frames and not any(name == "serve" for *_, name in self.frames):
            lines.insert(0, "  (its outer frames are not known)")
        if self.waits_for and lines:
            lines.append(f"  waiting for {self.waits_for}")
        elif self.waits_for:
            is_in_test = any(name == "pytest_pyfunc_call" for *_, name in self.frames)
            lines.append("  in the program" if is_in_test else "  at the end of the phase")
        return "\n".join(lines) or "  (its stack is not known)"


def describe_end(status: int | None) -> str:
    if status is None:
        return "was ended along with its job"
    if status >= 0:
        return f"exited with status {status}"
    return f"was killed by {signal.Signals(-status).name} ({signal.strsignal(-status)})"


def _unescape(path: str) -> str:
    return re.sub(r"\\(x\w{2}|u\w{4}|U\w{8})", lambda escape: chr(int(escape[1][1:], 16)), path)
