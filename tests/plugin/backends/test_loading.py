"""A library that was built for another MPI than mpi4py's."""

import subprocess
import sys

import pytest

from pytest_rocshmem.backends.cpu.runtime_build import Compiler

PROGRAM = """
import mpi4py
mpi4py.rc.initialize = False
from mpi4py import MPI
from pytest_rocshmem.backends.shim import load_library
load_library("./library.so")
"""


@pytest.mark.parametrize(
    ("symbol", "libraries", "needed"),
    [("ompi_made_up", [], "Open MPI"), ("handle", ["./libmpi.so.7"], "the MPI in /")],
)
def test_another_mpi_is_refused(tmp_path, symbol, libraries, needed):
    def build(name, text, *inputs):
        command = *Compiler.find().command, "-shared", "-fPIC", "-o", name, "-xc++", "-", "-xnone"
        subprocess.run([*command, *inputs], input=text, text=True, cwd=tmp_path, check=True)

    build("libmpi.so.7", "int handle;")
    build("library.so", f"extern int {symbol}; int* used = &{symbol};", *libraries)
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM], cwd=tmp_path, capture_output=True, text=True
    )
    assert f"SetupError: ./library.so needs {needed}" in done.stderr
    assert "MPI4PY_LIBMPI" in done.stderr
