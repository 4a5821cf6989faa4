"""Refuses what is on the wrong side of host and device, as ROCm's compiler does.

Functions are known only by name, so a name counts only if all that is declared by it is on one
side. A refused call is paired with one that the compiler rejects if it generates code for it, which
lets through what ROCm does too: unused templates and lambdas, and discarded branches.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from ..expressions import call_around, is_a_call, lambda_body, value_around
from ..source import Edit, Function, Source
from ..statements import statement_start

_LIBRARY = re.compile(r"(rocshmem_|hip[A-Z])\w+")
_HOST_ONLY_IN_C = re.compile(
    r"s?rand|s?random|[dl]rand48|time|u?sleep|exit|getenv|calloc|realloc|qsort|ato[fil]"
    r"|f(open|close|read|write|flush|printf|puts)|puts|putchar|sn?printf"
    r"|str(n?(len|cmp|cpy|cat)|r?chr|str|to(u?l|f|d))|mem(cmp|move|chr)"
)
# HIP may overload these for the device, beside a host function that stands in for them on cpu.
_OVERLOADED_BY_HIP = re.compile(
    r"(__|atomic|make_)\w+"
    r"|(cospi|sinpi|sincospi|cyl_bessel_i.|erf(c?inv|cx)|r?norm(.d)?|normcdf(inv)?|powi"
    r"|rcbrt|rhypot|rsqrt)f?"
)
# With these, ROCm's compiler may see other attributes, or other code, than the host's does.
_DEPENDS_ON_THE_COMPILER = re.compile(
    rb"__HIP(?!_MEMORY_SCOPE)|__AMDG|__gfx|HIP_VERSION|force_cuda_host_device"
)
_ATTRIBUTE = re.compile(r"__attribute__\(\((\w+)\)\)")
_INSTALLED = re.compile(r'\n# \d+ ".*"[ \d]* 3')  # the line marker of a system header
_OPPOSITE = {"host": "device", "device": "host"}


def refuse_what_is_on_the_wrong_side(source: Source) -> Iterator[Edit]:
    refused = [*_calls_across_sides(source), *_host_code_on_the_device(source)]
    if not refused or _depends_on_the_compiler(source):
        return
    for number, (expression, message) in enumerate(refused):
        refusal = f"refused_on_rocm_{number}"
        yield 0, 0, f'__attribute__((error("{message}"))) void {refusal}() noexcept;\n'
        start, end = source.tokens[expression.start].start, source.tokens[expression.stop - 1].end
        yield start, start, f"(::{refusal}(), "
        yield end, end, ")"


def _host_code_on_the_device(source: Source) -> Iterator[tuple[range, str]]:
    words = source.words
    variables = {words[index] for index in source.host_variables} | {"cout", "cerr"}
    mentions = [index for index, word in enumerate(words) if word in variables]
    uses = {index: value_around(source, index) for index in mentions}
    # A name that may be declared again is left alone.
    declared = (i for i in mentions if not uses[i] and words[i - 1] not in (".", "->"))
    variables -= {words[index] for index in declared if index not in source.host_variables}
    for function in source.functions:
        if _side_declared(source, function.header) != "device":
            continue
        for index in function.body:
            name = words[index]
            if name == "throw":
                rest = source.outside_brackets(index, len(words))
                end = next((i for i in rest if words[i] in ";:)}"), len(words))
                yield range(index, end), "Device code cannot throw. Use assert, or a status."
            elif name in variables and (use := uses[index]):
                fix = "Use printf" if name in ("cout", "cerr") else "Declare it __device__"
                yield use, f"{name} is a host variable, which device code cannot use. {fix}."


def _calls_across_sides(source: Source) -> Iterator[tuple[range, str]]:
    names = {function.name for function in source.functions if function.name.isidentifier()}
    names |= source.names_like(_LIBRARY) | source.names_like(_HOST_ONLY_IN_C)
    names -= source.names_like(_OVERLOADED_BY_HIP)

    @cache
    def side_of(name: str) -> str | None:
        sides = {*_sides_in_user_code(source, name), *_sides_elsewhere(source, name)}
        return sides.pop() if len(sides) == 1 else None

    for function in source.functions:
        side = _side_declared(source, function.header)
        if side == "host" and not (function.name in names and side_of(function.name) == "host"):
            continue  # a member's attributes may be on its declaration alone
        if side is None or (side == "host" and _may_hold_device_code(source, function)):
            continue
        for index in function.body:
            name = source.words[index]
            is_across = name in names and side_of(name) == _OPPOSITE[side]
            if is_across and (call := call_around(source, index)):
                yield call, _message(name, side)


def _message(name: str, caller: str) -> str:
    if _LIBRARY.fullmatch(name) or _HOST_ONLY_IN_C.fullmatch(name):
        fix = f"Call it from {_OPPOSITE[caller]} code"
    else:
        fix = "Declare it __device__" if caller == "device" else "Declare it __host__ __device__"
    if caller == "host":
        fix += ", or declare its caller __device__"
    return f"{name} is a {_OPPOSITE[caller]} function, which {caller} code cannot call. {fix}."


def _side(attributes: Collection[str]) -> str | None:
    """None stands for both sides, and for not knowing."""
    if "global" in attributes:
        return "device"
    if "device" in attributes:
        return None if "host" in attributes else "device"
    return "host"


def _side_declared(source: Source, declaration: range) -> str | None:
    words = source.words[declaration.start : declaration.stop]
    is_whole = words and (words[0].isidentifier() or words[0] == "[")  # not cut by a T{}
    if not is_whole or "constexpr" in words or "consteval" in words:
        return None
    return _side(source.attributes(declaration))


def _sides_in_user_code(source: Source, name: str) -> Iterator[str | None]:
    """One for each mention that is not a call."""
    words = source.words
    for index in (index for index, word in enumerate(words) if word == name):
        if index in source.in_bodies:
            if not is_a_call(source, index):
                yield None
        elif words[index + 1 : index + 2] == ["("]:
            rest = source.outside_brackets(index, len(words))
            end = next((i for i in rest if words[i] in (";", "{")), len(words))
            declaration = range(statement_start(source, index), end)
            is_kernel = "global" in source.attributes(declaration)
            yield None if is_kernel else _side_declared(source, declaration)
        else:
            yield None


def _sides_elsewhere(source: Source, name: str) -> Iterator[str | None]:
    """Of the headers, only HIP's host API and rocSHMEM's say where their functions run."""
    if _HOST_ONLY_IN_C.fullmatch(name):
        yield "host"
        return
    text, tokens = source.text, source.tokens
    for match in re.finditer(rf"{name}\b(?<!\w{name})(\s*\()?", text):
        start = match.start()
        token = tokens[bisect_right(tokens, start, key=lambda token: token.start) - 1]
        if token.start <= start < token.end or text[text.rfind("\n", 0, start) + 1] == "#":
            continue
        is_library, is_function = _LIBRARY.fullmatch(name), match[1]
        if is_library and is_function:
            before = text[max(text.rfind(end, 0, start) for end in ";{}") + 1 : start]
            if before.strip():  # or else it is a call
                yield _side(_ATTRIBUTE.findall(before))
        # The variables of the plugin's headers are nothing that a user calls.
        elif is_library or is_function or _INSTALLED.match(text, text.rfind("\n# ", 0, start)):
            yield None


def _may_hold_device_code(source: Source, function: Function) -> bool:
    return any(
        source.words[index] in ("struct", "class", "__attribute__") or lambda_body(source, index)
        for index in function.body
    )


def _depends_on_the_compiler(source: Source) -> bool:
    files = map(Path, source.user_files | source.installed_files)
    return any(f.is_file() and _DEPENDS_ON_THE_COMPILER.search(f.read_bytes()) for f in files)
