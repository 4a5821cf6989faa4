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
    rows = [row if "," in names else (row,) for row in rows]
    parameters = [
        pytest.param(*row, id="-".join(str(getattr(value, "name", value)) for value in row))
        for row in rows
    ]
    return pytest.mark.parametrize(names, parameters)


class Form(enum.Enum):
    """Which context a call is made on."""

    plain = 0  # the call that takes none
    default = 1
    created = 2
    team = 3


def doubling(largest, smallest=1):
    return [2**power for power in range(smallest.bit_length() - 1, largest.bit_length())]


def swept(*grids):
    """Upstream's (..., largest size) rows, with a row for each size from 1."""
    return [(*shape, size) for *shape, largest in grids for size in doubling(largest)]
