from pathlib import Path

from .departures import uses
from .host_api import host

__all__ = ["host", "uses"]


def pytest_collection_modifyitems(config, items):
    """pytest-benchmark skips the tests that its options leave out, and ours are thousands."""
    only = config.getoption("benchmark_only", False)
    if not (only or config.getoption("benchmark_skip", False)):
        return
    suite, kept, left_out = Path(__file__).parent, [], []
    for item in items:
        is_wanted = ("benchmark" in getattr(item, "fixturenames", ())) == only
        (kept if is_wanted or not item.path.is_relative_to(suite) else left_out).append(item)
    items[:] = kept
    config.hook.pytest_deselected(items=left_out)
