"""Reading the motion of a retail emitter (rule E3)."""

from acecs.assets import EmitterDef, Motion, Retail
from acecs.assets.definitions.emitters import MOTION_VECTORS
from acecs.components.tables.content import RandomVector


def law_of(emitter: EmitterDef) -> Motion | None:
    """None for a plain emitter."""
    if not emitter.retail:
        return None
    return Motion(int(number)) if (number := emitter.retail.particle_type) in MOTION_VECTORS else Motion.Still


def write_vector(row: RandomVector, emitter: EmitterDef, name: str, factor: float = 1.0) -> None:
    """Write `a`, `b` or `c`, unless the emitter's law ignores it."""
    retail, use = emitter.retail or Retail(), MOTION_VECTORS[law_of(emitter) or Motion.Still]["abc".index(name)]
    if use != "-":
        low, high = getattr(retail, "min_" + name) * factor, getattr(retail, "max_" + name) * factor
        row.vector[:] = getattr(retail, name)
        row.low, row.span, row.local = low, high - low, use == "L"
