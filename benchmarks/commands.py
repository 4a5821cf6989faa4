"""pytest as a user has it, with and without the plugin."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import entry_points
from pathlib import Path

from pytest_rocshmem.runner.launcher import pool_environment
from pytest_rocshmem.runner.pool import find_mpiexec

BARE = "bare mpirun"
ROOT = Path(__file__).parents[1]
DEPENDENCIES = ("benchmark", "hypothesispytest", "pytest_mpi")
OURS = (*DEPENDENCIES, "rocshmem")
_INSTALLED = entry_points(group="pytest11").names


def run_pytest(
    folder: Path,
    *arguments: str | Path,
    plugins: Sequence[str] = OURS,
    ranks: int = 0,
    **variables: str,
) -> str:
    launcher = [*find_mpiexec(None), "-n", str(ranks)] if ranks else []
    others = _INSTALLED - set(plugins)  # which must slow neither side
    command = [*launcher, sys.executable, "-m", "pytest", "-pno:cacheprovider"]
    command += [*(f"-pno:{other}" for other in others), *map(str, arguments)]
    environment = {
        **pool_environment(),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "PYTHONDONTWRITEBYTECODE": "",  # an installed package has its bytecode
        **variables,
    }
    # Not a pipe, or this process would wake for every dot.
    with tempfile.TemporaryFile("w+") as file:
        streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
        status = subprocess.call(command, cwd=folder, env=environment, **streams)
        file.seek(0)
        output = file.read()
    if status:
        sys.exit(f"{' '.join(command)} failed:\n{output[-8000:]}")
    return output


def run_bare(folder: Path, *arguments: str | Path) -> str:
    """mpirun -n 2 pytest, with the same plugins except ours."""
    return run_pytest(folder, *arguments, plugins=DEPENDENCIES, ranks=2)
