"""host_api.hip, built with those of its newer calls that the library has."""

from pathlib import Path

import pytest

NEWER = [
    "rocshmem_buffer_register_symmetric",
    "rocshmem_ctx_int_sum_reduce_scatter",
    "rocshmem_set_lds_stage",
    "rocshmem_signal_add_on_stream",
    "rocshmem_team_sync",
    "rocshmem_team_sync_on_stream",
]


@pytest.fixture
def host(pe, kernels):
    defines = {f"HAS_{name}": 1 for name in NEWER if pe.offers(name)}
    return kernels.load(Path(__file__).with_suffix(".hip"), defines=defines)
