"""Shorter ways of writing an emitter's fields: ranges, and the two-number vectors of a flat one."""

from collections.abc import Iterable
from typing import Any

from acecs.assets.base import Fault
from acecs.assets.packs.constraints import check_range


def expand_ranges(values: dict[str, Any], names: Iterable[str]) -> None:
    """Turn each `[low, high]` among these fields into a middle and a jitter."""
    for name in names:
        if isinstance(values.get(name), tuple):
            jitter = "speed_jitter" if name == "radial_speed" else f"{name}_jitter"
            if jitter in values:
                raise Fault(f"cannot be given with a range for `{name}`", jitter)
            check_range(name, *values[name])
            values[name], values[jitter] = _middle_and_jitter(name, *values[name])
            if name == "radial_speed" and any(values.get("velocity", ())):
                raise Fault("a range would vary `velocity` too; give one number, and `speed_jitter` for both", name)


def _middle_and_jitter(name: str, low: float, high: float) -> tuple[float, float]:
    if low == high or name not in ("rate", "radial_speed"):
        return (low + high) / 2, (high - low) / 2
    if name == "rate" and low == 0:
        raise Fault("a range of rates must begin above 0", name)
    if low + high == 0:
        raise Fault("its jitter is a fraction, so the middle of a range cannot be 0", name)
    # It is the gaps between births that vary evenly.
    return 2 * low * high / (low + high) if name == "rate" else (low + high) / 2, (high - low) / abs(low + high)


def expand_flat_vectors(values: dict[str, Any], names: Iterable[str]) -> None:
    """Turn each `[right, up]` among these fields into three numbers."""
    for name in names:
        if len(values.get(name, ())) == 2:
            if not values.get("flat"):
                raise Fault("expected a list of 3 values; two are right and up, which needs `flat = true`", name)
            values[name] = values[name][0], 0.0, values[name][1]
