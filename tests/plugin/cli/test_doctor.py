import platform
import sys

import pytest

from .doctor import doctor


def test_healthy_machine(project):
    status, text, lines = doctor(project, "--backend=cpu")
    assert status == 0
    assert lines["Python"] == f"{sys.executable}: {platform.python_version()}"
    assert lines["MPI"].startswith(("MPICH", "Open MPI"))
    assert "mpi" in lines["launcher"]
    assert ", because " in lines["auto"]
    assert {"C++ compiler", "AMD GPUs", "NVIDIA GPUs", "rocm", "nvshmem", "cpu"} < lines.keys()
    assert "Trying the cpu backend" in text
    assert [lines[step] for step in ("launch", "compile", "init", "put", "barrier")] == ["ok"] * 5


def test_missing_launcher(project):
    status, text, lines = doctor(project, "--backend=cpu", "--mpiexec=nowhere")
    assert (status, lines["launch"]) == (1, "FAILED")
    assert "nowhere, which was not found" in lines["launcher"]
    assert "The launch step failed" in text
    assert "compile" not in lines


def test_broken_compiler_and_its_bundle(project):
    secrets = {
        "DEPLOY_TOKEN": "s3cr3t",
        "ROCSHMEM_LICENSE_KEY": "k-93127",
        "DATABASE": "first line of it\nsecond line of it",
        "PIN_PASSWORD": "z9",
    }
    script = '#!/bin/sh\necho "no such luck"; test "$1" = --version || { env; exit 1; }\n'
    (compiler := project.write("cxx", script)).chmod(0o755)
    project.environment |= secrets | {
        "CXX": str(compiler),
        "ROCSHMEM_DEBUG_LEVEL": "info",
        "ROCM_MIRROR": "https://me:hunter2@example.org/rocm",
    }
    arguments = "--backend=cpu", "--cache-dir=cache", "--bundle=für Bugs.txt"
    status, text, lines = doctor(project, *arguments)
    assert (status, lines["launch"], lines["compile"]) == (1, "ok", "FAILED")
    assert "The compile step failed. Use a compiler" in text
    assert "init" not in lines

    bundle = (project.folder / "für Bugs.txt").read_text()
    failing_step = bundle.partition("=== Step compile\n")[2]
    assert f"\npytest {pytest.__version__}\n" in bundle
    assert "\nROCSHMEM_DEBUG_LEVEL=info\n" in bundle
    assert f"{compiler}: no such luck" in bundle
    assert failing_step.startswith(f"$ {sys.executable} -m pytest")
    assert "no such luck" in failing_step
    for secret in ("s3cr3t", "k-93127", "line of it", "=z9", "hunter2"):
        assert secret in text
        assert secret not in bundle


def test_bundle_that_cannot_be_written(project):
    status, text, lines = doctor(project, "--bundle=nowhere/bundle.txt")
    assert status == 2
    assert "cannot write nowhere/bundle.txt" in text
    assert "Python" not in lines


@pytest.mark.parametrize("argument", ["--pes=0", "--backend=cuda"])
def test_bad_argument(project, argument):
    status, text, _ = doctor(project, argument)
    assert status == 2
    assert "is not valid" in text


def test_missing_mpi_library(project):
    project.environment["MPI4PY_LIBMPI"] = "/nowhere/libmpi.so"
    status, _, lines = doctor(project, "--backend=cpu")
    assert (status, lines["launch"]) == (1, "FAILED")
    assert "mpi4py cannot load one" in lines["MPI"]
