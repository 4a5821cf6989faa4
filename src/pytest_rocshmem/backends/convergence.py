"""Marks how far a thread has come, in the functions that lead to a wave operation.

An AMD GPU brings a wave together again after a branch or a loop. The other backends do the same
by letting the threads that are furthest behind go first; these marks tell them which those are.
Each defines Progress and Iteration in its own way.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from .expressions import arguments, call_around, indirect_calls, is_a_value, lambda_body
from .source import Edit, Function, Source
from .statements import Statement, statement_at

_PROGRESS = "pytest_rocshmem_progress"
_DIVERGING = re.compile(r"\?|&&|\|\|")


def mark_progress(source: Source, operations: set[str], *, handed_over: bool) -> Iterator[Edit]:
    """If `handed_over`, the wave `operations` get the Progress as their first argument."""
    if not operations:
        return
    names = set(operations)
    indirect: set[int] = set()
    # Nothing can be added to a constant expression.
    rest = [f for f in source.functions if "constexpr" not in (source.words[i] for i in f.header)]
    marked: list[Function] = []
    while True:
        sites = indirect | {index for index, word in enumerate(source.words) if word in names}
        if not (found := [function for function in rest if not sites.isdisjoint(function.body)]):
            break
        marked += found
        rest = [function for function in rest if function not in found]
        names |= {_called_by(function) for function in found if not function.is_kernel}
        if not indirect and any(_is_handed_on(source, function, names) for function in marked):
            indirect = indirect_calls(source)
    marker = _Marker(source, sites, operations, handed_over)
    for function in marked:
        yield from marker.body(function.body, function.is_kernel)


def _called_by(function: Function) -> str:
    """The token that shows a call. Any square bracket may be that of a call to operator[]."""
    return "[" if function.name == "]" else function.name


def _is_handed_on(source: Source, function: Function, names: set[str]) -> bool:
    """Whether it, or a lambda in it with a wave operation, may be called by another name."""
    words = source.words
    lambdas = filter(None, (lambda_body(source, index) for index in function.body))
    mentions = (index for index, word in enumerate(words) if word == function.name)
    return (
        function.name == "operator"
        or any(not names.isdisjoint(words[body.start : body.stop]) for body in lambdas)
        or (not function.is_kernel and any(is_a_value(source, index) for index in mentions))
    )


class _Marker:
    """Edits at one place apply in the order in which they are made."""

    def __init__(
        self, source: Source, sites: set[int], operations: set[str], handed_over: bool
    ) -> None:
        self._source, self._words = source, source.words
        self._sites, self._operations, self._handed_over = sites, operations, handed_over
        self._in_kernel = False
        # Unique in the file, because one call through a pointer can take lanes to two functions.
        self._steps = itertools.count(1)

    def _mark(self) -> str:
        return f"{_PROGRESS}.reach({next(self._steps)})"

    def _before(self, index: int, text: str) -> Edit:
        start = self._source.tokens[index].start
        return start, start, text

    def _after(self, index: int, text: str) -> Edit:
        end = self._source.tokens[index].end
        return end, end, text

    def _has_operation(self, tokens: range) -> bool:
        return not self._sites.isdisjoint(tokens)

    def body(self, body: range, of_kernel: bool) -> Iterator[Edit]:
        outer, self._in_kernel = self._in_kernel, of_kernel
        yield self._after(body.start, f"::pytest_rocshmem::Progress {_PROGRESS};")
        yield from self._statement(statement_at(self._source, body.start))
        if of_kernel:
            yield self._before(body.stop - 1, f"{_PROGRESS}.leave();")
        self._in_kernel = outer

    def _statement(self, statement: Statement) -> Iterator[Edit]:
        tokens, keyword = statement.tokens, self._words[statement.tokens.start]
        if keyword == "return" and len(tokens) == 2 and self._in_kernel:
            yield self._after(tokens.start, f" {_PROGRESS}.leave()")
        if keyword not in ("do", "struct", "class"):
            yield from self._expression(statement.own)
        for part in statement.parts:
            if keyword in ("for", "while", "do") and self._has_operation(tokens):
                inside = list(self._statement(part))
                scope = f"::pytest_rocshmem::Iteration _{{{_PROGRESS}, {next(self._steps)}}}"
                yield self._ahead_of(part, scope)
                yield from inside
                continue
            # What comes next may be a barrier, which none may enter while others wait for it.
            if keyword == "if" and self._has_operation(tokens):
                yield self._ahead_of(part, self._mark())
            yield from self._statement(part)
            if keyword == "{" and part != statement.parts[-1] and self._has_operation(part.tokens):
                yield self._after(part.tokens.stop - 1, f"{self._mark()};")
        if keyword == "do":
            yield from self._expression(statement.own)

    def _ahead_of(self, statement: Statement, code: str) -> Edit:
        return self._after(statement.tokens.start - 1, f" if ({code}; false) {{}} else ")

    def _expression(self, tokens: range) -> Iterator[Edit]:
        index = tokens.start
        while index < tokens.stop:
            if body := lambda_body(self._source, index):
                if self._has_operation(body):
                    yield from self.body(body, of_kernel=False)
                index = body.stop
            elif index in self._sites and (call := call_around(self._source, index)):
                yield from self._call(self._words[index], call)
                index = call.stop
            else:
                index += 1

    def _call(self, name: str, call: range) -> Iterator[Edit]:
        yield self._before(call.start, f"({self._mark()}, ")
        given = list(arguments(self._source, call))
        # A helper may take a reference. An operation never does, and a bit-field can have none.
        rejoin = "reach_with_value" if name in self._operations else "reach_with"
        if name in self._operations and self._handed_over:
            first, _ = given[0]
            yield self._after(first.start - 1, _PROGRESS + ", " * bool(first))
        for argument, is_whole in given:
            inside = list(self._expression(argument))
            words = self._words[argument.start : argument.stop]
            if is_whole and _DIVERGING.search("".join(words)):
                yield self._before(argument.start, f"{_PROGRESS}.{rejoin}({next(self._steps)}, ")
                inside.append(self._after(argument.stop - 1, ")"))
            yield from inside
        yield self._after(call.stop - 1, ")")
