"""Cuts a module down to some of its kernels, and decides what it exports."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .. import ir

_LINKAGE = re.compile(
    r"\b(private|internal|available_externally|linkonce(_odr)?|weak(_odr)?|common"
    r"|dso_local|hidden|protected) "
)


def with_linkage(text: str, linkage: str) -> str:
    """`text` is a function's opening, or what follows a variable's name."""
    keyword = "define " * text.startswith("define ")
    text = text.removeprefix(keyword)
    while known := _LINKAGE.match(text):
        text = text[known.end() :]
    return f"{keyword}{linkage} {text}"


def drop_comdats(module: ir.Module) -> None:
    """ir.Module does not keep their definitions. Weak linkage joins the copies just as well."""
    module.substitute(rf",? comdat(\(\${ir.NAME}\))?(?=,| |$)", "")


def export_name(symbol: str) -> str:
    """A name that all assemblers take."""
    return re.sub(r"\W", lambda mark: f"_{ord(mark[0]):x}", symbol.strip('"'), flags=re.ASCII)


def select(module: ir.Module, exported: Iterable[str]) -> None:
    """Keeps these kernels and variables, under their export names, and all that they reach."""
    roots = set(exported)
    needed = module.reachable(roots)
    module.functions = {name: one for name, one in module.functions.items() if name in needed}
    module.variables = {name: one for name, one in module.variables.items() if name in needed}
    drop_comdats(module)
    for function in module.definitions:
        linkage = "protected" if function.name in roots else "internal"
        function.opening = with_linkage(function.opening, linkage)
    for name, value in module.variables.items():
        if not value.startswith("external "):
            module.variables[name] = with_linkage(
                value, "protected" if name in roots else "internal"
            )
    module.rename({name: export_name(name) for name in roots})
