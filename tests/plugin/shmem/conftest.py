import pytest


@pytest.fixture(params=["symmetric", "device"])
def memory(request, symmetric, device):
    return {"symmetric": symmetric, "device": device}[request.param]


@pytest.fixture(scope="session")
def module(kernels):
    return kernels.load("arguments.hip")
