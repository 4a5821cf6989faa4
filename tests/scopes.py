"""The Python side of scopes.hpp."""

import enum

import pytest


class Scope(enum.Enum):
    thread = 0
    wave = 1
    wg = 2

    def groups(self, pe, grid, block):
        """How many threads, waves or workgroups a launch has."""
        width = {Scope.thread: 1, Scope.wave: pe.wave_size, Scope.wg: block}[self]
        return grid * -(-block // width)


def cases(names, rows):
    """Parametrize, with ids such as wg-64-1024."""
    rows = [row if isinstance(row, tuple) else (row,) for row in rows]
    parameters = [
        pytest.param(*row, id="-".join(str(getattr(value, "name", value)) for value in row))
        for row in rows
    ]
    return pytest.mark.parametrize(names, parameters)
