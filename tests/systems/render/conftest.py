from contextlib import closing

import pytest

from tests.systems.render.rig import Screen


@pytest.fixture
def screen(gl):
    with closing(Screen(gl)) as screen:
        yield screen
