"""What the docs tell people to type works."""

import re
from pathlib import Path

import pytest

from .project import write_readme_example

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


@pytest.mark.parametrize(("file", "selection"), SELECTIONS)
def test_each_selection_of_the_suite_page_finds_tests(project, file, selection):
    result = project.run(
        ROOT / "tests" / file, "-k", selection, "--collect-only", "-q", "-p", "no:cacheprovider"
    )
    assert result.ret == pytest.ExitCode.OK
