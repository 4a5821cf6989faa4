import ctypes

import pytest


@pytest.fixture
def runs_as_loops(pe):
    if pe.backend != "cpu":
        pytest.skip("only cpu runs kernels as loops")

    def runs_as_loops(kernel):
        """Reads the Entry of runtime/threads.hpp, which a function's handle leads to."""
        entry = (ctypes.c_void_p * 2).from_address(kernel.function)[1]
        return (ctypes.c_void_p * 2).from_address(entry)[1] is not None

    return runs_as_loops
