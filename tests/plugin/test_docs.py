"""What the docs tell people to type works."""

import re
from pathlib import Path

import pytest

from ..conftest import FAMILIES
from .project import Project, write_readme_example

ROOT = Path(__file__).parents[2]


def test_the_readme_example_passes_outside_the_checkout(project):
    write_readme_example(project.folder)
    cases = project.run().cases
    assert {name: case.outcomes for name, case in cases.items()} == {
        "test_ring[pes2]": [],
        "test_ring[pes4]": [],
    }


SELECTIONS = re.findall(
    r"^\| .* \| `(\w+/\w+\.py)` \|(?: `(.*?)`)?", (ROOT / "docs/suite.md").read_text(), re.M
)


@pytest.fixture(scope="module")
def statuses(tmp_path_factory):
    """pytest's exit status for each selection. One process tries all, and imports only once."""
    project = Project(tmp_path_factory.mktemp("selections") / "project")
    runs = [[str(ROOT / "tests" / file), "-k", selection] for file, selection in SELECTIONS]
    project.write(
        "collect.py",
        f"""
        options = ["--collect-only", "-qq", "-p", "no:cacheprovider"]
        with open("statuses", "w") as file:
            print(*(int(pytest.main([*run, *options])) for run in {runs!r}), file=file)
        """,
    )
    project.run(program=["collect.py"])
    project.assert_nothing_left()
    return dict(zip(SELECTIONS, (project.folder / "statuses").read_text().split(), strict=True))


@pytest.mark.parametrize(("file", "selection"), SELECTIONS)
def test_each_selection_of_the_suite_page_finds_tests(statuses, file, selection):
    assert int(statuses[file, selection]) == pytest.ExitCode.OK


def test_a_familys_marker_is_only_in_its_folder():
    """`-m FAMILY` collects no other folder."""
    marked = {
        (file.relative_to(ROOT / "tests").parts[0], family)
        for file in ROOT.glob("tests/**/*.py")
        for family in re.findall(rf"mark\.({'|'.join(FAMILIES)})\b", file.read_text())
    }
    assert marked == {(family, family) for family in FAMILIES}
