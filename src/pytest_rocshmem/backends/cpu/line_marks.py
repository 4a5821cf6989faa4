"""Makes device code note each line of the user's that it runs, for --rocshmem-cov."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

from ...checker.coverage import HITS, LINES
from ...checker.locations import Line
from ...compiler import debug_info, definitions, ir
from ...compiler.frontend import Frontend, Options
from ...compiler.snapshot import Watched
from ...compiler.templates import DUMP_AST

_LISTS = f"!{LINES}"  # one for each of the files that were linked
_MARK = f"{ir.PRIMITIVE}line_runs"
_SYSTEM = (Path("/usr/include"), Path("/usr/lib"))
_DOES_NOTHING = re.compile(r"  (\S+ = (phi|alloca) |unreachable| +#dbg_)")


class ListingFrontend(Frontend):
    """Adds to a file's IR a list of all its lines, of which a binary may have only some."""

    def __init__(self, plain: Frontend) -> None:
        self._plain, self.driver, self.installed = plain, plain.driver, plain.installed
        self.identity = plain.identity, LINES

    def command(self, *arguments: str) -> list[str]:
        return self._plain.command(*arguments)

    def for_host(self) -> Frontend:
        return self._plain.for_host()

    def precompiled_inputs(self) -> list[Watched]:
        return self._plain.precompiled_inputs()

    def run(self, unit: Path, options: Options, *arguments: str) -> str:
        __tracebackhide__ = True
        text = self._plain.run(unit, options, *arguments)
        if "-emit-llvm" not in arguments:
            return text
        module, listed = ir.Module(text), _as_text(self._all_lines(unit, options, arguments))
        node = module.add_metadata(f'!{{!"{ir.escape(listed)}"}}')
        module.metadata[_LISTS] = f"!{{{node}}}"
        return str(module)

    def _all_lines(self, unit: Path, options: Options, arguments: Sequence[str]) -> set[Line]:
        __tracebackhide__ = True
        # Otherwise Clang leaves out the static and inline functions that nothing calls.
        whole = ir.Module(self._plain.run(unit, options, *arguments, "-femit-all-decls", "-w"))
        lines, finder = set[Line](), _LineFinder(whole)
        for function in whole.definitions:
            lines.update(finder.heading(function))
            lines.update(*(finder.lines_in(function, block) for block in _reachable(function)))
        others = [folder.resolve() for folder in (*self.installed, *_SYSTEM, unit.parent)]

        @cache
        def is_the_users(file: str) -> bool:
            return Path(file).is_file() and not any(map(Path(file).is_relative_to, others))

        # Of a template that has no instance, there is only the line that names it.
        found = definitions.device_functions(self._plain.run(unit, options, *DUMP_AST, "-w"))
        named = {Line(os.path.realpath(unit.parent / file), number) for file, number in set(found)}
        return {
            line
            for line in lines | named
            if is_the_users(line.file) and (line in lines or not _is_in_macro(line))
        }


class _LineFinder:
    def __init__(self, module: ir.Module) -> None:
        self._module, self._real_path = module, cache(os.path.realpath)

    def line_of(self, function: ir.Function, instruction: str) -> Line | None:
        if not ir.location(instruction) or _DOES_NOTHING.match(instruction):
            return None
        return self._place(function, instruction)

    def heading(self, function: ir.Function) -> list[Line]:
        """The line that names it, if it has one."""
        line = debug_info.subprogram(self._module, function) and self._place(function, "")
        return [line] if isinstance(line, Line) else []

    def _place(self, function: ir.Function, instruction: str) -> Line | None:
        file, _, number = debug_info.place(self._module, function, instruction).rpartition(":")
        return Line(self._real_path(file), int(number)) if int(number) else None

    def lines_in(self, function: ir.Function, block: ir.Block) -> dict[Line, str]:
        """Each with one of its instructions."""
        return {line: one for one in block.lines if (line := self.line_of(function, one))}


class Marker:
    """Until `finish`, a mark is a call that touches no memory, so no other pass heeds it."""

    def __init__(self, module: ir.Module) -> None:
        lists = (module.metadata[node] for node in re.findall(r"!\d+", module.metadata.pop(_LISTS)))
        lines = {Line(*one) for text in lists for one in json.loads(ir.unescape(text[4:-2]))}
        self._numbers = {line: number for number, line in enumerate(sorted(lines))}
        self._finder = _LineFinder(module)
        self._at_first = {
            (function.name, block.label): self._finder.lines_in(function, block)
            for function in module.definitions
            for block in function.blocks
        }

    def mark(self, module: ir.Module) -> None:
        module.declare(f"void @{_MARK}(i64) nounwind memory(none)")
        for function in module.definitions:
            blocks = function.blocks
            for block in blocks:
                block.lines = list(self._with_marks(function, block, block is blocks[0]))
            function.blocks = blocks

    def _with_marks(self, function: ir.Function, block: ir.Block, is_first: bool) -> Iterator[str]:
        lines = [self._finder.line_of(function, instruction) for instruction in block.lines]
        # A built-in that means nothing here has left no instruction. It counts with its block.
        at_first = self._at_first.get((function.name, block.label), {})
        gone = [(line, instruction) for line, instruction in at_first.items() if line not in lines]
        marked, heading = set[Line](), self._finder.heading(function)
        for index, (line, instruction) in enumerate(zip(lines, block.lines, strict=True)):
            is_last = index == len(lines) - 1
            others = [(one, instruction) for one in heading if is_first and (line or is_last)]
            for due, place in [(line, instruction), *others, *(gone if is_last else ())]:
                if due and due in self._numbers and due not in marked:
                    marked.add(due)
                    yield f"  call void @{_MARK}(i64 {self._numbers[due]}){ir.location(place)}"
            yield instruction

    def finish(self, module: ir.Module) -> None:
        listed = _as_text(self._numbers) + b"\0"
        module.variables[LINES] = f'protected constant [{len(listed)} x i8] c"{ir.escape(listed)}"'
        module.variables[HITS] = "protected global ptr null"
        mark = ir.Function("define internal void", _MARK, ["i64 %line"], " alwaysinline nounwind")
        mark.lines = [  # it stores only once, or the processors would fight over the table
            f"  %table = load ptr, ptr @{HITS}",
            "  %hit = getelementptr i8, ptr %table, i64 %line",
            "  %before = load atomic i8, ptr %hit monotonic, align 1",
            "  %is_first = icmp eq i8 %before, 0",
            "  br i1 %is_first, label %first, label %done",
            "first:",
            "  store atomic i8 1, ptr %hit monotonic, align 1",
            "  br label %done",
            "done:",
            "  ret void",
        ]
        module.add(mark)


def _is_in_macro(line: Line) -> bool:
    """Code counts where a macro is used, but the syntax tree says where it is defined."""
    before = Line(line.file, line.number - 1).text if line.number > 1 else ""
    return before.endswith("\\") or bool(re.match(r"#\s*define", line.text))


def _reachable(function: ir.Function) -> list[ir.Block]:
    blocks = function.blocks
    return [blocks[at] for at in ir.closure([0], ir.successor_numbers(blocks).__getitem__)]


def _as_text(lines: Iterable[Line]) -> bytes:
    return json.dumps(sorted(lines)).encode()
