"""Which MPI the run- scripts install and use. Python and pytest are scripts that echo."""

import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TOOLS = ("cat", "cksum", "cp", "dirname", "grep", "mkdir", "paste", "readlink", "tr")
PYTHON = """
case "$2" in
venv) mkdir -p "$4/bin" && cp "$0" "$4/bin/python" ;;
pip) echo "$@" ;;
esac
"""


def program(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


@pytest.fixture
def run_tests(tmp_path):
    checkout, tools = tmp_path / "the checkout", tmp_path / "tools"
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    for name in ("run-tests", "pyproject.toml"):
        shutil.copy(ROOT / name, checkout)
    program(tools / "python3", PYTHON)
    program(tools / "pytest", 'echo "library: ${MPI4PY_LIBMPI:-}"')
    for name in TOOLS:
        (tools / name).symlink_to(shutil.which(name))

    def run(folder, **variables):
        environment = {"PATH": f"{tmp_path / folder}:{tools}", **variables}
        return subprocess.check_output([checkout / "run-tests"], env=environment, text=True)

    return run


@pytest.mark.parametrize("variable", ["PATH", "MPI_HOME"])
def test_a_sites_mpi_is_used_and_not_hidden(run_tests, tmp_path, variable):
    site = tmp_path / "open mpi"
    program(site / "bin/mpirun")
    output = run_tests("open mpi/bin") if variable == "PATH" else run_tests("x", MPI_HOME=site)
    assert "--editable .[dev" in output
    assert "mpich" not in output
    assert f"library: {site}/lib64:{site}/lib:\n" in output


@pytest.mark.parametrize(
    ("folder", "mpirun"),
    [("the checkout/.venv/bin", ""), ("shims", "exit 127")],
    ids=["own", "broken"],
)
def test_without_one_the_wheel_is_installed(run_tests, tmp_path, folder, mpirun):
    program(tmp_path / folder / "mpirun", mpirun)
    output = run_tests(folder)
    assert "--editable .[dev,mpich" in output
    assert "library: \n" in output
