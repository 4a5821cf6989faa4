"""pytest as a user has it, with and without the plugin."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pytest_rocshmem.runner.launcher import pool_environment
from pytest_rocshmem.runner.pool import find_mpiexec

ROOT = Path(__file__).parents[1]
# Named, so that whatever else is installed here slows neither side.
DEPENDENCIES = ("benchmark", "hypothesispytest", "pytest_mpi")
OURS = (*DEPENDENCIES, "rocshmem")


def run_pytest(
    folder: Path,
    *arguments: str | Path,
    plugins: Sequence[str] = OURS,
    ranks: int = 0,
    **variables: str,
) -> str:
    launcher = [*find_mpiexec(None), "-n", str(ranks)] if ranks else []
    done = subprocess.run(
        [*launcher, sys.executable, "-m", "pytest", "-pno:cacheprovider"]
        + [f"-p{plugin}" for plugin in plugins]
        + list(map(str, arguments)),
        cwd=folder,
        env={
            **pool_environment(),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTHONDONTWRITEBYTECODE": "",  # an installed package has its bytecode
            **variables,
        },
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stdout[-4000:]}{done.stderr[-4000:]}")
    return done.stdout


def run_bare(folder: Path, *arguments: str | Path) -> str:
    """mpirun -n 2 pytest, with no plugin at all."""
    return run_pytest(folder, *arguments, plugins=(), ranks=2)
