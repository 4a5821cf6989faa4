"""Writes the C++ lists of element types. Run it after changing pytest_rocshmem/type_table.py."""

import re

from pytest_rocshmem.backends.interface import INCLUDE
from pytest_rocshmem.type_table import NUMBERS, TYPES, Atomics

HEADER = INCLUDE / "rocshmem/detail/type_table.hpp"


def macro(name, rows):
    lines = (f"  ROW({', '.join(row)}, __VA_ARGS__)" for row in rows)
    return " \\\n".join([f"#define {name}(ROW, ...)", *lines])


def of_types(name, chosen):
    return macro(
        f"ROCSHMEM_FOR_{name}_TYPES", ((t.name, t.declaration) for t in TYPES if chosen(t))
    )


def of_numbers(name, numbers):
    def row(number):
        alike = [element for element in TYPES if element.number == number]
        element = next((one for one in alike if one.name == number), alike[0])
        tag = re.sub("loat|(?<=u)int|nt", "", number)  # such as i8, u8 or bf16
        return tag, element.declaration, element.name

    return macro(f"PYTEST_ROCSHMEM_FOR_{name}", map(row, numbers))


def text():
    integers = [number for number in NUMBERS if "int" in number]
    parts = [
        "// Written by scripts/write_type_table.py, from pytest_rocshmem/type_table.py.\n"
        "#pragma once",
        "// ROW(name in the calls, C++ type, ...)\n" + of_types("ALL", lambda element: True),
        of_types("INTEGER", lambda element: element.is_integer),
        *(
            of_types(f"{level.name}_ATOMIC", lambda element, level=level: element.atomics >= level)
            for level in Atomics
            if level
        ),
        "// ROW(member of Number, C++ type, name in the calls, ...)\n"
        + of_numbers("INTEGER_NUMBERS", integers),
        of_numbers("REAL_NUMBERS", NUMBERS[len(integers) :]),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    HEADER.write_text(text())
