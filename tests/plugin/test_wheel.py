"""The package as it is installed by someone who has no checkout."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

from pytest_rocshmem.runner.pool import find_mpiexec

ROOT = Path(__file__).parents[2]
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation")
# Otherwise root could write to a read-only folder.
OBEY_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
WHERE = """
def pytest_collection_finish(session):
    import pytest_rocshmem
    for file in (pytest_rocshmem.__file__, *(item.path for item in session.items)):
        assert str(file).startswith(os.environ["PYTHONPATH"])

def pytest_runtest_logfinish():
    from pytest_rocshmem.backends.cpu import runtime_build as build
    assert "@pytest_ar" not in vars(build), "a read-only site would rewrite it at every start"
    assert build.build_runtime(build.Compiler.find(), None).parent.name == "prebuilt"
"""


def run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def files(folder):
    return {
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Makes a read-only site-packages, for a way of installing."""
    pytest.importorskip("hatchling", reason="needs hatchling, from the [dev] extra")
    folder, pip = tmp_path_factory.mktemp("installed"), (sys.executable, "-m", "pip")
    repository = folder / "repository"
    for name in ("scripts", "src", "tests"):
        # Another pytest may be writing bytecode there.
        shutil.copytree(ROOT / name, repository / name, ignore=lambda *_: ["__pycache__"])
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, repository)
    author = ("-c", "user.name=Test", "-c", "user.email=test@example.invalid")
    for command in (["init"], ["add", "."], [*author, "commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *command, cwd=repository)
    run(*pip, "wheel", *OFFLINE, "--wheel-dir", folder, repository)
    origins = {"wheel": next(folder.glob("*.whl")), "git": f"git+{repository.as_uri()}"}

    @cache
    def install(name):
        run(*pip, "install", *OFFLINE, "--target", folder / name, origins[name])
        run("chmod", "-R", "a-w", folder / name)
        return folder / name

    yield install
    run("chmod", "-R", "u+w", folder)


@pytest.mark.parametrize("origin", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_it_carries_the_native_sources_the_runtime_and_the_suite(site, origin):
    suite = {Path("suite", file) for file in files(ROOT / "tests") if file.parts[0] != "plugin"}
    installed = files(site(origin) / "pytest_rocshmem")
    [runtime] = [file for file in installed if "prebuilt" in file.parts]
    sources = {file for file in files(ROOT / "src/pytest_rocshmem") if "prebuilt" not in file.parts}
    assert installed == sources | suite | {runtime}


@pytest.mark.parametrize(
    ("origin", "ranks"), [("wheel", 2), pytest.param("git", None, marks=pytest.mark.slow)]
)
def test_ipc_suite_passes(project, site, origin, ranks):
    project.write("where.py", WHERE)
    project.environment["PYTHONPATH"] = str(site(origin))
    project.ranks = ranks
    project.prefix = OBEY_PERMISSIONS + ([*find_mpiexec(None), "-n", str(ranks)] if ranks else [])
    before = set(site(origin).rglob("*"))
    result = project.run("-p", "where", "--pyargs", "pytest_rocshmem.suite", "-m", "ipc")
    assert result.ret == 0
    assert result.parseoutcomes()["passed"] > 600
    assert set(site(origin).rglob("*")) == before


def test_command_is_installed(site):
    environment = {**os.environ, "PYTHONPATH": str(site("wheel"))}
    assert "doctor" in run(site("wheel") / "bin/pytest-rocshmem", "--help", env=environment)
