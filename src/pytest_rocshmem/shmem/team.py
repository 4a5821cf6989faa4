"""Teams of PEs, and their collectives from the host."""

from __future__ import annotations

import ctypes
import operator
from collections.abc import Callable, Sequence
from functools import partial

from ..errors import DeviceError
from ..type_table import NAME_OF_NUMBER
from .array import Array, check_rank, symmetric_address, transfer_size
from .lifetime import Lifetime
from .runtime import Runtime
from .stream import Stream, optional_handle
from .values import upload_table


class Team:
    def __init__(self, runtime: Runtime, handle: int, lifetime: Lifetime | None = None) -> None:
        self._runtime, self._handle, self._lifetime = runtime, handle, lifetime
        self.rank: int = runtime.shim.team_my_pe(handle)
        self.n_pes: int = runtime.shim.team_n_pes(handle)

    def __repr__(self) -> str:
        return f"<team, as its PE {self.rank} of {self.n_pes}>"

    def __int__(self) -> int:
        """The rocshmem_team_t."""
        if self._lifetime and self._lifetime.closed:
            raise ValueError("the team was destroyed at the end of the test that made it")
        return self._handle

    def translate(self, rank: int, other_team: Team | None) -> int | None:
        """The number of this team's PE `rank` in the other team, or None if it is no member."""
        __tracebackhide__ = True
        source = check_rank("rank", rank, self.n_pes)
        if other_team is None:
            return None
        translated: int = self._runtime.shim.team_translate(int(self), source, int(other_team))
        return None if translated < 0 else translated

    def split_strided(self, start: int, stride: int, size: int) -> Team | None:
        """Make a team of every `stride`-th PE. All of this team call it; non-members get None."""
        __tracebackhide__ = True
        start, stride, size = map(operator.index, (start, stride, size))
        if start < 0 or stride < 1 or size < 1 or start + stride * (size - 1) >= self.n_pes:
            raise ValueError(
                f"start={start}, stride={stride}, size={size} is not within a team of {self.n_pes}"
            )
        made = ctypes.c_uint64()
        shim = self._runtime.shim
        status = shim.team_split_strided(int(self), start, stride, size, ctypes.byref(made))
        return self._adopt(status, [made.value])[0]

    def split_2d(self, width: int) -> tuple[Team, Team]:
        """Lay the team out in rows of `width`, and return this PE's row and column."""
        __tracebackhide__ = True
        if operator.index(width) < 1:
            raise ValueError(f"width={width} is not positive")
        made = (ctypes.c_uint64 * 2)()
        row, column = self._adopt(self._runtime.shim.team_split_2d(int(self), width, made), made[:])
        assert row
        assert column
        return row, column

    def _adopt(self, status: int, handles: Sequence[int]) -> list[Team | None]:
        __tracebackhide__ = True
        runtime, lifetime = self._runtime, self._runtime.lifetimes.current
        lifetime.handles += [partial(runtime.shim.team_destroy, made) for made in handles if made]
        if status:
            raise DeviceError(
                f"rocSHMEM could not make another team (status {status}). If the test needs that "
                'many, use @pytest.mark.rocshmem(env={"ROCSHMEM_MAX_NUM_TEAMS": ...}).'
            )
        return [Team(runtime, made, lifetime) if made else None for made in handles]

    def broadcast(
        self, dest: Array, source: Array, root: int, *, stream: Stream | None = None
    ) -> None:
        __tracebackhide__ = True
        root = check_rank("root", root, self.n_pes)
        self._collective("broadcast", stream, dest, source, lambda nbytes: (nbytes, root))

    def alltoall(self, dest: Array, source: Array, *, stream: Stream | None = None) -> None:
        """Block i of `source` goes to PE i, where it becomes the block of this PE's rank."""
        __tracebackhide__ = True
        if isinstance(source, Array) and source.size % self.n_pes:
            raise ValueError(
                f"{source.size} elements cannot be split evenly among {self.n_pes} PEs"
            )
        self._collective("alltoall", stream, dest, source, lambda nbytes: (nbytes // self.n_pes,))

    def reduce(
        self, dest: Array, source: Array, op: str = "sum", *, stream: Stream | None = None
    ) -> None:
        __tracebackhide__ = True

        def arguments(nbytes: int) -> tuple[int, int]:
            if dest.dtype != source.dtype:
                raise TypeError(f"dest is {dest.dtype} and source is {source.dtype}")
            if source.size >= 2**31:
                raise ValueError("rocSHMEM reduces fewer than 2**31 elements in one call")
            name = f"{NAME_OF_NUMBER.get(source.dtype.name)}_{op}_reduce"
            reduction = self._runtime.shim.find_reduction(name.encode())
            if reduction < 0:
                raise ValueError(
                    f"this rocSHMEM has no op={op!r} for {source.dtype}. The operators are sum, "
                    "prod, min and max, and for integers and, or and xor."
                )
            return source.size, reduction

        self._collective("reduce", stream, dest, source, arguments)

    def _collective(
        self,
        name: str,
        stream: Stream | None,
        dest: Array,
        source: Array,
        arguments: Callable[[int], tuple[int, ...]],
    ) -> None:
        __tracebackhide__ = True
        addresses = symmetric_address(dest, "dest"), symmetric_address(source, "source")
        rest = arguments(transfer_size(dest, source))
        function = getattr(self._runtime.shim, f"{name}_on_stream")
        self._runtime.submit(
            f"a {name}", function, optional_handle(stream), int(self), *addresses, *rest
        )


def team_table(runtime: Runtime, teams: Sequence[Team | None]) -> int:
    """The device address of these teams' handles, for a `rocshmem_team_t*` parameter."""
    handles = tuple(0 if team is None else int(team) for team in teams)
    lifetime = runtime.lifetimes.current
    if handles not in lifetime.team_tables:
        lifetime.team_tables[handles] = upload_table(runtime, handles)
    return lifetime.team_tables[handles]
