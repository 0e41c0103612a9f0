import pytest

from acecs.assets import load
from tests.assets.land_samples import LAND_CELL, LAND_PORTAL
from tests.assets.samples import CELL, PORTAL


@pytest.fixture(scope="module")
def synthetic():
    with load(PORTAL, CELL) as assets:
        yield assets


@pytest.fixture(scope="module")
def land():
    with load(LAND_PORTAL, LAND_CELL) as assets:
        yield assets
