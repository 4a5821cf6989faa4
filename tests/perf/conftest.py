import pytest

from pytest_rocshmem.options import setting

from .sweep import sweep

__all__ = ["sweep"]


@pytest.hookimpl(trylast=True)
def pytest_generate_tests(metafunc):
    for name in ("workgroups", "threads"):
        given = setting(metafunc.config, f"sweep_{name}")
        if given and "sweep" in metafunc.fixturenames:
            metafunc.parametrize(name, given, ids=[f"{count}{name}" for count in given])
    if sizes := getattr(metafunc.function, "sizes", None):
        metafunc.parametrize("nbytes", sizes(setting(metafunc.config, "sweep_sizes")))


@pytest.fixture
def workgroups():
    return 1


@pytest.fixture
def threads():
    return 0  # each scope's usual number
