"""Chooses a backend. A backend's modules are imported only when it is used."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from .interface import Backend

VARIABLE = "PYTEST_ROCSHMEM_BACKEND"  # names the chosen one to the PEs
KFD_NODES = Path("/sys/class/kfd/kfd/topology/nodes")


def load(name: str) -> Backend:
    return cast("Backend", import_module(f"{__name__}.{name}").Backend())


def choose() -> tuple[str, str]:
    """The backend that `auto` takes, and why."""
    from ..errors import SetupError

    if amd_gpus():
        # Whether or not it works: a quiet pass on the CPU would be taken for the GPU's.
        return "rocm", "this machine has an AMD compute GPU"
    if not Path("/dev/nvidiactl").exists():
        return "cpu", "this machine has no AMD or NVIDIA GPU"
    try:
        load("nvshmem").describe()
    except SetupError as error:
        return "cpu", f"the NVIDIA GPU cannot be used: {error}"
    return "nvshmem", "this machine has an NVIDIA GPU and NVSHMEM"


def amd_gpus() -> list[str]:
    """The architectures of the GPUs that the kernel's compute driver knows, such as gfx942."""
    architectures = []
    for node in sorted(KFD_NODES.glob("*/properties")):
        try:
            properties = dict(line.split() for line in node.read_text().splitlines())
        except PermissionError:  # a container that was not given this GPU
            architectures.append("inaccessible GPU")
            continue
        if int(properties["simd_count"]):
            version = int(properties["gfx_target_version"])
            architectures.append(f"gfx{version // 10000}{version // 100 % 100:x}{version % 100:x}")
    return architectures
