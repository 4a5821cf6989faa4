"""Takes the command lines that the rocm backend gives clang, and builds for the cpu runtime."""

import json
import os
import sys
from pathlib import Path

from trees import offload_bundle

from pytest_rocshmem.backends.cpu.runtime_build import HEADER_FLAGS, Compiler
from pytest_rocshmem.backends.cpu.toolchain import CpuToolchain
from pytest_rocshmem.compiler import ir
from pytest_rocshmem.compiler.cache import Cache
from pytest_rocshmem.compiler.declarations import KernelDeclaration, find_kernels
from pytest_rocshmem.compiler.frontend import PORTABLE_MACRO, Options
from pytest_rocshmem.compiler.tools import run_compiler, run_tool, write_source
from pytest_rocshmem.errors import CompileError

# What librocshmem.a would bring. Only the host library's copy is set, as in rocSHMEM.
PROXY = "_ZN8rocshmem20device_backend_proxyE"
ROCMS_OWN = ("--rocm-path", "--offload-", "-isystem", "-O3", "-fPIC")


def compile_one_side(frontend, options, arguments, notes):
    *flags, _, _, unit = (word for word in arguments if not word.startswith(ROCMS_OWN))
    if "-v" in flags:
        command = [*frontend.command(*flags), unit]
        sys.stderr.buffer.write(run_tool(command, Path.cwd()).stderr)
        return
    text = frontend.run(Path(unit), options, *flags)
    # The link gets IR without types, so the kernels' parameters go there another way.
    for kernel in find_kernels(ir.Module(text)) if "-emit-llvm" in flags else ():
        (notes / kernel.symbol).write_text(json.dumps(kernel))
    sys.stdout.buffer.write(os.fsencode(text))


def link_kernels(toolchain, work, notes):
    module = ir.Module(os.fsdecode((work / "kernels.ll").read_bytes()))
    module.variables.setdefault(PROXY, "protected addrspace(1) global i64 0")
    kernels = [
        KernelDeclaration(*json.loads((notes / function.name).read_text()))
        for function in module.definitions
        if " amdgpu_kernel " in function.opening
    ]
    toolchain.link(module, kernels, Options(), work)


def link_shim(toolchain, work):
    proxy = write_source(work / "proxy.cpp", f'extern "C" {{ long {PROXY} = 42; }}')
    sources = "-x", "c++", "shim.hip", proxy, "-x", "none", toolchain.runtime
    building = "-shared", "-fPIC", *sources, "-o", "module.so"
    run_compiler(*Compiler.find().command, *HEADER_FLAGS, *building, cwd=work)


def main(cache, *arguments):
    if arguments == ("--version",):
        print("stand-in clang")
    sides = "--offload-device-only", "--cuda-host-only"
    if not {*sides, "--hip-link", "-w"}.intersection(arguments):
        return
    toolchain = CpuToolchain(Cache(Path(cache)), wave_size=64, checked=False)
    work, notes = Path.cwd(), Path(os.environ["ROCM_PATH"], "kernels")
    notes.mkdir(exist_ok=True)
    if "--offload-device-only" in arguments:
        compile_one_side(toolchain.frontend, Options(), arguments, notes)
        return
    if "--cuda-host-only" in arguments:
        as_on_rocm = Options(flags=[f"-U{PORTABLE_MACRO}"])
        compile_one_side(toolchain.host_frontend, as_on_rocm, arguments, notes)
        return
    if "-w" in arguments:  # the host half's IR is compiled or linked
        hip = [toolchain.runtime] * ("-shared" in arguments)
        done = run_tool([*toolchain.frontend.driver, *arguments, *hip], work)
        sys.stdout.buffer.write(done.stdout)
        sys.stderr.buffer.write(done.stderr)
        sys.exit(done.returncode)
    link_kernels(toolchain, work, notes) if "kernels.bc" in arguments else link_shim(
        toolchain, work
    )
    # Code for other GPUs may come first.
    code, decoy = (work / "module.so").read_bytes(), b"\x7fELF, for another GPU"
    targets = {"gfx90a": decoy, "gfx942:xnack+": decoy, "gfx942:xnack-": code}
    entries = {f"hip-amdgcn-amd-amdhsa--{target}": code for target, code in targets.items()}
    (work / "bundle").write_bytes(offload_bundle(entries))
    adding = "--add-section", ".hip_fatbin=bundle"
    run_compiler("objcopy", *adding, "module.so", arguments[-1], cwd=work)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except CompileError as error:
        sys.exit(str(error))
