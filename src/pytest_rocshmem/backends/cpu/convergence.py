"""Marks how far a thread has come, in the functions that lead to a wave operation.

A GPU brings a wave together again after a branch or a loop. The runtime does the same by letting
the threads that are furthest behind go first; these marks tell it which those are.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..source import Function, Source

Edit = tuple[int, int, str]  # replaces this span of the text

_WAVE_OPERATION = re.compile(
    r"__(shfl(_up|_down|_xor)?|ballot(64)?|any|all)(_sync)?|__activemask|__syncwarp"
    r"|__builtin_amdgcn_wave_barrier|rocshmem_\w+_wave"
)
_PROGRESS = "pytest_rocshmem_progress"
_BEFORE_AN_EXPRESSION = {"return", "else", "do"}


def mark_progress(source: Source) -> Iterator[Edit]:
    names = {word for word in set(source.words) if _WAVE_OPERATION.fullmatch(word)}
    marked: list[Function] = []
    while names and (found := [f for f in source.functions if _leads_to(source, f, names, marked)]):
        marked += found
        names |= {function.name for function in found if not function.is_kernel}
    for function in marked:
        yield from _mark_function(source, function, names)


def _leads_to(source: Source, function: Function, names: set[str], marked: list[Function]) -> bool:
    header, body = (
        source.words[part.start : part.stop] for part in (function.header, function.body)
    )
    return function not in marked and "constexpr" not in header and not names.isdisjoint(body)


def _mark_function(source: Source, function: Function, names: set[str]) -> Iterator[Edit]:
    tokens, words = source.tokens, source.words

    def after(index: int, text: str) -> Edit:
        return tokens[index].end, tokens[index].end, text

    def progress(brace: int) -> Edit:
        return after(brace, f"::pytest_rocshmem::Progress {_PROGRESS};")

    yield progress(function.body.start)
    for index in function.body:
        if words[index] in names and (call := _call_around(source, index)):
            start = tokens[call.start].start
            yield start, start, f"({_PROGRESS}.step = {index}, "
            yield after(call.stop - 1, ")")
        elif words[index] == "[" and (brace := _lambda_body(source, index)):
            yield progress(brace)
        elif (body := _loop_body(source, index)) and not names.isdisjoint(words[index : body.stop]):
            iteration = f"::pytest_rocshmem::Iteration _{{{_PROGRESS}, {body.stop - 1}}}"
            yield after(body.start - 1, f" if ({iteration}; false) {{}} else ")


def _call_around(source: Source, name: int) -> range | None:
    """The tokens of `object.name<...>(...)`, if that is what the name is part of."""
    words = source.words
    start = name
    while words[start - 1] in ("::", ".", "->"):
        if words[start - 2].isidentifier() and words[start - 2] not in _BEFORE_AN_EXPRESSION:
            start -= 2
        elif words[start - 1] == "::" and words[start - 2] != ">":
            start -= 1
        else:
            return None
    if words[start - 1].isidentifier() and words[start - 1] not in _BEFORE_AN_EXPRESSION:
        return None  # a declaration
    depth = 0
    for index in source.outside_brackets(name + 1, len(words)):
        if words[index] == "(" and not depth:
            return range(start, source.closing[index] + 1)
        depth += (words[index] == "<") - (words[index] == ">")
        if words[index] == ";" or (not depth and words[index] != ">"):
            break
    return None


def _lambda_body(source: Source, bracket: int) -> int | None:
    words = source.words
    if words[bracket - 1] not in ("=", "(", ",", "return"):
        return None
    for index in source.outside_brackets(bracket, len(words)):
        if words[index] in ("{", ";", ",", ")", "constexpr"):
            return index if words[index] == "{" else None
    return None


def _loop_body(source: Source, keyword: int) -> range | None:
    words = source.words
    if words[keyword] == "do":
        start = keyword + 1
    elif words[keyword] in ("for", "while") and keyword + 1 in source.closing:
        start = source.closing[keyword + 1] + 1
    else:
        return None
    if words[start : start + 1] == [";"]:  # also the tail of a do-while
        return None
    for index in source.outside_brackets(start, len(words)):
        end = source.closing.get(index, index) + 1
        if words[index] in (";", "{") and words[end : end + 1] != ["else"]:
            return range(start, end)
    return None
