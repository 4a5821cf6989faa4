"""The one test of `pytest-rocshmem run`."""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from typing import TYPE_CHECKING

import pytest

from ..errors import HostCodeError, UnknownKernelError

if TYPE_CHECKING:
    from ..kernels.loader import Kernels

VARIABLE = "PYTEST_ROCSHMEM_PROGRAM"
_STATUS = "exit status"


def test_program(kernels: Kernels, record_property: Callable[[str, int], None]) -> None:
    __tracebackhide__ = True
    wanted = json.loads(os.environ[VARIABLE])
    module = kernels.load(wanted["sources"], flags=wanted["flags"])
    try:
        status = module.main(*wanted["arguments"])
    except UnknownKernelError:
        raise UnknownKernelError("none of the sources defines main") from None
    except HostCodeError as error:
        record_property(_STATUS, getattr(error, "status", 1))
        raise
    if status:
        record_property(_STATUS, status)
        raise HostCodeError(f"the program ended with status {status}")


def statuses_in(report: pytest.TestReport) -> list[int]:
    """As a shell would see them, except that a failure is never 0."""
    return [int(str(value)) % 256 or 1 for name, value in report.user_properties if name == _STATUS]
