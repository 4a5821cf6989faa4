"""Prepares the host half of a file to be part of a library that Python loads."""

from __future__ import annotations

import re
from collections.abc import Collection

from .. import ir
from ..passes import selection

UNCHECKED_LAUNCH = "hipLaunchUnchecked"  # a <<<>>>, whose status its caller never gets

_CONSTRUCTOR = re.compile(rf"i32 (\d+), ptr @({ir.NAME}), ptr (?:null|@({ir.NAME}))")
_NOTE_LINE = f"{ir.PRIMITIVE}note_line"  # in kernels/host/calling.cpp
_NOTABLE_CALL = re.compile(
    r"\b(call|invoke) [^@\n]*@((_Z\d+)?hip[A-Z]|_ZN8rocshmem|MPI_|\w*__device_stub__"
    r"|(_*[eE]xit|quick_exit|abort)\()"
)
_REGISTRATION = "__hip_module_ctor"
_CHANGEABLE = re.compile(r"((?:\w+ )*?)(thread_local(?:\(\w+\))? )?(?:\w*unnamed_addr )?global ")


def start_name(unit: str) -> str:
    return f"{ir.PRIMITIVE}start_{unit}"


def prepare(module: ir.Module, unit: str, elsewhere: Collection[str] | None) -> list[str]:
    """Returns the variables that it exports.

    `elsewhere` is given if the same file is loaded already, and names the variables of that one.
    """
    selection.drop_comdats(module)
    _register_without_a_binary(module)
    for function in module.definitions:
        if "__device_stub__" in function.name and function.body:
            function.body = function.body.replace("@hipLaunchKernel(", f"@{UNCHECKED_LAUNCH}(")
    if launch := module.functions.get("hipLaunchKernel"):
        module.add(ir.Function(launch.opening, UNCHECKED_LAUNCH, launch.parameters, ""))
    _defer_constructors(module, unit, elsewhere)
    return _share_variables(module, unit, elsewhere or ())


def note_lines(module: ir.Module) -> None:
    """So that an error or a finding can name the line of a call, however that is implemented."""
    module.declare(f"void @{_NOTE_LINE}() nomerge nounwind")

    def noted(line: str) -> list[str]:
        is_notable = ir.location(line) and _NOTABLE_CALL.search(line)
        return [f"  call void @{_NOTE_LINE}(){ir.location(line)}"] * bool(is_notable) + [line]

    for function in module.definitions:
        if function.body and "!dbg" in function.closing and _NOTABLE_CALL.search(function.body):
            function.body = function.body.replace("\n          to label", " to label")  # an invoke
            function.lines = [one for line in function.lines for one in noted(line)]


def undefined(module: ir.Module) -> dict[str, str]:
    """The declaration of each function that the unit calls and lacks, with no named type in it."""
    types = dict(line.split(" = type ") for line in module.types)

    def spelled_out(text: str) -> str:
        return re.sub(rf"%{ir.NAME}", lambda name: spelled_out(types[name[0]]), text)

    used = module.used_symbols()
    return {
        name: spelled_out(str(ir.Function(function.opening, name, function.parameters, "")))
        for name, function in module.functions.items()
        if function.body is None and name in used and not name.startswith("llvm.")
    }


def _register_without_a_binary(module: ir.Module) -> None:
    """The kernels are loaded from Python, which needs only the calls that name them."""
    module.variables = {
        name: value
        for name, value in module.variables.items()
        if not name.startswith(("__hip_fatbin", "__hip_gpubin_handle"))
    }
    module.functions.pop("__hip_module_dtor", None)
    if constructor := module.functions.get(_REGISTRATION):
        constructor.lines = ["  call void @__hip_register_globals(ptr null)", "  ret void"]
        if "__hip_register_globals" not in module.functions:
            constructor.lines = ["  ret void"]


def _defer_constructors(module: ir.Module, unit: str, elsewhere: Collection[str] | None) -> None:
    """They may call HIP or exit, which cannot be handled from within dlopen."""
    listed = _CONSTRUCTOR.findall(module.variables.pop("llvm.global_ctors", ""))
    listed.sort(key=lambda one: (one[1] != _REGISTRATION, int(one[0])))
    start = ir.Function("define void", start_name(unit), ["ptr %0", "ptr %1"], " uwtable")
    start.lines = [
        *(
            f"  call void @{name}()"
            for _, name, variable in listed
            if elsewhere is None or name == _REGISTRATION or variable not in ("", *elsewhere)
        ),
        "  ret void",
    ]
    module.add(start)


def _share_variables(module: ir.Module, unit: str, elsewhere: Collection[str]) -> list[str]:
    names = {}
    for name, value in module.variables.items():
        found = _CHANGEABLE.match(value)
        is_own = name.startswith(ir.PRIMITIVE)
        if found and not is_own and not re.search("external|private|appending", found[1]):
            is_static = "internal" in found[1]
            names[name] = own = f"{selection.export_name(name)}.{unit}" if is_static else name
            if own in elsewhere:
                module.variables[name] = f"external {found[2] or ''}global [0 x i8]"
            elif is_static:
                module.variables[name] = value.removeprefix("internal ")
    module.rename(names)
    return list(names.values())
