"""The suite can fail: each fault planted in the library is caught by the test named for it."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from pytest_rocshmem.backends.cpu.runtime_build import HEADER_FLAGS, Compiler, build_runtime
from pytest_rocshmem.compiler.cache import Cache
from pytest_rocshmem.options import cache_folder

from ....project import Project

HERE = Path(__file__).parent
TESTS = HERE.parents[3]
RMA, SIGNALS = "primitives/test_rma.py::", "primitives/test_signals.py::"
ATOMIC, WAITS = "primitives/test_atomics.py::test_atomic", "primitives/test_waits.py::"
ORDERING, TRAFFIC = "primitives/test_ordering.py::", "primitives/test_traffic.py::"
EXCHANGES, REDUCTIONS = "collectives/test_exchanges.py::", "collectives/test_reductions.py::"
HOLDS_BACK = "collectives/test_barriers.py::test_no_pe_leaves_before_all_have_come"
PAYLOAD = SIGNALS + "test_the_payload_is_whole_when_the_signal_comes"
RETURNS = WAITS + "test_wait_until_returns_only_once_the_comparison_holds"

CATCHERS = {
    "put drops its last byte": "ipc/test_copy.py::test_copy[rocshmem-write-wg-1024-32]",
    "put overruns by a byte": RMA + "test_transfer[put-wg-1-64-1024]",
    "put rounds its address down": RMA + "test_exactly_the_32_misaligned_bytes_change[put-wg-1-1]",
    "put drops the tail after its words": RMA + "test_odd_size[put-wg-4099]",
    "put keeps 31 bits of the size": TRAFFIC + "test_one_put_of_more_than_2_gib",
    "put goes to the caller": RMA + "test_transfer[put-thread-1-1-1]",
    "put takes a world rank for a team rank": RMA
    + "test_a_team_context_numbers_pes_as_its_team_does[put-wg]",
    "nbi put is lost": TRAFFIC + "test_message_rate[plain-8-1-64-64]",
    "wave put moves half": RMA + "test_partial_wave[put-wave-33]",
    "one link is dead": TRAFFIC + "test_every_link[put-pes3]",
    "get drops its first byte": RMA + "test_transfer[get-wave-2-64-256]",
    "get reads the caller's copy": TRAFFIC + "test_random_access[get-1-200-pes2]",
    "blocking get returns early": TRAFFIC + "test_get_swarm[4-100-33-pes2]",
    "p writes 32 bits of 64": RMA + "test_single_values_typed[p-double-plain]",
    "g reads the caller's copy": RMA + "test_single_values[g-1-1-1]",
    "signal comes before the data": PAYLOAD + "[blocking-set-wg-2-32-1024]",
    "empty put drops its signal": SIGNALS + "test_an_empty_put_still_signals[set-thread]",
    "signal add sets": PAYLOAD + "[nbi-add-thread-1-1-8]",
    "signal keeps 32 bits": SIGNALS + "test_a_signal_has_64_bits[add-wave]",
    "signal fetch reaches only the first thread": SIGNALS + "test_signal_fetch[wg-2-64]",
    "signal_wait_until returns its operand": SIGNALS
    + "test_a_signal_wait_returns_the_value_that_ended_it[add-plain]",
    "add is not atomic": ATOMIC + "[add-int-1-1024]",
    "or is xor": ATOMIC + "[or-uint64-32-128]",
    "compare_swap does not compare": ATOMIC + "[compare_swap-long-8-1]",
    "atomic operand keeps 32 bits": ATOMIC + "[swap-double-1-1]",
    "atomic set is lost": ATOMIC + "[set-float-8-1]",
    "fetch_add returns the new value": ATOMIC + "[fetch_add-size-1-1024]",
    "wait_until does not wait": RETURNS + "[int-eq]",
    "wait_until_all skips the last element": WAITS
    + "TestWithNoStatus::test_all_waits_for_every_element[int-scalar]",
    "waits ignore the status array": WAITS
    + "TestWithStatus::test_a_left_out_element_does_not_count[any-2-int-scalar]",
    "greater is greater or equal": WAITS + "test_test_compares_without_waiting[long]",
    "unsigned values compare as signed": WAITS + "test_test_compares_without_waiting[uint]",
    "fence does nothing": ORDERING
    + "test_data_comes_before_the_flag_that_follows_it[fence-plain-1000]",
    "quiet covers only the default context": ORDERING
    + "test_quiet_completes_nbi_puts_and_gets[quiet-created]",
    "sync does not wait": HOLDS_BACK + "[sync_all-wave-100-pes3]",
    "barrier does not wait": HOLDS_BACK + "[barrier_all-thread-1-pes3]",
    "barrier does not complete puts": HOLDS_BACK + "[barrier-wg-100-pes2]",
    "world rank for team rank": "collectives/test_teams.py::test_strided_team[1-2-2]",
    "broadcast is always from PE 0": EXCHANGES
    + "test_back_to_back_from_every_root[broadcast-pes2]",
    "alltoall is fcollect": EXCHANGES + "test_exchange[alltoall-int-64]",
    "broadcast leaves the root's dest": EXCHANGES + "test_any_size_of_workgroup[broadcast-1]",
    "reduce writes past dest": REDUCTIONS
    + "test_back_to_back_with_nothing_written_past_256_elements[reduce-pes3]",
    "reduce stops at 512 bytes": REDUCTIONS + "test_ranks_plus_one_add_up_to_ten[516]",
    "min is max": REDUCTIONS + "test_every_reduction[reduce-wg-min-float]",
    "reduce_scatter gives all the first block": REDUCTIONS + "test_odd_size[scatter-3]",
    "wave put escapes its context's fence": "primitives/test_pipelines.py::"
    + "test_a_wave_fences_its_put[p-4099]",
    "atomic to the caller's PE is lost": "primitives/test_floods.py::"
    + "test_flood_of_atomics[add-plain-5-100-pes2]",
    "tile put takes one stride for both": "primitives/test_tiles.py::test_tile[put-wg-columns]",
    "tile broadcast is always from PE 0": "collectives/test_tile_collectives.py::"
    + "test_tile_collective[broadcast-wave-rows]",
    "alltoallv takes dest's offsets for source's": "collectives/test_alltoallv.py::"
    + "test_any_size_of_workgroup[100-128]",
    "host's team barrier does not wait": "collectives/test_typed_host_collectives.py::"
    + "test_a_team_waits_for_its_last_member[barrier-blocking-pes2]",
    "context limit is not reported": "collectives/test_teams.py::"
    + "test_one_context_too_many_is_an_error_and_no_crash",
    "stream put works only while warming up": "primitives/test_put_on_stream.py::"
    + "test_put_on_stream[1024]",
    "one timed copy in a thousand is lost": "perf/test_memcpy_async.py::"
    + "test_memcpy_async[128MiB-256]",
}
# The reference copy, which runs first, must not cover for the library.
BENCHMARK_CATCHERS = {
    "nbi put is lost": "perf/test_rma.py::test_transfer[put_nbi-wg-64]",
    "get drops its first byte": "perf/test_rma.py::test_transfer[get-wave-4096]",
    "signal add sets": "perf/test_signals.py::test_put_signal[put_signal-thread-4]",
    "fetch_add returns the new value": "perf/test_atomics.py::test_atomic[fetch_add-uint]",
    "alltoall is fcollect": "perf/test_collectives.py::test_collective[alltoall-wg-256]",
}
PAIRS = [*CATCHERS.items(), *BENCHMARK_CATCHERS.items()]
NAMES = [*CATCHERS, *(f"{fault}, in a benchmark" for fault in BENCHMARK_CATCHERS)]


@pytest.fixture(scope="module")
def run_with(request, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("planted") / "project")
    shutil.copy(HERE / "planter.py", project.folder)
    flags = [*HEADER_FLAGS, "-shared", "-fPIC"]
    library = project.folder / "faults.so"
    cache = cache_folder(request.config)
    runtime = build_runtime(Compiler.find(), Cache(cache))
    subprocess.run(
        [*Compiler.find().command, *flags, HERE / "faults.cpp", runtime, "-o", library],
        check=True,
    )
    project.environment |= {"PLANTED_FAULTS": str(library)}

    def run(faults):
        """Takes the fault for each test."""
        plan = {f"tests/{test}": fault for test, fault in faults.items()}
        project.environment["PLANTED_PLAN"] = json.dumps(plan)
        return project.run(
            *("-p", "planter", "-p", "no:cacheprovider", "--tb=short"),
            *("--rocshmem-backend=cpu", f"--rocshmem-cache-dir={cache}"),
            *(TESTS, f"--ignore={TESTS / 'plugin'}"),
        )

    return run


@pytest.fixture(scope="module")
def cases(request, run_with):
    faults = {catcher: fault for fault, catcher in PAIRS}
    assert len(faults) == len(PAIRS), "a test can be the catcher of only one fault"
    selected = {
        item.callspec.params["catcher"]
        for item in request.session.items
        if getattr(item, "function", None) is test_the_suite_fails
    }
    faults = {catcher: faults[catcher] for catcher in selected}
    cases = {}
    # A barrier that ends too soon shows only if a PE is late, which a busy machine can undo.
    for _ in range(5):
        cases |= run_with(faults).cases if faults else {}
        faults = {t: f for t, f in faults.items() if not cases[t.rpartition("::")[2]].outcomes}
    return cases


def test_every_planted_fault_has_a_catcher():
    assert set(re.findall(r'PLANTED\("(.*?)"\)', (HERE / "faults.cpp").read_text())) == set(
        CATCHERS
    )


@pytest.mark.slow
def test_the_catchers_pass_while_no_fault_is_on(run_with):
    run_with(dict.fromkeys(CATCHERS.values(), "none")).assert_outcomes(passed=len(CATCHERS))


@pytest.mark.parametrize(
    "catcher",
    # Each costs a new pool, so a run without the slow tests takes every third.
    [
        pytest.param(catcher, marks=[pytest.mark.slow] if index % 3 else [])
        for index, (_, catcher) in enumerate(PAIRS)
    ],
    ids=NAMES,
)
def test_the_suite_fails(cases, catcher):
    case = cases[catcher.rpartition("::")[2]]
    assert case.outcomes == ["failure"]
    assert re.search(r"AssertionError|assert[ (]|MisuseError", case.message)
