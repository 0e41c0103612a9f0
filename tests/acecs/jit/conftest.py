import pytest

from acecs.jit import KERNELS


@pytest.fixture(autouse=True)
def _forget_kernels():
    """Or a later `warm_up` would compile the ones that a test defines."""
    before = list(KERNELS)
    yield
    KERNELS[:] = [each for each in KERNELS if each in before or each.__module__.startswith("acecs.")]
