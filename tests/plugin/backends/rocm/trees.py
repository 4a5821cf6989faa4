"""Folders that are laid out like installations of ROCm and rocSHMEM."""

import os
import struct
import subprocess
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from pytest_rocshmem.backends.rocm.installation import Installation

HERE = Path(__file__).parent
ARCHIVE = "!<arch>\n"  # an empty one
# What would lead the plugin to this machine's own installations.
SEARCH_VARIABLES = (
    "ROCM_PATH",
    "ROCSHMEM_HOME",
    "CMAKE_PREFIX_PATH",
    "HIP_CLANG_PATH",
    "MPI_HOME",
)


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def offload_bundle(entries):
    """What Clang puts into .hip_fatbin, from each target's code."""
    magic = b"__CLANG_OFFLOAD_BUNDLE__"
    table, start = struct.pack("<Q", len(entries)), 4096
    for name, code in entries.items():
        table += struct.pack("<3Q", start, len(code), len(name)) + name.encode()
        start += len(code)
    return (magic + table).ljust(4096, b"\0") + b"".join(entries.values())


def configure(home, version="3.5.0", targets="gfx942 gfx1100", options=("USE_IPC",)):
    macros = [*options, f'ROCSHMEM_VERSION   "{version}"', f'ROCSHMEM_OFFLOAD_TARGETS "{targets}"']
    text = "/* #undef USE_RO */\n" + "".join(f"#define {macro}\n" for macro in macros)
    write(home / "include/rocshmem/rocshmem_config.h", text)


def install(rocm, sources, *flags):
    """Completes a ROCm that has a compiler and headers. Its librocshmem.a is built from sources."""
    clang = rocm / "lib/llvm/bin/clang++"
    write(rocm / "share/hip/version", "HIP_VERSION_MAJOR=6\nHIP_VERSION_MINOR=2\n")
    for library in ("amdhip64", "hsa-runtime64"):
        run(clang, "-shared", "-xc", os.devnull, "-o", rocm / f"lib/lib{library}.so")
    configure(rocm)
    for source in sources:
        run(
            *(clang, f"--rocm-path={rocm}", "-isystem", rocm / "include", "-std=c++17"),
            *("-fgpu-rdc", "-O3", *flags, "-c", source, "-o", rocm / f"{source.stem}.o"),
        )
        run("ar", "rc", rocm / "lib/librocshmem.a", rocm / f"{source.stem}.o")
    with pytest.MonkeyPatch.context() as patch:
        for name in SEARCH_VARIABLES:
            patch.delenv(name, raising=False)
        patch.setenv("ROCM_PATH", str(rocm))
        return Installation.find()


def exported(binary):
    """The ELF header, and whether each dynamic symbol is defined."""
    with binary.open("rb") as file:
        elf = ELFFile(file)
        symbols = elf.get_section_by_name(".dynsym").iter_symbols()
        return elf.header, {s.name: s["st_shndx"] != "SHN_UNDEF" for s in symbols if s.name}
