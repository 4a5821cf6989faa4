"""Marks how far a thread has come, in the functions that lead to a wave operation.

An AMD GPU brings a wave together again after a branch or a loop. The other backends do the same
by letting the threads that are furthest behind go first; these marks tell them which those are.
Each defines Progress and Iteration in its own way.
"""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from .source import Edit, Function, Source
from .statements import Statement, arguments, call_around, lambda_body, statement_at

_PROGRESS = "pytest_rocshmem_progress"
_DIVERGING = re.compile(r"\?|&&|\|\|")


def mark_progress(source: Source, operations: set[str], *, handed_over: bool) -> Iterator[Edit]:
    """If `handed_over`, the wave `operations` get the Progress as their first argument."""
    names = set(operations)
    marked: list[Function] = []
    while names and (found := [f for f in source.functions if _leads_to(source, f, names, marked)]):
        marked += found
        names |= {_called_by(function) for function in found if not function.is_kernel}
    for function in marked:
        yield from _Marker(source, names, operations, handed_over).function(function)


def _called_by(function: Function) -> str:
    """The token that shows a call. Any bracket may be that of a call to operator() or []."""
    return {"operator": "(", "]": "["}.get(function.name, function.name)


def _leads_to(source: Source, function: Function, names: set[str], marked: list[Function]) -> bool:
    header, body = (
        source.words[part.start : part.stop] for part in (function.header, function.body)
    )
    return function not in marked and "constexpr" not in header and not names.isdisjoint(body)


class _Marker:
    """Edits at one place apply in the order in which they are made."""

    def __init__(
        self, source: Source, names: set[str], operations: set[str], handed_over: bool
    ) -> None:
        self._source, self._words = source, source.words
        self._names, self._operations, self._handed_over = set(names), operations, handed_over
        self._in_kernel = False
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
        return not self._names.isdisjoint(self._words[tokens.start : tokens.stop])

    def function(self, function: Function) -> Iterator[Edit]:
        for index in function.body:  # a lambda is called by the name of its variable
            body = self._words[index] == "=" and lambda_body(self._source, index + 1)
            if body and self._has_operation(body):
                self._names.add(self._words[index - 1])
        yield from self._body(function.body, function.is_kernel)

    def _body(self, body: range, of_kernel: bool) -> Iterator[Edit]:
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
            if keyword == "if" and self._has_operation(statement.own):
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
                    yield from self._body(body, of_kernel=False)
                index = body.stop
            elif self._words[index] in self._names and (call := call_around(self._source, index)):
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
