import signal
from importlib.util import find_spec

import pytest

pytest_plugins = ["tests.gl"]

# A shell's background jobs inherit an ignored Ctrl-C, and would pass that on to the programs that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_runtest_setup(item):
    for marker in item.iter_markers("host"):
        if find_spec(*marker.args) is None:
            pytest.skip(f"{marker.args[0]} is not installed: it is in the hosts extra")
