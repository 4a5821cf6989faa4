"""Loaded files, and what each name in them stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from ..compiler.declarations import VariableDeclaration
from ..errors import CompileError, UnknownKernelError
from ..shmem.array import Allocation, Array
from ..shmem.layout import Layout
from ..shmem.lifetime import Lifetime
from ..shmem.runtime import Runtime
from .device_code import DeviceCode
from .history import History
from .records import dtype_of_type
from .translation import Recipe, find_templates

if TYPE_CHECKING:
    from ..compiler.host.functions import HostDeclaration
    from .host.code import HostCode


class _Declared(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def symbol(self) -> str: ...


class Module:
    """`module.name` and `module["app::name<float, 4>"]` give a kernel, function or variable."""

    def __init__(self, recipes: Sequence[Recipe], runtime: Runtime) -> None:
        __tracebackhide__ = True
        self._recipes, self._runtime, self._history = recipes, runtime, History()
        self._device = DeviceCode(recipes, self._history, runtime)
        self._by_name: dict[str, Any] = {}
        self._host_error: str | None = None

    def __repr__(self) -> str:
        return f"<module {', '.join(map(str, self._recipes))}>"

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__"):
            raise AttributeError(name)
        return self[name]

    def __getitem__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name not in self._by_name:
            try:
                self._by_name[name] = self._find(name)
            except CompileError as error:
                raise CompileError(str(error)) from None
        return self._by_name[name]

    @cached_property
    def _host(self) -> HostCode:
        from .host.code import HostCode

        __tracebackhide__ = True
        if self._host_error is None:
            try:
                return HostCode(self._recipes, self._device, self._history, self._runtime)
            except CompileError as error:
                self._host_error = str(error)
        raise CompileError(self._host_error)

    def _renew(self) -> bool:
        """Returns whether it can serve as its files loaded anew."""
        __tracebackhide__ = True
        self._host_error = None  # a build that fails does not say which files to watch
        return self._history.are_current()

    def _find(self, name: str) -> Any:
        __tracebackhide__ = True
        device = self._device
        if kernel := self._only(name, {one: part.kernels for one, part in device.parts.items()}):
            return device.kernel(kernel.symbol)
        variables = {one: part.variables for one, part in device.parts.items()}
        if variable := self._only(name, variables):
            return self._array(variable)
        if "<" not in name and (function := self._only(name, self._host_functions())):
            return self._host.function(function)
        try:
            request = device.request(name)
        except CompileError as error:
            if "<" in name:  # an error within a template says more than a list of kernels
                raise
            raise self._absence(name, "overloaded function type" in str(error)) from None
        if request.symbol and request.symbol in device:
            return device.kernel(request.symbol)
        if requested := self._host.request(name, request.recipe):
            return requested
        raise self._absence(name, False)

    def _host_functions(self) -> dict[Recipe, list[HostDeclaration]]:
        """An error in the host half shows only when a name turns out to be in it."""
        try:
            return self._host.functions
        except CompileError:
            return {}

    def _only[T: _Declared](self, name: str, declared: dict[Recipe, list[T]]) -> T | None:
        __tracebackhide__ = True
        found = {
            one.symbol: (recipe, one)
            for recipe, some in declared.items()
            for one in some
            if _spelled(one.name) == _spelled(name)
        }
        files = list(dict.fromkeys(recipe for recipe, _ in found.values()))
        if len(files) > 1:
            raise UnknownKernelError(
                f"{name} is ambiguous: there is one in each of {', '.join(map(str, files))}. "
                "Rename one, or pick an overload with "
                f'module["static_cast<void (*)(int*)>({name})"].'
            )
        if len(found) > 1:
            raise UnknownKernelError(
                f'{name} is overloaded: pick one with module["static_cast<void (*)(int*)>({name})"]'
            )
        return next((one for _, one in found.values()), None)

    def _array(self, variable: VariableDeclaration) -> Array:
        __tracebackhide__ = True
        dtype = dtype_of_type(variable.element, variable.extents)
        address = self._device.variable(variable.symbol, variable.name)[0]
        layout = Layout.dense(0, dtype.shape, dtype.base.itemsize)
        return Array(Allocation(self._runtime, address, Lifetime(), "variable"), layout, dtype.base)

    def _absence(self, name: str, needs_more: bool) -> UnknownKernelError:
        __tracebackhide__ = True
        whole, frontend = self._device.whole, self._device.frontend
        recipes = self._device.parts
        templates = [one for recipe in recipes for one in find_templates(recipe, frontend)]
        if needs_more or name in templates:
            return UnknownKernelError(
                f'{name} is a template: give its arguments, as in module["{name}<int>"]'
            )
        kernels = [*(one.name for one in whole.kernels), *(f"{one}<...>" for one in templates)]
        text = f"{self!r} has no kernel {name}. It has: "
        text += _listing(kernels) or "no __global__ function"
        if functions := [one.name for some in self._host_functions().values() for one in some]:
            text += f"; the host functions {_listing(functions)}"
        if variables := [one.name for one in whole.variables]:
            text += f"; the variables {_listing(variables)}"
        return UnknownKernelError(text)


def _listing(names: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(names))
    return ", ".join(distinct[:30]) + ", ..." * (len(distinct) > 30)


def _spelled(name: str) -> list[str]:
    return re.findall(r"\w+|\S", name)
