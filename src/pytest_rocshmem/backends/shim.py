"""native/shim.cpp, through ctypes."""

from __future__ import annotations

import ctypes
from ctypes import c_char_p, c_int, c_size_t, c_uint64, c_void_p
from typing import Any

from ..compiler.mpi import other_libraries
from ..errors import SetupError
from ..runner.mpi import mismatch

UNIQUE_ID_BYTES = 128

_TYPES: dict[str, Any] = {
    "-": None,
    "i": c_int,
    "n": c_size_t,
    "p": c_void_p,
    "s": c_char_p,
    "u": c_uint64,
}

# The result, then the parameters.
_SIGNATURES = {
    "unique_id": "ip",
    "init": "iiip",
    "finalize": "-",
    "global_exit": "-i",
    "module_init": "ip",
    "malloc": "un",
    "free": "-p",
    "ptr": "upi",
    "team_world": "u",
    "team_my_pe": "ip",
    "team_n_pes": "ip",
    "team_destroy": "-p",
    "team_translate": "ipip",
    "team_split_strided": "ipiiip",
    "team_split_2d": "ipip",
    "put": "-ppni",
    "get": "-ppni",
    "quiet": "-",
    "barrier_all": "-",
    "sync_all": "-",
    "copy_rows": "ipnpnnn",
    "put_on_stream": "ipppni",
    "get_on_stream": "ipppni",
    "put_signal_on_stream": "ipppnpuii",
    "signal_wait_until_on_stream": "ippiu",
    "quiet_on_stream": "ip",
    "barrier_all_on_stream": "ip",
    "sync_all_on_stream": "ip",
    "broadcast_on_stream": "ippppni",
    "alltoall_on_stream": "ippppn",
    "find_reduction": "is",
    "reduce_on_stream": "ippppii",
    "copy_on_stream": "ipppn",
    "launch_on_stream": "ipp",
    "launch_graph": "ipp",
    "time": "ipnnpnp",
}


def load_library(path: object, mode: int = ctypes.RTLD_LOCAL) -> ctypes.CDLL:
    """Two MPIs in one process take each other's handles, so a second one is refused."""
    earlier = other_libraries()
    try:
        library = ctypes.CDLL(str(path), mode)
    except OSError as error:
        if "undefined symbol: ompi_" in str(error):
            raise mismatch(str(path), "Open MPI") from None
        raise SetupError(f"cannot load a library: {error}") from None
    if others := other_libraries() - earlier:
        raise mismatch(str(path), f"the MPI in {min(others)}")
    return library


class Shim:
    def __init__(self, library: ctypes.CDLL) -> None:
        self._library, self.file = library, library._name
        self._natives: dict[tuple[str, int], Any] = {}

    def has(self, symbol: str) -> bool:
        return hasattr(self._library, symbol)

    def native(self, symbol: str, count: int) -> Any:
        """A function of HIP or rocSHMEM that takes so many integers or pointers."""
        if (symbol, count) not in self._natives:
            function = self._natives[symbol, count] = self._library[symbol]
            function.argtypes = [c_void_p] * count
        return self._natives[symbol, count]

    def call(self, symbol: str, *arguments: object) -> int:
        status: int = self.native(symbol, len(arguments))(*arguments)
        return status

    def __getattr__(self, name: str) -> Any:
        if name not in _SIGNATURES:
            raise AttributeError(name)
        function = self._library[f"shim_{name}"]
        function.restype, *parameters = (_TYPES[letter] for letter in _SIGNATURES[name])
        function.argtypes = parameters
        setattr(self, name, function)
        return function
