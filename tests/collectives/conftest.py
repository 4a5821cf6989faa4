import pytest

from .model import Collectives


@pytest.fixture
def collectives(pe, symmetric, stream, kernels, uses):
    return Collectives(pe, symmetric, stream, kernels, uses)
