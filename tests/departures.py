"""The suite's way to the table of known faults. Nothing else in it looks at the backend."""

import pytest

from pytest_rocshmem.session.departures import KNOWN_FAULTS


@pytest.fixture
def uses(pe, request):
    """`uses("g")` applies the table. `uses("rocshmem_half_put")` skips if that is absent."""

    def uses(feature, nbytes=0, leave_out=None):
        if not feature.startswith("rocshmem_"):
            request.node.stash[KNOWN_FAULTS].declare(pe, feature, nbytes, leave_out)
        elif not pe.offers(feature):
            pytest.skip(f"this version of the library has no {feature}")

    return uses
