import runpy
from pathlib import Path


def test_the_header_is_what_the_table_gives():
    script = runpy.run_path(str(Path(__file__).parents[3] / "scripts/write_type_table.py"))
    assert script["HEADER"].read_text() == script["text"](), "run scripts/write_type_table.py"
