"""Tells calls, values and lambdas from declarations, by the tokens around a name."""

from __future__ import annotations

from collections.abc import Iterator

from .source import TYPE_KEYWORDS, Source
from .statements import statement_start

_BEFORE_AN_EXPRESSION = {"return", "else", "do"}
_BEFORE_A_TYPE = {*TYPE_KEYWORDS, "typename", "using", "namespace", "new"}
NUMBER_KEYWORDS = {"char", "short", "int", "long", "unsigned", "float", "double", "bool"}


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


def value_around(source: Source, name: int) -> range | None:
    """The tokens of `space::name`, if that is surely not a declaration or a member."""
    words, start = source.words, name
    while words[start - 1] == "::":
        qualified = (
            words[start - 2].isidentifier() and words[start - 2] not in _BEFORE_AN_EXPRESSION
        )
        start -= 1 + qualified
    earlier, before, after = words[start - 2], words[start - 1], "".join(words[name + 1 : name + 2])
    if before in ("*", "&", ">", ","):
        after_a_type = earlier.isidentifier() or earlier in "*&>" or before == ","
        is_sure = not after_a_type or after not in ",)]=;[{(:"
    elif before == "[":
        is_sure = earlier not in ("auto", "&") and after != "="
    elif before == "(":
        is_sure = earlier != "decltype"
    else:
        is_sure = before in _BEFORE_AN_EXPRESSION or not (
            before.isidentifier() or before in (".", "->")
        )
    return range(start, name + 1) if is_sure and after != "::" else None


def is_a_value(source: Source, name: int) -> bool:
    """Whether a function's name stands here without being called."""
    for index in source.outside_brackets(name + 1, len(source.words)):
        if source.words[index] in ("(", ";") or source.words[name + 1] != "<":
            return source.words[index] != "("
    return True


def indirect_calls(source: Source) -> set[int]:
    """The name in `variable(...)`, and the last bracket of `(*f)()`, `f[i]()` or `Functor{}()`."""
    words = source.words
    variables = {
        words[index] for index in range(1, len(words) - 1) if _may_declare_a_variable(source, index)
    }
    brackets = [index for index in source.in_bodies if words[index] == "("]
    names = (index - 1 for index in brackets if words[index - 1] in variables)
    after_a_value = (index for index in brackets if words[index - 1] in (")", "]", "}"))
    return {*after_a_value, *(name for name in names if is_a_call(source, name))}


def _may_declare_a_variable(source: Source, name: int) -> bool:
    before, word, after = source.words[name - 1 : name + 2]
    if not word.isidentifier() or word in NUMBER_KEYWORDS or before in _BEFORE_A_TYPE:
        return False
    if before == ",":
        return after in ("=", ";")
    if after == "(":
        follows_a_type = before.isidentifier() and before not in _BEFORE_AN_EXPRESSION
        return follows_a_type and name in source.in_bodies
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
