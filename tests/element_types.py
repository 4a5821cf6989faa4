"""The types of rocSHMEM's typed calls."""

import numpy as np

from pytest_rocshmem import type_table
from pytest_rocshmem.shmem.dtypes import element_type


class ElementType(type_table.ElementType):
    @property
    def dtype(self):
        """For bfloat16, that of its bits."""
        return np.dtype(self.number.replace("bfloat", "uint"))

    def encode(self, numbers):
        if self.name == "bfloat16":
            return np.asarray(numbers).astype(element_type("bfloat16")).view(np.uint16)
        return np.asarray(numbers).astype(self.dtype)


ALL = [ElementType(*row) for row in type_table.TYPES]
ORIGINAL = [element for element in ALL if element.original]
BY_NAME = {element.name: element for element in ALL}


def named(names):
    return [BY_NAME[name] for name in names.split()]


def for_types(types):
    """The body of a macro that applies ROW(name, type) to each."""
    return " ".join(f"ROW({element.name}, {element.declaration})" for element in types)


def defines_with(element, offered=lambda name: True):
    """Builds a kernel file for this type and those that rocSHMEM gained together with it."""

    def generation(one):
        return one.original, one.original or one.is_integer

    types = (other for other in ALL if generation(other) == generation(element))
    return {"FOR_TYPES(ROW)": for_types(other for other in types if offered(other.name))}
