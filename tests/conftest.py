from pathlib import Path

from .departures import uses
from .host_api import host

__all__ = ["host", "uses"]


SUITE = Path(__file__).parent
FAMILIES = ("primitives", "collectives", "ipc", "perf")  # each is a folder, and its tests' marker


def pytest_ignore_collect(collection_path, config):
    """`-m ipc` would collect ten times the tests that it runs."""
    wanted = config.getoption("markexpr")
    is_needless = wanted in FAMILIES and not collection_path.is_relative_to(SUITE / wanted)
    return (is_needless and SUITE in collection_path.parents) or None


def pytest_collection_modifyitems(config, items):
    """pytest-benchmark skips the tests that its options leave out, and ours are thousands."""
    only = config.getoption("benchmark_only", False)
    if not (only or config.getoption("benchmark_skip", False)):
        return
    kept, left_out = [], []
    for item in items:
        is_wanted = ("benchmark" in getattr(item, "fixturenames", ())) == only
        (kept if is_wanted or not item.path.is_relative_to(SUITE) else left_out).append(item)
    items[:] = kept
    config.hook.pytest_deselected(items=left_out)
