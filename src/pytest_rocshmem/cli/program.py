"""The one test of `pytest-rocshmem run`."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

from ..errors import CompileError, DeviceError, HostCodeError, MisuseError, UnknownKernelError
from ..runner.notes import notes_of

if TYPE_CHECKING:
    from ..kernels.loader import Kernels
    from ..shmem.pe import PE

VARIABLE = "PYTEST_ROCSHMEM_PROGRAM"
_STATUS = "exit status"


def test_program(pe: PE, kernels: Kernels, record_property: Callable[[str, int], None]) -> None:
    wanted = json.loads(os.environ[VARIABLE])
    try:
        module = kernels.load(wanted["sources"], flags=wanted["flags"])
        if not (status := module.main(*wanted["arguments"])):
            pe.synchronize()  # some findings are made only once every PE has finished
            return
        failure = f"the program ended with status {status}"
    except UnknownKernelError:
        status, failure = 1, "none of the sources defines main"
    except (CompileError, DeviceError, HostCodeError, MisuseError) as error:
        status, failure = getattr(error, "status", 1), str(error)
    record_property(_STATUS, status)
    pytest.fail(failure, pytrace=False)


def statuses_in(report: pytest.TestReport) -> list[int]:
    """As a shell would see them, except that a failure is never 0."""
    returned = (int(str(value)) for name, value in report.user_properties if name == _STATUS)
    died = (one if one >= 0 else 128 - one for one in notes_of(report).get("exit_statuses", ()))
    return [status % 256 or 1 for status in (*returned, *died)]
