"""All the plugin's uses of llvmlite. It is slow to import, so only a build imports this."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from llvmlite import binding

from . import ir

binding.initialize_all_targets()
binding.initialize_all_asmprinters()
# In a loop that is marked as parallel, this could reorder the accesses of a single iteration.
binding.set_option("", "--enable-interleaved-mem-accesses=false")

AMD = "amdgcn-amd-amdhsa"


@cache
def machine(triple: str, processor: str = "", features: str = "", level: int = 2) -> Any:
    return binding.Target.from_triple(triple).create_target_machine(
        processor, features, opt=level, reloc="pic", codemodel="small"
    )


def host_machine(level: int) -> Any:
    # The processor's own conversions to bfloat16 flush small numbers to zero, and a GPU's do not.
    features = binding.get_host_cpu_features()
    features.update(dict.fromkeys(features.keys() & {"avx512bf16", "avxneconvert"}, False))
    triple, processor = binding.get_process_triple(), binding.get_host_cpu_name()
    return machine(triple, processor, features.flatten(), level)


def target_lines(target: Any) -> list[str]:
    return [f'target datalayout = "{target.target_data}"', f'target triple = "{target.triple}"']


def bitcode(module: ir.Module) -> bytes:
    return bytes(_linked(module, ()).as_bitcode())


def inline(module: ir.Module, libraries: Iterable[Path]) -> ir.Module:
    """Inlines what is marked for it, and turns local variables into values.

    No access to other memory is merged, dropped or moved, and blocks stay in the source's order.
    """
    linked, passes = _linked(module, libraries), binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_always_inliner_pass()
    passes.add_sroa_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(linked, _builder(machine(AMD), 0))
    return ir.Module(str(linked))


def optimize(
    module: ir.Module,
    libraries: Iterable[Path],
    target: Any,
    level: int,
    stand_in: Callable[[str, str], str | None] | None = None,
) -> Any:
    """`stand_in` may replace an intrinsic afterwards. It gets its declaration and a new name."""
    context = binding.create_context()
    linked, builder = _linked(module, libraries, context), _builder(target, level)
    own = {function.name for function in module.definitions}
    for function in linked.functions:
        if not function.is_declaration and function.name not in own:
            function.linkage = "internal"
    builder.getModulePassManager().run(linked, builder)
    if stand_in:
        for intrinsic in [one for one in linked.functions if one.name.startswith("llvm.")]:
            name = f"instead.of.{intrinsic.name}"
            if text := stand_in(str(intrinsic), name):
                intrinsic.name = name
                _link(linked, binding.parse_assembly(text, context))
                linked.get_function(name).linkage = "internal"
        passes = binding.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.run(linked, _builder(target, 0))
    return linked


def sizes(module: ir.Module, types: dict[str, str], target: Any = None) -> dict[str, int]:
    """The size in bytes of each type, on an AMD GPU unless there is a target."""
    if not types:
        return {}
    variables = (f"@{index} = external global {one}" for index, one in enumerate(types.values()))
    probe = binding.parse_assembly("\n".join([*module.types, *variables]), binding.create_context())
    layout = (target or machine(AMD)).target_data
    found = [layout.get_abi_size(one.global_value_type) for one in probe.global_variables]
    return dict(zip(types, found, strict=True))


def instruction_types(module: ir.Module, functions: Collection[str]) -> dict[str, list[str]]:
    """For each of these functions, the types of its instructions in their order."""
    if not functions:
        return {}
    parsed = binding.parse_assembly(str(module), binding.create_context())
    return {
        name: [
            str(instruction.type).partition(" = type ")[0]
            for block in parsed.get_function(name).blocks
            for instruction in block.instructions
        ]
        for name in functions
    }


def _linked(module: ir.Module, libraries: Iterable[Path], context: Any = None) -> Any:
    context = context or binding.create_context()
    linked = binding.parse_assembly(str(module), context)
    for path in libraries:
        _link(linked, binding.parse_bitcode(path.read_bytes(), context))
    linked.verify()
    return linked


def _link(linked: Any, library: Any) -> None:
    library.triple, library.data_layout = linked.triple, linked.data_layout
    linked.link_in(library)


def _builder(target: Any, level: int) -> Any:
    tuning = binding.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization = tuning.slp_vectorization = level > 1
    return binding.create_pass_builder(target, tuning)
