"""Finds the statements in a function's body, by its brackets and keywords."""

from __future__ import annotations

from typing import NamedTuple

from .source import Source


class Statement(NamedTuple):
    tokens: range
    own: range  # all of a simple statement; the condition of a branch or loop
    parts: tuple[Statement, ...] = ()


def statement_at(source: Source, start: int) -> Statement:
    """A label counts as a statement."""
    words, closing = source.words, source.closing
    keyword = words[start] if start < len(words) else ""
    if words[start : start + 2] == ["[", "["]:
        return statement_at(source, closing[start] + 1)
    if keyword == "{":
        parts, index = [], start + 1
        while index < closing[start]:
            parts.append(statement_at(source, index))
            index = parts[-1].tokens.stop
        return Statement(range(start, closing[start] + 1), range(0), tuple(parts))
    bracket = start + 1 + (words[start + 1 : start + 2] == ["constexpr"])
    if keyword in ("if", "for", "while", "switch") and bracket in closing:
        parts = [statement_at(source, closing[bracket] + 1)]
        end = parts[0].tokens.stop
        if keyword == "if" and words[end : end + 1] == ["else"]:
            parts.append(statement_at(source, end + 1))
        condition = range(bracket, closing[bracket] + 1)
        return Statement(range(start, parts[-1].tokens.stop), condition, tuple(parts))
    if keyword == "do":
        body = statement_at(source, start + 1)
        tail = _up_to(source, body.tokens.stop, ";")
        return Statement(range(start, tail.stop), tail, (body,))
    is_label = keyword == "case" or words[start + 1 : start + 2] == [":"]
    tokens = _up_to(source, start, ":" if is_label else ";")
    return Statement(tokens, tokens)


def _up_to(source: Source, start: int, last: str) -> range:
    """If `last` is missing, it ends with the block; the compiler will say what is wrong."""
    for index in source.outside_brackets(start, len(source.words)):
        if source.words[index] == last:
            return range(start, index + 1)
        if source.words[index] == "}":
            return range(start, max(index, start + 1))
    return range(start, max(len(source.words), start))


def statement_start(source: Source, index: int) -> int:
    while index and source.words[index - 1] not in (";", "{", "}"):
        index -= 1
    return index
