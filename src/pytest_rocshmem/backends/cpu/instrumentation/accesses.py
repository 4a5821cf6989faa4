"""Tells the detector of every access to memory, and of the local arrays that others may reach."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from ....checker.model import COMPARISONS, Kind, Memory, Reach
from ....compiler import ir
from ....compiler.passes import caches
from ....compiler.passes.accesses import Access
from ....compiler.passes.emitting import FLOAT_BITS, Untranslatable, bytes_of
from ....type_table import NUMBERS
from . import hooks
from .dataflow import Dataflow, value_in
from .sides import report_sides
from .vectors import join_vectors

_COPY = re.compile(r"@llvm\.mem(cpy|move|set)\.")
_ALLOCA = re.compile(rf"  (%{ir.NAME}) = alloca (.*), align \d+")
_FETCHING_CALL = re.compile(rf"@{ir.SHMEM_PRIMITIVE}\d+(get_value|atomic|wait|signal_fetch)E")
_COMPARISON = re.compile(r"  \S+ = icmp (?:samesign )?([us]?)(\w\w) i(\d+) (\S+), ([^,\s]+)")
_ARITHMETIC = ("add", "sub", "mul", "shl", "and", "or", "xor", "sext", "zext", "trunc")
_OPERATORS = {"eq": "==", "ne": "!=", "gt": ">", "ge": ">=", "lt": "<", "le": "<="}
_NO_EXPECTATION = "i32 0", "i32 -1", "i64 0"


def report_accesses(module: ir.Module) -> None:
    join_vectors(module)
    # Or the optimizer would take an address to be in bounds before it is checked.
    module.substitute(r"\bgetelementptr(?: inbounds| nuw| nusw)+", "getelementptr")
    heap = {name for name in ("malloc", "free") if name in module.functions}
    module.rename({name: f"{ir.PRIMITIVE}{name}" for name in heap})
    report_sides(module)
    for function in module.definitions:
        _Function(module, function).instrument()


class _Function:
    def __init__(self, module: ir.Module, function: ir.Function) -> None:
        self._module, self._function, self._flow = module, function, Dataflow(function)
        self._names = (f"%checked.{number}" for number in itertools.count())
        self._buffers: dict[str, str] = {}  # by type, for the values that are being stored
        self._locals = {
            found[1]: found[2]
            for line in function.blocks[0].lines
            if (found := _ALLOCA.match(line)) and len(ir.split(found[2])[0]) == 1
        }
        self._escaping = sorted(self._locals.keys() & self._escapes())

    def instrument(self) -> None:
        blocks = self._function.blocks
        for block in blocks:
            lines = block.lines
            block.lines = [new for at in range(len(lines)) for new in self._replace(lines, at)]
        blocks[0].lines[:0] = (
            f"  {name} = alloca {kind}, align 16" for kind, name in self._buffers.items()
        )
        self._function.blocks = blocks

    def _escapes(self) -> Iterator[str]:
        """The local variables that are reached other than by this function's own offsets."""
        flow = self._flow
        for line in self._function.lines if self._locals else ():
            if access := Access.parse(line):
                pointer = access.pointer.removeprefix("ptr ")
                if flow.origin(pointer) not in self._locals:
                    yield from flow.possible_origins(pointer)
                passed = ir.split(line)[0][:1] if access.opcode == "store" else []
            elif (call := ir.Call.parse(line)) and not call.callee.startswith("@llvm."):
                # The runtime only reads what it takes by reference.
                is_ours = call.callee.startswith(f"@{ir.SHMEM_PRIMITIVE}")
                passed = [a for a in call.arguments if not (is_ours and "dereferenceable" in a)]
            else:
                passed = [line] if " = ptrtoint " in line else []
            for operand in passed:
                for pointer in re.findall(rf"\bptr [^%,]*(%{ir.NAME})", operand):
                    yield from flow.possible_origins(pointer)

    def _replace(self, lines: list[str], index: int) -> Iterator[str]:
        line = lines[index]
        if access := Access.parse(line):
            yield from self._access(access, lines, index)
        elif _COPY.search(line) and (call := ir.Call.parse(line)):
            yield from self._copy(call, line)
        elif (alloca := _ALLOCA.match(line)) and alloca[1] in self._escaping:
            sizes = ir.size_of(alloca[2]), hooks.element_size(alloca[2])
            yield line
            yield self._hook(
                "variable", "", f"ptr {alloca[1]}", *sizes, f"i32 {Memory.LOCAL:d}", "ptr null"
            )
        else:
            if line.startswith("  ret "):
                yield from (self._hook("local_ends", "", f"ptr {one}") for one in self._escaping)
            elif _FETCHING_CALL.search(line) and (call := ir.Call.parse(line)) and call.result:
                use = self._flow.is_used(call.result) + (call.result in self._flow.polls)
                yield from [self._hook("result_use", line, f"i32 {use}")] if use else []
            yield line

    def _hook(self, name: str, line: str, *arguments: str) -> str:
        return hooks.call(self._module, name, *arguments, at=line)

    def _where(self, pointer: str, size: str) -> tuple[str, str, str]:
        return f"ptr {pointer}", f"ptr {self._flow.origin(pointer)}", size

    def _is_private(self, pointer: str) -> bool:
        origin = self._flow.origin(pointer)
        return self._flow.opcodes.get(origin) == "alloca" and origin not in self._escaping

    def _check_bounds(self, pointer: str, size: str, kind: Kind, line: str) -> Iterator[str]:
        """All that an access to a private variable needs."""
        origin = self._flow.origin(pointer)
        if origin in self._locals and origin != pointer:
            sizes = ir.size_of(self._locals[origin]), hooks.element_size(self._locals[origin])
            where = self._where(pointer, size)
            yield self._hook("check_local", line, *where, hooks.how(kind), *sizes)

    def _access(self, access: Access, lines: list[str], index: int) -> Iterator[str]:
        line, flow = lines[index], self._flow
        pointer, size = access.pointer.removeprefix("ptr "), _stored_size(access.type)
        kind, reach = self._classify(access, line)
        if self._is_private(pointer):
            yield from self._check_bounds(pointer, size, kind, line)
            yield line
            return
        where, result = self._where(pointer, size), access.result or ""
        operation = re.search(r"= atomicrmw (?:volatile )?(\w+)|$", line)
        assert operation
        polls, uses = kind is not Kind.LOAD and result in flow.polls, flow.is_used(result)
        how = hooks.how(
            kind,
            reach,
            polls=polls,
            uses=uses,
            adds=operation[1] in ("add", "or"),
            replaces=operation[1] == "xchg" and not uses,
            real=any(real in access.type for real in FLOAT_BITS),
            **(hooks.order_of(line) if access.atomic else {}),
        )
        is_word = re.fullmatch(r"i(8|16|32|64)|ptr|float|double", access.type)
        is_data = not polls and caches.mark_of(self._module, line) == "nontemporal"
        plain = size.removeprefix("i64 ") if kind <= Kind.STORE else ""
        if kind is Kind.LOAD and result in flow.spins:
            yield self._hook("poll", line, access.pointer, size)
        if access.opcode == "store":
            value = re.sub(r"^store (atomic )?(volatile )?", "", ir.split(line)[0][0])
            buffer = f"ptr {self._buffers.setdefault(access.type, next(self._names))}"
            yield f"  store {value}, {buffer}, align 16"
            if plain in hooks.PLAIN_SIZES:
                yield self._hook(f"store{plain}", line, *where[:2], buffer)
            else:
                yield self._hook("write", line, *where, how, buffer)
        elif plain in hooks.PLAIN_SIZES:
            yield from (self._hook(f"load{plain}", line, *where[:2]), line)
        elif kind is Kind.LOAD:
            yield from (self._hook("read", line, *where, how), line)
        elif kind is Kind.ATOMIC_UPDATE or (is_word and not is_data and result not in flow.guesses):
            earlier: list[str] = []
            expected = self._expectation(lines, index, earlier) if access.opcode == "load" else None
            yield from (*earlier, self._hook("atomic_begins", line, *where, how), line)
            yield self._hook("atomic_ends", line, where[0], size, *(expected or _NO_EXPECTATION))
        else:
            yield from (self._hook("read", line, *where, how), line)

    def _classify(self, access: Access, line: str) -> tuple[Kind, Reach]:
        stores = access.opcode == "store"
        if access.opcode not in ("load", "store"):
            return Kind.ATOMIC_UPDATE, hooks.reach_of(line)
        if access.atomic:
            return Kind.ATOMIC_STORE if stores else Kind.ATOMIC_LOAD, hooks.reach_of(line)
        if mark := caches.mark_of(self._module, line):
            return Kind.BYPASSING_STORE if stores else Kind.BYPASSING_LOAD, hooks.reach_named(mark)
        if access.result in self._flow.guesses:
            return Kind.ATOMIC_LOAD, Reach.SYSTEM
        if access.volatile:
            return Kind.VOLATILE_STORE if stores else Kind.VOLATILE_LOAD, Reach.SYSTEM
        return Kind.STORE if stores else Kind.LOAD, Reach.SYSTEM

    def _copy(self, call: ir.Call, line: str) -> Iterator[str]:
        dest, source, length = map(value_in, call.arguments[:3])
        if call.arguments[2].startswith("i32"):
            narrow, length = length, next(self._names)
            yield f"  {length} = zext i32 {narrow} to i64"
        size, fills = f"i64 {length}", call.arguments[1].startswith("i8")
        volatile = call.arguments[-1] == "i1 true"
        reading = Kind.VOLATILE_LOAD if volatile else Kind.COPY_SOURCE
        writing = Kind.VOLATILE_STORE if volatile else Kind.COPY_DEST
        if not fills and self._is_private(source):
            yield from self._check_bounds(source, size, reading, line)
        elif not fills:
            aligned = re.search(r" align (\d+) ", call.arguments[1])
            how = hooks.how(reading, alignment=int(aligned[1]) if aligned else 1)
            yield self._hook("read", line, *self._where(source, size), how)
        if self._is_private(dest):
            yield from (*self._check_bounds(dest, size, writing, line), line)
        else:
            hook, contents = ("fill", f"i8 {source}") if fills else ("write", f"ptr {source}")
            yield self._hook(hook, line, *self._where(dest, size), hooks.how(writing), contents)

    def _expectation(
        self, lines: list[str], index: int, earlier: list[str]
    ) -> tuple[str, str, str] | None:
        """The comparison that is the only use of a load. `earlier` gets what it needs first."""
        result = lines[index].split()[0]
        later = lines[index + 1 :] if self._flow.mentions[result] == 2 else []
        comparisons = (found for line in later if (found := _COMPARISON.match(line)))
        if not (found := next((one for one in comparisons if result in one.groups()), None)):
            return None
        sign, name, bits, left, right = found.groups()
        operator = _OPERATORS[name]
        if right == result:
            right, operator = left, operator.translate(str.maketrans("<>", "><"))
        if not (operand := self._recompute(right, later, earlier)):
            return None
        if bits != "64":
            narrow, operand = operand, next(self._names)
            earlier.append(f"  {operand} = zext i{bits} {narrow} to i64")
        number = NUMBERS.index(f"{'' if sign == 's' else 'u'}int{bits}")
        return f"i32 {number}", f"i32 {COMPARISONS.index(operator)}", f"i64 {operand}"

    def _recompute(self, value: str, later: list[str], earlier: list[str]) -> str | None:
        """The same value from before the lines `later`, if arithmetic can give it there."""
        line = self._flow.lines.get(value)
        if line not in later:
            return value
        if self._flow.opcodes[value] not in _ARITHMETIC:
            return None
        computation = line.partition(" = ")[2]
        names = re.findall(rf"%{ir.NAME}", computation)
        copies = {name: self._recompute(name, later, earlier) or "" for name in names}
        if not all(copies.values()):
            return None
        computation = re.sub(rf"%{ir.NAME}", lambda use: copies[use[0]], computation)
        earlier.append(f"  {(copy := next(self._names))} = {computation}")
        return copy


def _stored_size(type_name: str) -> str:
    """Without the padding that an array of the type would have, as after an i24."""
    try:
        return f"i64 {bytes_of(type_name)}"
    except Untranslatable:  # a struct or an array
        return ir.size_of(type_name)
