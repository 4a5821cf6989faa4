"""The doctor. Each step is a pytest run of its own, so that a crash names its step."""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path

from .. import backends
from ..runner import launcher
from .bundle import bundle_text
from .machine import findings
from .settings import add_settings, flag

# In order, with what to do when the step is the first to fail.
STEPS = {
    "launch": "Mend what the message above names. If the PEs did not start, use the mpiexec of the "
    "MPI that mpi4py loads: choose one with --mpiexec, or the other with MPI4PY_LIBMPI.",
    "compile": "Use a compiler that matches the library: ROCM_PATH and ROCSHMEM_HOME choose them "
    "for rocm, CUDA_HOME and NVSHMEM_HOME for nvshmem, and CXX for cpu.",
    "init": "Check that each PE has room for its heap (try --heap-size=64M). On rocm, set "
    "ROCSHMEM_DEBUG_LEVEL=info to hear the library, and try ROCSHMEM_BACKEND=ipc.",
    "put": "The PEs started, but a kernel's data did not arrive. Check that the GPUs can reach "
    "each other's memory (amd-smi topology, or nvidia-smi topo -m), and try --pes=1.",
    "barrier": "Puts work, but the PEs' kernels did not meet. They must be able to run at the same "
    "time: use at most one PE for each GPU.",
}
SUMMARY = "show what this machine has, and try it one step at a time"
_PASSED_ON = ("backend", "pes", "timeout", "heap_size", "mpiexec", "cache_dir")
_COLUMN = 14


def _writable(name: str) -> Path:
    try:
        Path(name).open("a").close()
    except OSError as error:
        raise argparse.ArgumentTypeError(f"cannot write {name}: {error.strerror}") from None
    return Path(name)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_settings(parser, _PASSED_ON)
    parser.add_argument(
        "--bundle",
        metavar="FILE",
        type=_writable,
        help="also write what a bug report needs: versions, settings, commands and their output",
    )


def _show(subject: str, text: str) -> str:
    row = f"{subject:<{_COLUMN}}" + text.replace("\n", "\n" + " " * _COLUMN)
    print(row, flush=True)
    return row


def _try(step: str, options: Sequence[str]) -> subprocess.CompletedProcess[str]:
    # Away from any project's configuration and conftest.py.
    with tempfile.TemporaryDirectory() as folder:
        (configuration := Path(folder, "pytest.ini")).touch()
        environment = launcher.without_job(os.environ)
        environment.pop("PYTEST_ADDOPTS", None)
        return subprocess.run(
            [
                *(
                    sys.executable,
                    "-m",
                    "pytest",
                    "-c",
                    str(configuration),
                    "--noconftest",
                    *options,
                ),
                *("-q", "--tb=short", "--pyargs", f"{__package__}.steps::test_{step}"),
            ],
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )


def _examine(given: Mapping[str, str], record: dict[str, str]) -> int:
    record["Machine"] = "\n".join(_show(*finding) for finding in findings(given.get("mpiexec")))
    if given.get("backend", "auto") == "auto":
        given = {**given, "backend": backends.choose()[0]}
    options = [f"{flag(name, 'rocshmem-')}={text}" for name, text in given.items()]
    print(f"\nTrying the {given['backend']} backend:", flush=True)
    for step, advice in STEPS.items():
        record[f"Step {step}"] = "interrupted"
        done = _try(step, options)
        record[f"Step {step}"] = f"$ {shlex.join(done.args)}\n{done.stdout}status {done.returncode}"
        _show(step, "FAILED" if done.returncode else "ok")
        if done.returncode:
            print(f"\n{textwrap.indent(done.stdout.strip(), '    ')}\n")
            print(f"The {step} step failed. {advice}")
            return 1
    return 0


def run(arguments: argparse.Namespace) -> int:
    if (launch := launcher.detect()) and launch.rank:
        return 0  # the first rank examines its own host
    given = {name: text for name in _PASSED_ON if (text := getattr(arguments, name)) is not None}
    flags = (f"{flag(name)}={text}" for name, text in given.items())
    record = {"Command": shlex.join(["pytest-rocshmem", "doctor", *flags])}
    try:
        return _examine(given, record)
    finally:  # also after Ctrl-C in a step that hangs
        if arguments.bundle:
            arguments.bundle.write_bytes(os.fsencode(bundle_text(record)))
            print(f"\nWrote {arguments.bundle}. Read it before you attach it to a bug report.")
