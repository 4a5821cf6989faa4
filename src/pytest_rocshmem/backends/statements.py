"""Finds the statements, calls and lambdas in a function's body, by its brackets and keywords."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from .source import Source

_BEFORE_AN_EXPRESSION = {"return", "else", "do"}
_BEFORE_A_TYPE = {"class", "typename", "struct", "union", "enum", "using", "namespace", "new"}
_TYPES = {"char", "short", "int", "long", "unsigned", "float", "double", "bool", "void"}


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


def call_around(source: Source, name: int) -> range | None:
    """The tokens of `object.name<...>(...)`, if that is what the name is part of."""
    words = source.words
    if not words[name].isidentifier():
        return None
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


def is_a_call(source: Source, name: int) -> bool:
    """`a * name(b)` may also declare a variable, as may `Type<T> name(b)` and `T a, name(b)`."""
    if not (call := call_around(source, name)):
        return False
    before = source.words[statement_start(source, name) : call.start]
    if not before or before[-1] not in ("*", "&", ">", ","):
        return True
    in_brackets = before.count("(") - before.count(")") > (before[0] == "for")
    return in_brackets or "return" in before or ("=" in before and before[-1] != ",")


def statement_start(source: Source, index: int) -> int:
    while index and source.words[index - 1] not in (";", "{", "}"):
        index -= 1
    return index


def is_a_value(source: Source, name: int) -> bool:
    """Whether a function's name stands here without being called."""
    for index in source.outside_brackets(name + 1, len(source.words)):
        if source.words[index] in ("(", ";") or source.words[name + 1] != "<":
            return source.words[index] != "("
    return True


def indirect_calls(source: Source) -> set[int]:
    """The name in `variable(...)`, and the last bracket of `(*f)()`, `f[i]()` or `Functor{}()`."""
    words = source.words
    in_bodies = {index for function in source.functions for index in function.body}
    variables = {
        words[index]
        for index in range(1, len(words) - 1)
        if _may_declare_a_variable(source, index, index in in_bodies)
    }
    brackets = [index for index in in_bodies if words[index] == "("]
    names = (index - 1 for index in brackets if words[index - 1] in variables)
    after_a_value = (index for index in brackets if words[index - 1] in (")", "]", "}"))
    return {*after_a_value, *(name for name in names if is_a_call(source, name))}


def _may_declare_a_variable(source: Source, name: int, in_a_body: bool) -> bool:
    before, word, after = source.words[name - 1 : name + 2]
    if not word.isidentifier() or word in _TYPES or before in _BEFORE_A_TYPE:
        return False
    if before == ",":
        return after in ("=", ";")
    if after == "(":
        return in_a_body and before.isidentifier() and before not in _BEFORE_AN_EXPRESSION
    return (before.isidentifier() or before in "*&>.[") and after in ",)=;[:{"


def arguments(source: Source, call: range) -> Iterator[tuple[range, bool]]:
    """What lies between a call's commas, and whether that is surely one whole expression."""
    words, end = source.words, call.stop - 1
    start = 1 + next(index for index in call if source.closing.get(index) == end)
    outline = list(source.outside_brackets(start, end))
    in_angles, is_whole = False, True
    for index in [*outline, end]:
        if words[index] in ("<", ">", "?"):
            in_angles = words[index] == "<"
        elif words[index] == "," or index == end:
            if in_angles and any(words[later] == ">" for later in outline if later > index):
                is_whole = False  # it may be a template's comma
                continue
            is_list = words[start] == "{" or words[index - 1] == "."
            yield range(start, index), is_whole and not is_list
            start, in_angles, is_whole = index + 1, False, True


def lambda_body(source: Source, bracket: int) -> range | None:
    words = source.words
    if words[bracket] != "[" or words[bracket - 1] not in ("=", "(", ",", "return", ";", "{", "}"):
        return None
    ends = {";", ",", ")"}
    for index in source.outside_brackets(bracket, len(words)):
        if words[index] == "{":
            return range(index, source.closing[index] + 1)
        if words[index] == "->":  # the type that it returns may have commas
            ends.discard(",")
        elif words[index] in ends:
            break
    return None
