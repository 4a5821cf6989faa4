"""Test rocSHMEM kernels from pytest."""

from .errors import CompileError, DeviceError, MisuseError, SetupError, UnknownKernelError

__all__ = ["CompileError", "DeviceError", "MisuseError", "SetupError", "UnknownKernelError"]
