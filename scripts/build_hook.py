"""Builds the cpu backend's runtime as the package is installed, so that no test waits for it."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BuildRuntime(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, str(Path(self.root, "src")))
        from pytest_rocshmem.backends.cpu.runtime_build import Compiler, prebuild_runtime
        from pytest_rocshmem.errors import CompileError, SetupError

        # The other backends need no C++ compiler. A run on cpu tries again, and says what is wrong.
        with suppress(CompileError, SetupError, OSError):
            runtime = prebuild_runtime(Compiler.find())
            build_data["artifacts"].append(f"/{runtime.relative_to(self.root)}")
            build_data.update(pure_python=False, infer_tag=True)
