"""Runs `pytest-rocshmem doctor` in a project."""

import re
import subprocess
import sys

PROGRAM = "import sys; from pytest_rocshmem.cli.main import main; sys.exit(main())"


def doctor(project, *arguments):
    """Its status, its output, and that output's table."""
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, "doctor", *arguments],
        cwd=project.folder,
        env=project.full_environment(),
        capture_output=True,
        text=True,
        timeout=300,
    )
    print(text := done.stdout + done.stderr)
    return done.returncode, text, dict(re.findall(r"(?m)^(\S.{0,11}?)  +(.*)", text))
