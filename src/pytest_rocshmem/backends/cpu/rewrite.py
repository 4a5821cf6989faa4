"""Turns preprocessed HIP into C++. Edits stay within their line, so line numbers survive."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..assembly import refuse_assembly
from ..convergence import mark_progress
from ..source import Edit, Function, Source
from .shared import (
    DYNAMIC_SHARED_DEFINITION,
    alignments_first,
    dynamic_shared_edits,
    refuse_initialized_shared,
)
from .sides import refuse_what_is_on_the_wrong_side

_WAVE_OPERATION = re.compile(
    r"__(shfl(_up|_down|_xor)?|ballot(64)?|any|all)(_sync)?|__activemask|__syncwarp"
    r"|__builtin_amdgcn_wave_barrier|rocshmem_\w+_wave"
)
_SIDE_ATTRIBUTES = ("__attribute__((host))", "__attribute__((device))")
# Clang insists that a loop follows these, and marks of progress may come between.
_LOOP_PRAGMA = re.compile(r"^[ \t]*#pragma +(unroll|nounroll|clang loop)\b.*", re.MULTILINE)


def rewrite(source: Source) -> str:
    refuse_assembly(source, "cpu", r".+")
    dynamic_shared = list(dynamic_shared_edits(source))
    edits = [
        *dynamic_shared,
        *alignments_first(source),
        *_host_launches(source),
        *_fatal_calls(source),
        *_lambda_attributes(source),
        *refuse_initialized_shared(source),
    ]
    for function in source.functions:
        if function.is_kernel and function.body:
            edits += _kernel_edits(source, function)
    # These wrap calls, so they come after any statement that is put at the same place.
    edits += mark_progress(source, source.names_like(_WAVE_OPERATION), handed_over=False)
    edits += refuse_what_is_on_the_wrong_side(source)
    definitions = DYNAMIC_SHARED_DEFINITION if dynamic_shared else ""
    return definitions + _LOOP_PRAGMA.sub("", source.edited(edits))


def _kernel_edits(source: Source, kernel: Function) -> Iterator[Edit]:
    attributes = source.attributes(kernel.header)
    if "noinline" not in attributes and "__noinline__" not in attributes:
        yield source.replacing(attributes["global"].start - 2, "always_inline")
    if bounds := attributes.get("launch_bounds"):
        arguments = source.text[
            source.tokens[bounds.start].start : source.tokens[bounds.stop].start
        ]
        one_line = " ".join(line for line in arguments.splitlines() if not line.startswith("#"))
        after_brace = source.tokens[kernel.body.start].end
        yield after_brace, after_brace, f"::pytest_rocshmem::check_launch_bounds({one_line});"


def _host_launches(source: Source) -> Iterator[Edit]:
    """Drop the <<<...>>> of a launch. Host code is compiled, but never run."""
    tokens, words = source.tokens, source.words
    for index, token in enumerate(tokens):
        if source.text.startswith("<<<", token.start) and words[index - 1] not in ("operator", "<"):
            for last in source.outside_brackets(index, len(words) - 3):
                if words[last : last + 4] == [">", ">", ">", "("]:
                    yield from (source.replacing(i, "") for i in range(index, last + 3))
                    break


def _lambda_attributes(source: Source) -> Iterator[Edit]:
    """Outside HIP, clang takes none between a lambda's captures and its parameters."""
    words = source.words
    for index, word in enumerate(words):
        start = index + 1
        while word == "]" and "".join(words[start : start + 6]) in _SIDE_ATTRIBUTES:
            yield from (source.replacing(i, "") for i in range(start, start + 6))
            start += 6


def _fatal_calls(source: Source) -> Iterator[Edit]:
    """assert and abort end the kernel, not the process."""
    words = source.words
    for index, word in enumerate(words):
        if word == "__assert_fail":
            yield source.replacing(index, "::pytest_rocshmem::fail_assertion")
        elif words[index : index + 3] == ["abort", "(", ")"] and words[index - 1] in (
            *";{})",
            "else",
        ):
            yield source.replacing(index, "::pytest_rocshmem::trap")
