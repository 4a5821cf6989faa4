"""The lowering passes, from IR to IR."""

import re

import pytest

from pytest_rocshmem.compiler import ir, llvm
from pytest_rocshmem.compiler.passes import (
    arithmetic,
    convergence,
    flattening,
    inlining,
    selection,
    unsupported,
    variables,
)

STEP, PLAIN = "store volatile i32 1, ptr %p", "store i32 2, ptr %p"
BARRIER = "call void @pytest_rocshmem_barrier()"


def function(name, *lines, opening="void"):
    body = "".join(f"{line}\n" if line.endswith(":") else f"  {line}\n" for line in lines)
    return f"define {opening} @{name}(ptr %p, i1 %c) {{\n{body}}}\n"


def kernel(*lines):
    return function("k", "entry:", *lines, "ret void", opening="protected amdgpu_kernel void")


def verified(module):
    assert llvm.bitcode(module)
    return module


def meetings(text):
    """The kernel's stores and barriers, and the rank of each meeting's position."""
    module = ir.Module(text + "declare void @pytest_rocshmem_barrier()\n")
    convergence.keep_waves_in_step(module)
    body = verified(module).functions["k"].body
    found = re.findall(r"add i64 \d+, (\d+)|(volatile)|store i32 2", body)
    positions = sorted(int(position) for position, _ in found if position)
    return [
        positions.index(int(position)) if position else "step" if volatile else "plain"
        for position, volatile in found
    ]


def branch(*lines):
    return "br i1 %c, label %then, label %join", "then:", *lines, "br label %join", "join:"


def loop(*lines):
    return "br label %top", "top:", *lines, "br i1 %c, label %top, label %after", "after:"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ((PLAIN, *branch(PLAIN), PLAIN), ["plain"] * 3),
        ((STEP, STEP, PLAIN), [0, "step", 1, "step", 2, "plain"]),
        ((*branch(STEP), PLAIN), [0, "step", 1, "plain"]),
        (branch(STEP), [0, "step"]),
        ((*loop(PLAIN, STEP), PLAIN), [1, "plain", 0, "step", 2, "plain"]),
        (loop(BARRIER, "fence acquire", PLAIN), [0, "plain"]),
        (loop(*branch(BARRIER)), [1, 0]),
        (("%own = alloca i32", "%x = load volatile i32, ptr %own"), ["step"]),
    ],
    ids=["no step", "steps", "join", "nothing after", "loop", "barriers", "skipped", "local"],
)
def test_a_wave_meets_where_it_must_and_nowhere_else(lines, expected):
    assert meetings(kernel(*lines)) == expected


def test_every_target_of_a_pointer_gets_the_level_of_its_call():
    module = ir.Module(
        "@table = global [2 x ptr] [ptr @steps, ptr @idle]\n"
        + function("steps", STEP, "ret void")
        + function("idle", "ret void")
        + function("direct", "ret void")
        + kernel("call void %p(ptr %p, i1 %c)", "call void @direct(ptr %p, i1 %c)")
    )
    convergence.keep_waves_in_step(module)
    counts = {one.name: len(one.parameters) for one in verified(module).definitions}
    assert counts == {"steps": 3, "idle": 3, "direct": 2, "k": 2}
    assert re.search(r"call void %p\(i64 %\S+, ptr %p", module.functions["k"].body)


def test_narrow_conversions_saturate_at_32_bits():
    module = ir.Module(kernel("%a = fptoui float 1.0 to i8", "%b = fptosi double 1.0 to i64"))
    arithmetic.saturate_conversions(module)
    called = verified(module).references("k")
    assert called == ["llvm.fptoui.sat.i32.f32", "llvm.fptosi.sat.i64.f64"]


def test_flattening_leaves_a_users_text_alone():
    text = "addrspacecast addrspace(3) @k"
    module = ir.Module(
        f'@text = addrspace(4) constant [{len(text)} x i8] c"{text}"\n'
        + kernel(
            "%s = addrspacecast ptr %p to ptr addrspace(3)",
            'fence syncscope("agent-one-as") release',
            'fence syncscope("one-as") release',
        )
    )
    flattening.flatten(module, [])
    flattening.rename_scopes(module, {"agent": "device", "system": ""})
    assert verified(module).functions["k"].lines[1:4] == [
        "  %s = bitcast ptr %p to ptr",
        '  fence syncscope("device") release',
        "  fence release",
    ]
    assert ir.unescape(module.variables["text"]).endswith(f'c"{text}"'.encode())


def test_inlining_stops_before_code_doubles_without_end():
    chain = (
        function(f"f{n}", *[f"call void @f{n - 1}(ptr %p, i1 %c)"] * 2, "ret void")
        for n in range(1, 40)
    )
    module = ir.Module(function("f0", STEP, "ret void") + "".join(chain))
    inlining.mark_small_functions(module)
    assert 1000 < len(str(llvm.inline(module, [])).splitlines()) < 10_000


def test_a_selection_keeps_what_it_reaches_and_exports_its_roots():
    module = ir.Module(
        '@"caf\\C3\\A9" = internal global i32 0\n@unused = global i32 0\n'
        + function("helper", 'store i32 1, ptr @"caf\\C3\\A9"', "ret void")
        + function("other", "ret void")
        + kernel("call void @helper(ptr %p, i1 %c)")
    )
    selection.select(module, ["k", '"caf\\C3\\A9"'])
    assert [one.opening.split()[1] for one in verified(module).definitions] == [
        "internal",
        "protected",
    ]
    [(name, value)] = module.variables.items()
    assert (name.isidentifier(), value) == (True, "protected global i32 0")


def test_constant_expressions_on_a_variable_become_instructions():
    place = "getelementptr (i8, ptr addrspacecast (ptr addrspace(1) @g to ptr), i64 4)"
    module = ir.Module(
        "@g = addrspace(1) global i64 0\n@p = constant ptr addrspace(1) @g\n@n = constant i8 1\n"
        + kernel(f"store i64 add (i64 ptrtoint (ptr {place} to i64), i64 1), ptr {place}")
    )
    assert variables.stateful(module) == ["g", "p"]
    variables.reach_through_slots(module, {"g"})
    assert verified(module).references("k") == [variables.slot_name("g")]


def test_only_a_kernel_that_reaches_the_unsupported_is_refused():
    module = ir.Module(
        "declare void @_Z7nowherei(i32)\n"
        + function("helper", "call void @_Z7nowherei(i32 1)", "ret void")
        + function("fine", "ret void")
        + kernel("call void @helper(ptr %p, i1 %c)")
    )
    refused = unsupported.refuse(module, ["k", "fine"], "cpu", lambda name: False)
    assert list(refused) == ["k"]
    assert "nowhere(int) is declared, but no file that was loaded defines it" in refused["k"]
    assert verified(module).references("helper") == ["llvm.trap"]
