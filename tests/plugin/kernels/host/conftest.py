import pytest


@pytest.fixture
def library(kernels):
    return kernels.load(["launchers.cpp", "kernels.hip"])
