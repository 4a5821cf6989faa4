import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from .doctor import PROGRAM

RING = Path(__file__).parents[1] / "kernels/host/program.cpp"


@pytest.fixture
def run(project):
    def run(*words):
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, "run", "--backend=cpu", *map(str, words)],
            cwd=project.folder,
            env=project.full_environment(),
            capture_output=True,
            text=True,
            timeout=600,
        )
        done.stderr = done.stderr.removeprefix("rocshmem: compiling...\n")
        return done

    return run


def test_a_right_program_passes_whatever_lies_around_it(project, run):
    (project.folder / "conftest.py").write_text("raise SystemExit")
    (folder := project.folder / "mes en-têtes").mkdir()
    (folder / "more.h").write_bytes(b"\xef\xbb\xbfstatic_assert(WIDTH == 3);\r\n")
    (project.folder / "more.hip").write_text('#include "more.h"')
    shutil.copy(RING, project.folder)
    done = run("-n", 3, RING.name, "-I", folder.name, "more.hip", "-DWIDTH=3", "--", "-v", 8)
    assert done.returncode == 0, done.stderr
    assert sorted(re.findall(r"PE (\d) received 19", done.stdout)) == ["0", "1", "2"]
    assert "backend cpu" in done.stderr


def test_a_finding_names_lines_of_the_host_too(run):
    done = run(RING, "--", "-c")
    assert done.returncode == 1
    assert done.stderr.startswith("undelivered put")
    assert re.search(r"array of 4 bytes from .*program.cpp:\d+", done.stderr)
    assert re.search(r"source of a copy, .*program.cpp:\d+\n.*hipMemcpy\(&received", done.stderr)


def test_a_race_is_found_among_some_of_the_ranks(run):
    done = run("-n", 4, RING.with_name("halves.cpp"), "--", "racy alone")
    assert done.returncode
    assert re.search(r"undelivered put(.*\n)+.*rocshmem_int_p\(inbox", done.stderr)


def test_one_pe_that_exits_ends_the_run_with_its_status(run):
    done = run(RING, "--", "-x", 5)
    assert done.returncode == 5
    assert re.search(r"rocshmem_malloc at .*program.cpp:\d+: every PE must", done.stderr)


def test_a_thread_that_exits_after_an_error_shows_both(run):
    done = run(
        "-n", 1, RING.with_name("plain.c"), RING.with_name("openmp.cpp"), "-fopenmp", "--", 1
    )
    assert done.returncode == 5
    assert re.search(r"is not offered.*\na thread of the host code called exit\(5\)", done.stderr)


def test_a_program_that_sleeps_too_long_fails_and_has_the_output_to_itself(project, run):
    """The signal that asks a PE for its stack also ends its sleep."""
    project.write("sleep.cpp", "#include <unistd.h>\nint main() { sleep(1000); }")
    done = run("-n", 4, "--timeout", 1, "sleep.cpp")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Timeout")
    assert "\n  in the program" in done.stderr


def test_the_readmes_program_gives_the_finding_that_it_shows(project, run):
    readme = (Path(__file__).parents[3] / "README.md").read_text()
    program, command, shown = re.search(r"(?s)cpp\n(.*?)```.*?\$ (.*?)\n(.*?)```", readme).groups()
    (project.folder / "race.hip").write_text(program)
    said = run(*command.split()[2:]).stderr.replace(f"{project.folder}/", "")
    assert re.sub(r"PE \d", "PE", said).startswith(re.sub(r"PE \d", "PE", shown))


def test_a_missing_file_is_named(run):
    done = run("absent.cpp")
    assert (done.returncode, "there is no file" in done.stderr) == (2, True)
