"""NVIDIA's Multi-Process Service. Without it, PEs that share a GPU take turns on it."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

from ...errors import SetupError

_CONTROL = "nvidia-cuda-mps-control"
_CONNECTIONS = "CUDA_DEVICE_MAX_CONNECTIONS"

# Owns the daemon and stops it when its input closes, which happens even if pytest is killed. The
# folder is under /tmp because the path of a socket is limited to about a hundred bytes.
_KEEPER = f"""
trap '' INT TERM HUP PIPE
folder=$(mktemp -d /tmp/pytest-rocshmem-mps.XXXXXX) || exit
trap 'rm -rf "$folder"' EXIT
export CUDA_MPS_PIPE_DIRECTORY="$folder" CUDA_MPS_LOG_DIRECTORY="$folder"
{_CONTROL} -d </dev/null >"$folder/start.log" 2>&1 || {{ cat "$folder/start.log"; exit 1; }}
echo "$folder"
read -r _
echo 'quit -t 3' | {_CONTROL} >/dev/null 2>&1
"""


@contextmanager
def shared_gpu_environment(pes_per_gpu: int) -> Iterator[Mapping[str, str]]:
    if pes_per_gpu == 1:
        yield {}
        return
    if not shutil.which(_CONTROL):
        raise SetupError(
            f"{pes_per_gpu} PEs would share a GPU, which needs {_CONTROL} on PATH. "
            "Install the driver's compute utilities, or use one PE for each GPU."
        )
    # NVSHMEM wants the shares to add up to at most the whole.
    share = os.environ.get("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE", str(100 // pes_per_gpu))
    # Streams that share a connection wait for each other, and by default a client has only two.
    # The server's are limited too: beyond them, a client fails to start as out of memory.
    connections = os.environ.get(_CONNECTIONS, str(max(2, min(16, 64 // pes_per_gpu))))
    environment = {"CUDA_MPS_ACTIVE_THREAD_PERCENTAGE": share, _CONNECTIONS: connections}
    if _daemon_answers():
        yield environment
        return
    with subprocess.Popen(
        ["sh", "-c", _KEEPER],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        text=True,
    ) as keeper:
        assert keeper.stdout
        folder = keeper.stdout.readline().strip()
        if not folder.startswith("/tmp/"):
            raise SetupError(f"could not start an MPS daemon: {folder}{keeper.stdout.read()}")
        yield {**environment, "CUDA_MPS_PIPE_DIRECTORY": folder}


def _daemon_answers() -> bool:
    asked = subprocess.run([_CONTROL], input=b"get_server_list\n", capture_output=True, timeout=30)
    return asked.returncode == 0
