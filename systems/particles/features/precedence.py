"""The number that keeps particles born together in one drawing order as others die (rule D9)."""

from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import i32, u64
from acecs.systems.particles.feature import Definition, Feature, Stage

_FASTEST_APART = 4096  # Births a second. At more, a sort key may not tell the times of neighbours apart.


def _is_wanted(source: Definition) -> bool:
    """An emitter with no rate may be meant for `World.burst`."""
    plain = source.emitter
    together = plain.burst > 1 or plain.rate > _FASTEST_APART or not (plain.burst or plain.rate or plain.spacing)
    return not plain.retail and together


FEATURE = Feature("precedence", _is_wanted)
numbers = FEATURE.column(i32)  # The low 16 bits of its number among its emitter's births.


@FEATURE.stage(Stage.BORN)
def _number(state: State, pool: Pool, birth: Birth, key: u64) -> None:
    numbers(pool)[birth.index] = birth.number & 0xFFFF
