"""Names the inline assembly that a backend cannot run, which its own assembler would not."""

from __future__ import annotations

import re

from ..errors import CompileError
from .source import Source


def refuse_assembly(source: Source, backend: str, foreign: str) -> None:
    """`foreign` is a pattern to search for in the instructions."""
    words = source.words
    for function in source.functions:
        for index in function.body:
            if words[index] in ("asm", "__asm", "__asm__") and "(" in words[index : index + 4]:
                instruction = words[words.index("(", index) + 1]
                if re.search(foreign, instruction[1:-1]):
                    token = source.tokens[index]
                    raise CompileError(
                        f"{token.file}:{token.line}: error: inline assembly, {instruction}, cannot "
                        f"run on the {backend} backend. Put it under #ifdef "
                        "__HIP_DEVICE_COMPILE__, with portable code in the #else."
                    )
