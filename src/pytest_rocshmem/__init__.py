"""Test rocSHMEM kernels from pytest.

A PE imports this package before it starts pytest, which would warn of that: PYTEST_DONT_REWRITE.
"""

from .errors import (
    CompileError,
    DeviceError,
    HostCodeError,
    KnownFaultWarning,
    MisuseError,
    SetupError,
    UnknownKernelError,
)

__all__ = [
    "CompileError",
    "DeviceError",
    "HostCodeError",
    "KnownFaultWarning",
    "MisuseError",
    "SetupError",
    "UnknownKernelError",
]
