"""The kernel cache, and what the user sees of the compiler."""

import os
import shutil
import signal
import stat
from pathlib import Path

import pytest

from pytest_rocshmem import CompileError
from pytest_rocshmem.backends.cpu.runtime_build import Compiler, build_runtime, compile_runtime
from pytest_rocshmem.compiler.cache import Cache, Product
from pytest_rocshmem.options import cache_folder

from ..project import wait_for
from .values import GET, VALUE, value_of


@pytest.mark.pes(1)
def test_a_change_of_source_header_define_or_flag_is_seen(kernels, device, tmp_path):
    source, library = tmp_path / "k.hip", tmp_path / "library"
    library.mkdir()
    source.write_text(VALUE)

    def value(**options):
        return value_of(kernels.load(source, include_dirs=[library], **options), device)

    (library / "value.h").write_text("#ifndef VALUE\n#define VALUE 1\n#endif\n")
    assert (value(), value(defines={"VALUE": "max(1, 2)"}), value(flags=["-DVALUE=3"])) == (1, 2, 3)
    (library / "value.h").write_text("#define VALUE 4\n")
    assert value() == 4
    (tmp_path / "value.h").write_text("#define VALUE 5\n")  # found first, from now on
    assert value() == 5
    source.write_text(VALUE.replace("= VALUE", "= VALUE + 1"))
    assert value() == 6


@pytest.mark.pes(1)
def test_files_as_windows_saves_them(kernels, device, tmp_path):
    folder = tmp_path / "mes données, $HOME"
    folder.mkdir()
    for name, text in (("value.h", "// é\n#define VALUE \\\n 8\n"), ("noyau 1.hip", VALUE)):
        (folder / name).write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert value_of(kernels.load(folder / "noyau 1.hip"), device) == 8
    (folder / "value.h").write_bytes("// é\n#define VALUE 9\n".encode("cp1252"))
    assert value_of(kernels.load(folder / "noyau 1.hip"), device) == 9


@pytest.mark.pes(1)
@pytest.mark.parametrize(
    ("body", "construct"),
    [
        ('asm volatile("s_sendmsg sendmsg(MSG_INTERRUPT)");', "s_sendmsg"),
        ("*out = __builtin_amdgcn_s_getpc();", "__builtin_amdgcn_s_getpc"),
        ("extern __device__ void elsewhere(); elsewhere();", "elsewhere"),
    ],
    ids=["assembly", "builtin", "undefined"],
)
def test_what_cannot_be_built_is_named(pe, kernels, device, body, construct):
    if pe.backend == "rocm" and construct != "elsewhere":
        pytest.skip("an AMD GPU runs this")
    text = f"""
        __device__ void helper(long* out) {{ {body} }}
        __global__ void k(long* out) {{ helper(out); }}
    """
    with pytest.raises(CompileError, match=construct):
        kernels.compile(text)
    if pe.backend != "rocm":
        module = kernels.compile(f"{text}#define VALUE 3\n{GET}")
        assert value_of(module, device) == 3
        with pytest.raises(CompileError, match=rf"source\.hip:2: error: .*{construct}"):
            _ = module.k


def test_a_compile_error_fails_its_test_once(launched):
    launched.write("bad.hip", "__global__ void k() {\n  k<<<1,\n1>>>();\n}\nint x = mistake;")
    launched.tests("def test_bad(kernels): kernels.load('bad.hip')\ndef test_next(pe): pass")
    cases = launched.run("--rocshmem-backend=cpu").cases
    assert cases["test_bad"].text.count("bad.hip:8:9: error") == 1
    assert cases["test_next"].outcomes == []


@pytest.fixture
def watched_compiler(project, pytestconfig):
    """Logs each kernel build, and holds it for as long as the file `hold` exists."""
    runtime = build_runtime(Compiler.find(), Cache(cache_folder(pytestconfig)))
    script = project.write(
        "cxx",
        f"""#!/bin/sh
        case "$*" in *"-o runtime.so"*)
            exec cp '{runtime}' runtime.so;;
        *" -c "*)
            exit;;
        *unit.o*)
            echo build >> {project.folder}/builds
            while [ -e {project.folder}/hold ]; do sleep 0.05; done
        esac
        exec {Compiler.find().command[0]} "$@"
        """,
    )
    script.chmod(0o755)
    project.environment |= {
        "CXX": str(script),
        "PYTEST_ADDOPTS": "--rocshmem-backend=cpu --rocshmem-cache-dir=cache",
    }
    project.write("k.hip", "__global__ void get(int* out) { *out = 1; }")
    project.tests("""
        @pytest.mark.rocshmem(timeout=10)
        def test_it(kernels, device):
            out = device.zeros(1, "i4")
            kernels.load("k.hip").get(out)
            assert out == 1
    """)
    return project.folder / "builds", project.folder / "hold"


def test_killed_and_concurrent_builds(project, watched_compiler):
    builds, hold = watched_compiler
    hold.touch()
    killed = project.start()
    assert wait_for(builds.exists, seconds=200)
    os.kill(killed.pid, signal.SIGKILL)
    project.finish(killed)

    runs = [project.start("--junitxml=") for _ in range(2)]
    assert wait_for(lambda: len(builds.read_text().split()) == 2, seconds=200)
    wait_for(lambda: False, seconds=11)  # longer than the test's limit, which leaves compiling out
    hold.unlink()
    for run in runs:
        result = project.finish(run)
        result.assert_outcomes(passed=1)
        assert result.outlines.count("rocshmem: compiling...") == 1
    warm = project.run()
    warm.assert_outcomes(passed=1)
    assert "compiling..." not in warm.text
    assert len(builds.read_text().split()) == 2
    assert not list(project.folder.glob("cache/*/*/work-*"))


def test_a_damaged_entry_is_built_again_and_the_cache_is_private(tmp_path):
    def build(work):
        (work / "out.so").write_text("whole")
        return Product(work / "out.so")

    cache = Cache(tmp_path)
    cache.get("key", build).file.write_text("cut")
    file = cache.get("key", build).file
    (file.parent / "manifest.json").write_text("{")
    assert cache.get("key", build).file.read_text() == file.read_text() == "whole"
    assert stat.S_IMODE(cache.root.stat().st_mode) == 0o700


@pytest.mark.parametrize("name", ["g++", pytest.param("clang++", marks=pytest.mark.slow)])
def test_the_runtime_builds_free_of_warnings(name, tmp_path):
    programs = sorted(Path("/usr/bin").glob(f"{name}-[0-9]*"))
    if not (program := shutil.which(name) or (programs and str(programs[-1]))):
        pytest.skip(f"{name} is not installed")
    assert compile_runtime(Compiler((program,), name), tmp_path, ["-Werror"]).stat().st_size


@pytest.mark.pes(1)
def test_an_instance_that_a_launcher_names_is_built_only_when_it_is_asked_for(pe, kernels, device):
    module = kernels.compile("""
        extern __device__ int elsewhere();
        template <int n> __global__ void get(int* out) { *out = n ? n : elsewhere(); }
        void launch(int* out) { get<0><<<1, 1>>>(out), get<4><<<1, 1>>>(out); }
    """)
    out = device.zeros(1, "i4")
    module["get<4>"](out)
    assert out == 4
    with pytest.raises(CompileError, match="elsewhere"):
        module["get<0>"]
