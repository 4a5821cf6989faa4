"""Which tests pytest-benchmark's options leave."""

from pathlib import Path

import pytest

SUITE = Path(__file__).parents[2]
BENCHMARK, OTHER = "perf/test_put_on_stream.py", "primitives/test_init.py"


@pytest.mark.parametrize(("option", "kept"), [("only", BENCHMARK), ("skip", OTHER)])
def test_only_the_suites_tests_are_deselected(project, option, kept):
    own = project.tests("def test_plain(): pass\ndef test_timed(benchmark): pass")
    arguments = SUITE / BENCHMARK, SUITE / OTHER, own, f"--rootdir={SUITE}", "-pno:cacheprovider"
    result = project.run(f"--benchmark-{option}", "--collect-only", "-q", *arguments)
    tests = [line.split("::") for line in result.outlines if "::" in line]
    assert {file for file, _ in tests[:-2]} == {kept}
    assert [name for _, name in tests[-2:]] == ["test_plain", "test_timed"]
    assert "deselected" in result.text
