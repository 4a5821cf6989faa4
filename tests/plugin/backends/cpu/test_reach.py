"""What a Python thread is thought to be able to get hold of."""

import pytest

from pytest_rocshmem.backends.cpu.reach import reach_of

# The frame of a generator that has not started has no caller, as if it began a thread.
MODULE = """
__lazy_modules__ = ["ctypes"]
{statement}

def thread():
    yield {expression}
"""


@pytest.mark.parametrize(
    "statement",
    [
        "import ctypes as name",
        "from ctypes import memset as name",
        "from mmap import mmap as name",
        "from mmap import mmap\nclass name(mmap): pass",
    ],
)
@pytest.mark.parametrize(("expression", "device"), [("name", True), ("None", False)])
def test_an_import_counts_if_the_code_names_it(statement, expression, device):
    namespace = {"__name__": "user"}
    exec(MODULE.format(statement=statement, expression=expression), namespace)
    thread = namespace["thread"]()
    assert reach_of(thread.gi_frame).device is device
