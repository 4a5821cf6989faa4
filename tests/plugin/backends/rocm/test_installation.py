"""Where the rocm backend looks, and what it passes to the compiler."""

import pytest

from pytest_rocshmem.backends.rocm.installation import Installation, find_rocm
from pytest_rocshmem.backends.rocm.toolchain import ClangToolchain
from pytest_rocshmem.compiler.cache import Cache
from pytest_rocshmem.errors import SetupError
from pytest_rocshmem.runner import mpi

from .trees import ARCHIVE, SEARCH_VARIABLES, configure, write


def script(path, text):
    write(path, f"#!/bin/sh\n{text}\n").chmod(0o755)


@pytest.fixture
def rocm(tmp_path, monkeypatch):
    """Its compiler succeeds until it is asked to link, and then quotes its arguments."""
    for name in SEARCH_VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ROCM_PATH", str(tmp_path))
    write(tmp_path / "lib/libamdhip64.so")
    write(tmp_path / "lib/librocshmem.a", ARCHIVE)
    script(tmp_path / "llvm/bin/clang++", 'case "$*" in *--hip-link*) echo "$@"; exit 1; esac')
    configure(tmp_path)
    return tmp_path


def test_python_wheels(rocm, monkeypatch):
    monkeypatch.delenv("ROCM_PATH")
    write(rocm / "site/rocm_sdk/__init__.py")
    write(rocm / "site/rocm_sdk/__main__.py", f"print({str(rocm)!r})")
    monkeypatch.syspath_prepend(rocm / "site")
    monkeypatch.setenv("PYTHONPATH", str(rocm / "site"))
    assert find_rocm() == rocm


def test_fresh_build_comes_before_rocms_own(rocm, monkeypatch):
    assert Installation.find().home == rocm
    configure(rocm / "fresh", version="3.10.1")
    monkeypatch.setenv("ROCSHMEM_HOME", str(rocm / "fresh"))
    with pytest.raises(SetupError, match=r"headers but no lib/librocshmem\.a"):
        Installation.find()
    write(rocm / "fresh/lib/librocshmem.a", ARCHIVE)
    assert Installation.find().version == (3, 10, 1)


def test_libraries_follow_the_configuration(rocm, monkeypatch):
    configure(rocm, options=("USE_RO", "USE_GDA", "HAVE_EXTERNAL_MPI"))
    monkeypatch.setenv("MPI_HOME", str(rocm / "mpi"))
    installation, cache = Installation.find(), Cache(rocm / "cache")
    with pytest.raises(SetupError, match="built with MPI, and mpicxx was not found"):
        ClangToolchain(installation, "gfx942", cache)
    script(rocm / "mpi/bin/mpicxx", "echo g++ -I/mpi/include -L/mpi/lib -lmpi")
    with pytest.raises(SetupError, match=r"Set ROCM_PATH to the ROCm.*\n.*-L/mpi/lib -lmpi -lnuma"):
        ClangToolchain(installation, "gfx942", cache).host_library()


@pytest.mark.parametrize(
    ("built", "chosen", "spans_hosts", "expected"),
    [
        ("IPC", "", False, "ipc"),
        ("IPC RO", "", False, "ro"),
        ("IPC GDA", "", False, "gda"),
        ("IPC RO GDA", "", False, "ipc"),
        ("IPC RO GDA", "", True, "gda"),
        ("IPC RO GDA", "RO", False, "ro"),
        ("IPC GDA", "ipc", False, None),
    ],
)
def test_transport(rocm, monkeypatch, built, chosen, spans_hosts, expected):
    configure(rocm, options=[f"USE_{name}" for name in built.split()])
    monkeypatch.setenv("ROCSHMEM_BACKEND", chosen)
    if expected:
        assert Installation.find().transport(spans_hosts) == expected
    else:
        with pytest.raises(SetupError, match="was built to run gda"):
            Installation.find().transport(spans_hosts)


@pytest.mark.parametrize("loaded", ["Open MPI 5.0.8", "MPICH 5.0.2"])
@pytest.mark.parametrize(
    ("built_with", "transport", "needed"),
    [
        ("Open MPI", "ipc", "Open MPI"),
        ("MPICH", "gda", "MPICH"),
        ("", "ro", "Open MPI"),
        ("", "ipc", ""),
    ],
)
def test_mpi_must_be_mpi4pys(rocm, monkeypatch, loaded, built_with, transport, needed):
    monkeypatch.setattr(mpi, "library", lambda: loaded)
    configure(rocm, options=["HAVE_EXTERNAL_MPI"] if built_with else [])
    write(rocm / "lib/librocshmem.a", ARCHIVE + "ompi_mpi_comm_world" * (built_with != "MPICH"))
    if loaded.startswith(needed):
        Installation.find().check_mpi(transport)
    else:
        with pytest.raises(SetupError, match=f"needs {needed}.*has loaded {loaded}.*MPI4PY_LIBMPI"):
            Installation.find().check_mpi(transport)
