from collections.abc import Iterator

import pytest

import gsql


@pytest.fixture
def con() -> Iterator[gsql.Connection]:
    with gsql.connect(device="cpu") as opened:
        yield opened
