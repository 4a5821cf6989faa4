"""Prepares preprocessed HIP for nvcc. Edits stay within their line, so line numbers survive."""

from __future__ import annotations

import re

from ..assembly import refuse_assembly
from ..convergence import mark_progress
from ..source import Source

# Those that take whichever lanes are there, as include/waves.h spells them. The others
# name their lanes, and the GPU waits for those.
_WAVE_OPERATION = re.compile(
    r"__shfl(_up|_down|_xor)?|__ballot64|pytest_rocshmem_(any|all)|__activemask"
    r"|__builtin_amdgcn_wave_barrier"
)
_AMD_INSTRUCTION = r"^(\s|\\[nt])*(s|v|ds|global|flat|buffer|scratch|image)_\w+"


def rewrite(source: Source) -> str:
    refuse_assembly(source, "nvshmem", _AMD_INSTRUCTION)
    operations = source.names_like(_WAVE_OPERATION)
    return source.edited(mark_progress(source, operations, handed_over=True))
