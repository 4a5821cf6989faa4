"""Runs a collective from a kernel or from the host, and checks it against NumPy."""

import enum

import numpy as np

from ..data import Guarded, assert_same, pattern, untouched
from ..element_types import ALL, defines_with, for_types, named

# In the order of meet.hpp, exchanges.hip and reductions.hip.
Kind = enum.Enum("Kind", "barrier_all barrier sync_all team_barrier team_sync", start=0)
EXCHANGES = ["broadcast", "alltoall", "fcollect"]
UFUNCS = {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
}
REDUCTIONS = [
    (op, element) for element in ALL for op in list(UFUNCS)[: 7 if element.is_integer else 4]
]
# Every rocSHMEM reduces these. Only newer ones reduce the rest.
REDUCED_BY_ALL = named("short int long longlong float double")


def copies_of_the_world(pe, count):
    return [pe.world.split_strided(0, 1, pe.n_pes) for _ in range(count)]


def members(pe, team):
    return [team.translate(rank, pe.world) for rank in range(team.n_pes)]


def exchanged(kind, sources, rank, count, root):
    if kind == "broadcast":
        return sources[root, :count]
    return sources[:, rank * count * (kind == "alltoall") :][:, :count].ravel()


def operands(op, element, count, rank, round=0):
    """Numbers on which the result is exact in every order. Integers wrap."""
    if element.is_integer and element.name != "char":  # char's sign is the platform's choice
        bits = pattern(count, rank * 37, round + rank, element.dtype)
        return bits | 1 if op == "prod" else bits
    small = pattern(count, rank * 37, round + rank).astype(np.int64)
    if element.name == "char":
        return (small % 100).astype(np.int8)
    return np.array([-2.0, -1.0, 0.5, 1.0, 2.0])[small % 5]


def reduced(op, element, sources):
    return element.encode(UFUNCS[op].reduce(sources, dtype=sources.dtype))


class Collectives:
    def __init__(self, pe, symmetric, stream, kernels, uses):
        self._pe, self._symmetric, self._stream = pe, symmetric, stream
        self._kernels, self._uses = kernels, uses

    def exchange(
        self, kind, element, count, teams=None, scope="wg", root=0, calls=1, block=64, context=True
    ):
        """`element` None is the form that counts bytes."""
        __tracebackhide__ = True

        def function(kind):
            call = f"{element.name}_{kind}" if element else f"{kind}mem"
            return f"rocshmem_{'ctx_' * (context or kind == 'fcollect')}{call}_{scope}"

        self._uses(function(kind))
        defines = {"SUFFIX": f"_{scope}", **(defines_with(element) if element else {"BYTES": 1})}
        for other in EXCHANGES:
            if not self._pe.offers(function(other)):
                defines[f"IF_{other.upper()}(...)"] = ""
        module = self._kernels.load(
            "exchanges.hip", defines=defines | ({} if context else {"WITHOUT_CONTEXT": 1})
        )
        kernel = module[f"exchange_{element.name if element else 'bytes'}"]
        dtype = element.dtype if element else np.uint8
        self._check(
            lambda *arrays, **launch: kernel(
                EXCHANGES.index(kind), *arrays[:3], count, root, *arrays[3:], **launch
            ),
            lambda size, rank, round: pattern(size, rank, round, dtype),
            lambda sources, team, call: exchanged(
                kind, sources, team.rank, count, (root + call) % team.n_pes
            ),
            lambda values: values,
            *(count, teams, calls, scope, block),
        )

    def reduce(self, op, element, count, teams=None, scope="wg", scatter=False, calls=1, block=64):
        __tracebackhide__ = True
        form = "_reduce_scatter" if scatter else "_reduce"
        self._uses(f"rocshmem_ctx_{element.name}_{op}{form}_{scope}")
        generation = [
            other for other in ALL if (other in REDUCED_BY_ALL) == (element in REDUCED_BY_ALL)
        ]
        defines = {
            "FORM": form,
            "SUFFIX": f"_{scope}",
            "FOR_TYPES(ROW)": for_types(other for other in generation if other.is_integer),
            "FOR_FLOATING_TYPES(ROW)": for_types(
                other for other in generation if not other.is_integer
            ),
        }
        kernel = self._kernels.load("reductions.hip", defines=defines)[f"reduce_{element.name}"]
        self._check(
            lambda *arrays, **launch: kernel(
                list(UFUNCS).index(op), *arrays[:3], count, *arrays[3:], **launch
            ),
            lambda size, rank, round: operands(op, element, size, rank, round),
            lambda sources, team, call: reduced(op, element, sources)[
                team.rank * count * scatter :
            ][:count],
            element.encode,
            *(count, teams, calls, scope, block),
        )

    def _check(self, launch, source_of, result_of, encode, count, teams, calls, scope, block):
        __tracebackhide__ = True
        pe, teams = self._pe, teams or [self._pe.world]
        # Room for the largest dest or source, and then some that must stay untouched.
        stride = count * pe.n_pes + 16
        parts = list(np.ndindex(len(teams), calls))
        values = encode(
            np.array([source_of(stride, pe.rank, round) for round in range(len(parts))])
        )
        source, dest = (
            self._symmetric.array(values),
            Guarded(pe, self._symmetric, values.size, values.dtype),
        )
        threads = min(block, pe.wave_size) if scope == "wave" else block
        launch(
            teams,
            dest.array,
            source,
            calls,
            stride,
            grid=len(teams),
            block=threads,
            stream=self._stream,
        )
        pe.synchronize()

        expected = untouched(values.size, values.dtype).reshape(values.shape)
        for round, (index, call) in enumerate(parts):
            if team := teams[index]:
                sources = np.array([source_of(stride, rank, round) for rank in members(pe, team)])
                result = result_of(sources, team, call)
                expected[round, : result.size] = result
        dest.assert_holds(expected)
        assert_same(pe, source, values, "the source")
