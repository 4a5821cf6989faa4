"""The edits that __shared__ variables need. The preprocessor has made them thread_local."""

from __future__ import annotations

from collections.abc import Iterator

from ..expressions import NUMBER_KEYWORDS
from ..source import Edit, Source
from ..statements import statement_at, statement_start

_DYNAMIC_SHARED = "pytest_rocshmem_dynamic_shared"
DYNAMIC_SHARED_DEFINITION = f"""
alignas(256) __thread char {_DYNAMIC_SHARED}[65536];
struct PytestRocshmemDynamicShared {{
  template <class T> operator T&() const {{ return *reinterpret_cast<T*>({_DYNAMIC_SHARED}); }}
}};
"""


def dynamic_shared_edits(source: Source) -> Iterator[Edit]:
    """`extern __shared__ T name[];` becomes a name for the workgroup's one buffer."""
    words = source.words
    for index, word in enumerate(words):
        if word != "extern":
            continue
        declaration = []
        for i in source.outside_brackets(index, len(words)):
            declaration.append(i)
            if words[i] in (";", "{"):
                break
        shared = [i for i in [index - 1, *declaration] if words[i] == "thread_local"]
        brackets = [i for i in declaration if words[i : i + 2] == ["[", "]"]]
        if not shared or not brackets:
            continue
        name, end = brackets[0] - 1, declaration[-1]
        if index in source.in_bodies:
            yield source.replacing(index, "")
            yield source.replacing(shared[0], "")
            yield source.replacing(name, f"(&{words[name]})")
            yield source.replacing(end, " = ::PytestRocshmemDynamicShared();")
        else:
            yield source.replacing(shared[0], "__thread")
            yield source.replacing(end, f' asm("{_DYNAMIC_SHARED}");')


def alignments_first(source: Source) -> Iterator[Edit]:
    """g++ ignores the alignas in `__shared__ alignas(16) char bytes[64];`."""
    words = source.words
    for index, word in enumerate(words):
        if word == "alignas" and words[index - 1] == "thread_local":
            specifier = range(index, source.closing[index + 1] + 1)
            start = source.tokens[statement_start(source, index)].start
            yield start, start, " ".join(words[i] for i in specifier)
            yield from (source.replacing(i, "") for i in specifier)


def refuse_initialized_shared(source: Source) -> Iterator[Edit]:
    words = source.words
    for index in (index for index, word in enumerate(words) if word == "thread_local"):
        statement = statement_at(source, statement_start(source, index)).tokens
        outline = list(source.outside_brackets(index, statement.stop))
        # A class may have empty braces.
        is_number = words[index + 1] in NUMBER_KEYWORDS
        has_value = any(
            source.is_assignment(i)
            or (_is_an_initializer(source, i) and (is_number or words[i + 1] != "}"))
            for i in outline
        )
        if has_value and "shared" in source.attributes(statement):
            end = source.tokens[statement.stop - 1].end
            message = "A __shared__ variable can have no initializer. Have a thread assign it."
            yield end, end, f'static_assert(false, "{message}");'


def _is_an_initializer(source: Source, brace: int) -> bool:
    """Other braces hold the members of a struct, and a name follows them."""
    return source.words[brace] == "{" and source.words[source.closing[brace] + 1] in (";", ",")
