import pytest

from acecs.assets import load
from tests.assets.samples import CELL, PORTAL


@pytest.fixture(scope="module")
def synthetic():
    with load(PORTAL, CELL) as assets:
        yield assets
