"""The Python side of copy.hpp."""


def for_block(module, kernel, threads):
    """The kernel's instance with the most registers that a workgroup of this size can have."""
    return module[f"{kernel}<{256 if threads <= 256 else 1024}>"]
