import dataclasses
import json

import pytest

from ..rows import Row


@pytest.fixture
def row(record_property):
    def record(*fields, **more):
        record_property("row", json.dumps(dataclasses.asdict(Row(*fields, **more))))

    return record
