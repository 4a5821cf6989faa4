"""Measures the plugin beside its peers: python -m benchmarks [PART ...]"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from pytest_rocshmem import backends
from pytest_rocshmem.measure.table import Table

from . import checking, kernels, rebuilding, running, verdicts

HEADINGS = ["Measure", "Ours", "Peer", "The peer is", "Ours/peer", "Target", "Met"]
PARTS = {
    "per-test": running.cost_of_a_test,
    "verdict": verdicts.readme_test,
    "ipc": verdicts.ipc_tests,
    "fresh": verdicts.fresh_checkout,
    "inert": running.no_pe_test,
    "memory": running.idle_memory,
    "suite": running.whole_suite,
    "checker": checking.beside_peers,
    "scale": checking.at_scale,
    "rebuild": rebuilding.rebuild,
    "kernels": kernels.in_pe,
    "pocl": kernels.beside_pocl,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    chosen = parser.parse_args().parts or list(PARTS)
    if unknown := [part for part in chosen if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(PARTS)}")
    backend, _ = backends.choose()
    print(f"backend {backend}, on {backends.load(backend).describe().device}")
    for part in chosen:
        print(f"\nmeasuring {part} ...", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            rows = [row.cells() for row in PARTS[part](Path(folder), backend)]
        print(*Table("", [HEADINGS, *rows]).lines(), sep="\n", flush=True)


main()
