import shutil
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("name", "tests"), [("halo_exchange", 4), ("ring_allreduce", 8), ("token_dispatch", 4)]
)
def test_a_copy_of_the_example_passes(project, name, tests):
    shutil.copytree(EXAMPLES / name, project.folder, dirs_exist_ok=True)
    project.run().assert_outcomes(passed=tests)
