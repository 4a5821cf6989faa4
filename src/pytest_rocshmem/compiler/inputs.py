"""Everything on disk that a build has read or looked for."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from .driver import Plan, named_files
from .headers import header_names, headers_read, hides_header_names, joined_lines
from .libraries import libraries_tried
from .snapshot import Watched, changed_between, file_state, search

_SYSTEM = ("/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/bin", "/lib", "/lib64")


@dataclass
class Inputs:
    watched: Sequence[Watched] = field(default_factory=list)
    complete: bool = True  # if not, the preprocessor may have looked for more
    disturbed: bool = False  # something changed while it was being read

    def are_unchanged(self) -> bool:
        return not self.disturbed and all(one.is_unchanged() for one in self.watched)

    def are_surely_unchanged(self) -> bool:
        """Quick, for a process that asks again: it takes what is installed to stay as it is."""
        return self.complete and not self.disturbed and all(map(Watched.is_unchanged, self._own))

    @cached_property
    def _own(self) -> list[Watched]:
        return [one for one in self.watched if not one.installed]

    def to_json(self) -> Any:
        return [[list(vars(one).values()) for one in self.watched], self.complete]

    @classmethod
    def from_json(cls, content: Any) -> Inputs:
        watched, complete = content
        return cls([Watched(*one) for one in watched], complete)


def find_inputs(
    work: Path, plan: Plan, started: int, installed: Iterable[Path], known: Sequence[Watched] = ()
) -> Inputs:
    """Gather the inputs of the build that has just run in `work`, with LIST_HEADERS and run_linker.

    `started` is the file system's time before it ran. `installed` names the toolchain's folders.
    `known` are the inputs of a precompiled header, which need not be gathered again.
    """
    roots = tuple(os.path.normpath(folder) + "/" for folder in (*_SYSTEM, *map(str, installed)))

    def is_installed(path: str) -> bool:
        return (os.path.normpath(path) + "/").startswith(roots)

    def is_lasting(path: str) -> bool:
        """The cache entry around `work` holds only what was made from the key."""
        return path.startswith("/") and not (path + "/").startswith(f"{work.parent}/")

    read = [os.path.join(work, path) for path in headers_read(work)]
    words, folders = plan.words(), set(plan.include_folders())
    complete = bool(read and folders) and not any(map(_hides_headers, words))
    names = {word for word in words if word[:1] not in "-/"}  # such as the one after -include
    optional: set[str] = set()
    unknown = set(read).difference(one.path for one in known)
    for path in unknown:
        text = joined_lines(path)
        named = header_names(text)
        if is_installed(path):
            names.update(name for name in named if not name.startswith("."))  # those stay inside
        else:
            names |= named
            folders.add(os.path.dirname(path))
            complete = complete and not hides_header_names(text)
            if b"__has_include" in text:
                optional |= named

    folders = set(filter(is_lasting, folders))
    reached = search(folders, [name for name in names if not name.startswith("/")])
    absolute = [name for name in names if name.startswith("/")]
    for path in filter(is_lasting, (*unknown, *absolute, *named_files(words))):
        reached.setdefault(path, set())
    for path in filter(is_lasting, libraries_tried(work, words)):
        if os.path.lexists(path):
            reached.setdefault(path, set())
        else:
            folder, name = os.path.split(path)
            reached.setdefault(folder, set()).add(name.lower())
    watched = [
        Watched(path, is_installed(path), "/".join(sought)).record()
        for path, sought in reached.items()
    ]

    work.touch()
    now = work.stat().st_ctime_ns
    own = [one.path for one in watched if not one.installed]
    # A header that has gone since __has_include found it leaves only a trace on its folder.
    homes = map(file_state, search(filter(own.__contains__, folders), optional) if optional else ())
    disturbed = (
        not all(map(os.path.exists, unknown))
        or changed_between(own, started, now)
        or any(started < state[1] <= now for state in homes if state)
    )
    return Inputs(
        [*{(one.path, one.sought): one for one in (*known, *watched)}.values()], complete, disturbed
    )


def environment() -> dict[bytes, bytes]:
    """If any of it changes, the driver must be asked again: a wrapper may read any variable."""
    variables = os.environb.copy()
    variables.pop(b"PYTEST_CURRENT_TEST", None)
    return variables


def _hides_headers(word: str) -> bool:
    return "__has_include" in word or "-MMD" in word
