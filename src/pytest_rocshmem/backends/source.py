"""Finds the user's functions and device variables in preprocessed HIP.

This is no C++ parser. It follows brackets, which is enough to tell what is declared where.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

_PLUGIN = str(Path(__file__).parent)
_LINE_MARKER = re.compile(r'^# (\d+) "((?:[^"\\]|\\.)*)"([ \d]*)\n', re.MULTILINE)
_TOKEN = re.compile(
    r"""^[ \t]*\#.*
    | (?:u8|[uUL])?R"([^(]*)\((?s:.*?)\)\1"
    | "(?:[^"\\\n]|\\.)*"
    | \d[\w.']*
    | '(?:[^'\\\n]|\\.)*'
    | \w+ | :: | -> | \S""",
    re.MULTILINE | re.VERBOSE,
)
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_SPECIFIERS = {"__attribute__", "alignas", "decltype", "__declspec", "noexcept"}
_NOT_A_PLAIN_VARIABLE = {
    "extern",
    "template",
    "thread_local",
    "operator",
    "typedef",
    "using",
    "namespace",
}
TYPE_KEYWORDS = {"struct", "class", "union", "enum"}

Edit = tuple[int, int, str]  # replaces this span of the text


class Token(NamedTuple):
    text: str
    start: int
    file: str
    line: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Function:
    name: str  # with its namespaces
    header: range  # of tokens
    body: range  # from its opening brace to after its closing one; empty if there is none
    is_kernel: bool
    is_template: bool


class Source:
    def __init__(self, text: str, unit: Path) -> None:
        self.text = text
        self.user_files: set[str] = set()
        self.installed_files: set[str] = set()
        self.tokens = list(self._user_tokens({str(unit), unit.name}))
        self.words = [token.text for token in self.tokens]
        self.closing = self._match_brackets()
        self.functions: list[Function] = []
        self.free_functions: list[str] = []  # other than kernels, with their namespaces
        self.variables: list[str] = []  # of the device, with their namespaces
        self.host_variables: list[int] = []  # their names' tokens
        self._scan(0, len(self.tokens), "", in_class=False)

    def _user_tokens(self, unit: set[str]) -> Iterator[Token]:
        markers = list(_LINE_MARKER.finditer(self.text))
        names: dict[str, str] = {}
        ends = [marker.start() for marker in markers[1:]] + [len(self.text)]
        for marker, end in zip(markers, ends, strict=True):
            if marker[2] not in names:
                names[marker[2]] = file = _unescape(marker[2])
                if "3" in marker[3]:
                    self.installed_files.add(file)
                elif (
                    file not in unit
                    and not file.startswith(("<", _PLUGIN))
                    and Path(file).is_file()
                ):
                    self.user_files.add(file)
            file = names[marker[2]]
            if file in self.installed_files or file in unit or file.startswith(("<", _PLUGIN)):
                continue
            line, position = int(marker[1]), marker.end()
            for match in _TOKEN.finditer(self.text, position, end):
                line += self.text.count("\n", position, match.start())
                position = match.start()
                if not match[0].lstrip().startswith("#"):
                    yield Token(match[0], position, file, line)

    def _match_brackets(self) -> dict[int, int]:
        """An unclosed bracket runs to the end; the compiler will say what is wrong."""
        closing, open_brackets = {}, []
        for index, word in enumerate(self.words):
            if word in _CLOSERS:
                open_brackets.append(index)
                closing[index] = len(self.words) - 1
            elif open_brackets and word == _CLOSERS[self.words[open_brackets[-1]]]:
                closing[open_brackets.pop()] = index
        return closing

    @cached_property
    def in_bodies(self) -> set[int]:
        """The tokens that lie in a function's body."""
        return {index for function in self.functions for index in function.body}

    def edited(self, edits: Iterable[Edit]) -> str:
        pieces: list[str] = []
        position = 0
        for start, end, text in sorted(edits, key=lambda edit: edit[:2]):
            pieces += self.text[position:start], text
            position = end
        return "".join([*pieces, self.text[position:]])

    def replacing(self, index: int, text: str) -> Edit:
        return self.tokens[index].start, self.tokens[index].end, text

    def names_like(self, pattern: re.Pattern[str]) -> set[str]:
        return set(filter(pattern.fullmatch, set(self.words)))

    def outside_brackets(self, start: int, end: int) -> Iterator[int]:
        """The tokens' indices, where an opening bracket stands for all that it encloses."""
        while start < end:
            yield start
            start = self.closing.get(start, start) + 1

    def is_assignment(self, index: int) -> bool:
        words = self.words
        return words[index] == "=" and words[index - 1] not in "=!<>" and words[index + 1] != "="

    def attributes(self, header: range) -> dict[str, range]:
        """Each attribute's name, and the tokens of its arguments."""
        found = {}
        for index in self.outside_brackets(header.start, header.stop):
            if self.words[index : index + 3] == ["__attribute__", "(", "("]:
                for name in self.outside_brackets(index + 3, self.closing[index + 2]):
                    found[self.words[name]] = range(name + 2, self.closing.get(name + 1, name))
        return found

    def _scan(self, start: int, end: int, scope: str, in_class: bool) -> None:
        for index in self.outside_brackets(start, end):
            word = self.words[index]
            if word not in (";", "{"):
                continue
            header = range(start, index)
            outline = self._outline(header)
            words = [self.words[i] for i in outline]
            body = range(index, self.closing.get(index, index - 1) + 1)
            if word == ";":
                self._note_declaration(header, outline, scope, in_class)
            elif "namespace" in words or (words[:1] == ["extern"] and words[-1].startswith('"')):
                name = (
                    "".join(words[words.index("namespace") + 1 :]) if "namespace" in words else ""
                )
                self._scan(index + 1, body.stop - 1, scope + name + "::" * bool(name), False)
            elif "(" in words and ":" in words[words.index("(") :] and words[-1] not in "({.":
                continue  # a member's braces, ahead of a constructor's body
            elif "(" in words and (
                "operator" in words or not any(map(self.is_assignment, outline))
            ):
                self._note_function(header, outline, body, scope, in_class)
            else:
                if {"struct", "class", "union"} & set(words) and "=" not in words:
                    self._scan(index + 1, body.stop - 1, scope, in_class=True)
                continue
            start = max(body.stop, index + 1)

    def _outline(self, header: range) -> list[int]:
        """A declaration without its attributes, its template parameters and what brackets hold."""
        outline, depth, skip = [], 0, False
        for index in self.outside_brackets(header.start, header.stop):
            word = self.words[index]
            if word == "<" and (depth or self.words[index - 1] == "template"):
                depth += 1
            elif depth:
                depth -= word == ">"
            elif word not in _SPECIFIERS and not (skip and word == "("):
                outline.append(index)
            skip = word in _SPECIFIERS
        return outline

    def _note_function(
        self, header: range, outline: list[int], body: range, scope: str, in_class: bool
    ) -> None:
        words = [self.words[i] for i in outline]
        words = words[: words.index("(")]
        is_kernel = "global" in self.attributes(header) and "void" in words and not in_class
        if is_kernel:
            parts = words[words.index("void") + 1 :]
            name = scope + spell(" ".join(w for w in parts if w not in ("static", "inline")))
        else:
            name = words[-1] if words else ""
            if not in_class and words[-2:-1] != ["::"]:
                self.free_functions.append(scope + name)
        is_template = "template" in words and not name.endswith(">")
        self.functions.append(Function(name, header, body, is_kernel, is_template))

    def _note_declaration(
        self, header: range, outline: list[int], scope: str, in_class: bool
    ) -> None:
        words = [self.words[i] for i in outline]
        attributes = self.attributes(header)
        if "global" in attributes and words[:1] == ["template"] and "(" in words:
            if words[words.index("(") - 1] == ">":  # an explicit instantiation
                self._note_function(header, outline, range(0), scope, in_class)
            return
        declarator = set(takewhile(lambda word: word != "=", words))
        is_constant = "constexpr" in declarator or ("const" in declarator and "*" not in declarator)
        if in_class or is_constant or "shared" in attributes or _NOT_A_PLAIN_VARIABLE & set(words):
            return
        names = list(self._declared_names(outline))
        if "device" in attributes:
            self.variables += (scope + self.words[name] for name in names)
        elif not attributes:
            self.host_variables += (name for name in names if self.words[name - 1] != "const")

    def _declared_names(self, outline: list[int]) -> Iterator[int]:
        words = [self.words[i] for i in outline]
        depth, in_initializer = 0, False
        for index, word, following in zip(outline, words, [*words[1:], ";"], strict=False):
            if in_initializer:
                in_initializer = word != ","
            elif word == "(":
                return
            elif word == "=":
                in_initializer = True
            else:
                depth += (word == "<") - (word == ">")
                names_a_type = TYPE_KEYWORDS & set(words) and (
                    following == "{" or self.words[index - 1] in {*TYPE_KEYWORDS, ":"}
                )
                if word.isidentifier() and not depth and following in ";,=[{" and not names_a_type:
                    yield index


def spell(name: str) -> str:
    """One spelling for a kernel's name, however it is spaced."""
    return re.sub(r" ?([^\w ]) ?", r"\1", " ".join(name.split())).removeprefix("::")


def _unescape(quoted: str) -> str:
    return os.fsdecode(os.fsencode(quoted).decode("unicode_escape").encode("latin-1"))
