"""The files that a run is asked to write."""

import os
from pathlib import Path

import pytest


def check_writable(option: str, file: Path) -> None:
    """Now, and not after an hour of tests."""
    nearest = next(path for path in (file, *file.parents) if path.exists())
    if nearest.is_dir() == (nearest == file) or not os.access(nearest, os.W_OK):
        raise pytest.UsageError(f"{option}: {file} is not a file that can be written")
