"""Where a real library departs from the specification, or lacks something.

This is the only place in the suite that looks at the backend.
"""

import os
from typing import NamedTuple

import pytest

ANY = (999,)


class Departure(NamedTuple):
    feature: str
    backend: str  # for rocm, maybe followed by rocSHMEM's own backend
    fixed_in: tuple
    effect: str  # "wrong" runs and may fail, "hangs" does not run, "missing" is skipped
    reason: str
    from_bytes: int = 0


DEPARTURES = (
    Departure("empty put with signal", "rocm", ANY, "wrong", "it drops the signal"),
    Departure("narrow team sync", "rocm", ANY, "hangs", "thread and wave forms sync the workgroup"),
    Departure("vector wait with status", "rocm", ANY, "hangs", "it mishandles the status array"),
    Departure("32-bit atomics", "rocm gda", ANY, "missing", "GDA has only 64-bit atomics"),
    Departure("g", "rocm gda", ANY, "missing", "GDA has no g"),
    Departure("context limit", "nvshmem", ANY, "missing", "NVSHMEM has no contexts to run out of"),
    Departure(
        "team limit", "nvshmem", ANY, "missing", "NVSHMEM does not count teams as rocSHMEM does"
    ),
    Departure(
        "reduce-scatter",
        "nvshmem",
        ANY,
        "missing",
        "it aborts above 256 KiB of source",
        from_bytes=(256 << 10) + 1,
    ),
)


@pytest.fixture
def uses(pe, request):
    """`uses("g")` applies the table above. `uses("rocshmem_half_put")` skips if it is absent."""
    backends = {pe.backend, f"{pe.backend} {os.environ.get('ROCSHMEM_BACKEND', '').lower()}"}

    def check(feature, nbytes=0):
        if feature.startswith("rocshmem_"):
            if not pe.offers(feature):
                pytest.skip(f"this version of the library has no {feature}")
            return
        [*known] = (entry for entry in DEPARTURES if entry.feature == feature)
        assert known, f"{feature!r} is not in the table"
        for _, backend, fixed_in, effect, reason, from_bytes in known:
            if backend not in backends or pe.library_version >= fixed_in or nbytes < from_bytes:
                continue
            if effect == "wrong":
                request.applymarker(pytest.mark.xfail(reason=f"{feature}: {reason}", strict=False))
            else:
                (pytest.skip if effect == "missing" else pytest.xfail)(f"{feature}: {reason}")

    return check
