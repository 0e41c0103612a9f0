"""What an effect needs of a game in order to show, as its emitters' definitions tell."""

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from acecs.assets import AssetId, Assets, ContentError, EmitterDef, Kind
from acecs.assets.base import Definition
from acecs.assets.definitions.emitters import CHILD_FIELDS
from acecs.assets.definitions.objects import Animation, Script
from acecs.assets.definitions.references import references

_FOLLOWED = ("setup", "script", "emitter", "animation")
_CLEARANCE = 0.05  # Metres between the floor and the lowest birth.
_SHARE_OF_LIFE = 0.5  # What is thrown down meets the floor this far through its life.


class Use(NamedTuple):
    """One emitter of an effect."""

    id: AssetId
    emitter: EmitterDef
    height: float  # Of its hook's offset.
    is_child: bool


def emitters_of(assets: Assets, roots: Iterable[tuple[Kind, AssetId]]) -> list[Use]:
    """Every emitter that these can start, children too. The World reports what is missing or damaged."""
    pending = [(kind, id, 0.0, False) for kind, id in dict.fromkeys(roots)]
    met, uses = set(pending), []
    for kind, id, height, is_child in pending:
        with suppress(ContentError):
            definition = assets.definition(kind, id)
            if isinstance(definition, EmitterDef):
                uses.append(Use(id, definition, height, is_child))
            found = [each for each in dict.fromkeys(_started_by(definition)) if each not in met]
            met.update(found)
            pending += found
    return uses


def _started_by(definition: Definition) -> Iterator[tuple[Kind, AssetId, float, bool]]:
    if isinstance(definition, Script):
        holders: Iterable[Definition] = definition.hooks
    elif isinstance(definition, Animation):
        holders = (hook for pose in definition.frames for hook in pose.hooks)
    else:
        holders = [definition]
    for holder in holders:
        for kind, id, place in references(holder):
            if kind in _FOLLOWED:
                yield kind, id, getattr(holder, "offset", (0, 0, 0))[2], place[-1] in CHILD_FIELDS


def is_trail(emitter: EmitterDef) -> bool:
    """Whether it is made to be carried along."""
    return bool(spacing_of(emitter) or emitter.ribbon or emitter.inherit_velocity)


def spacing_of(emitter: EmitterDef) -> float:
    if retail := emitter.retail:
        return max(retail.birthrate, 1e-3) if retail.emitter_type & 3 == 2 else 0.0
    return emitter.spacing


def needs_target(emitter: EmitterDef) -> bool:
    return bool(emitter.seek or emitter.beam or (emitter.shape == "line" and not emitter.length))


def floor_below(use: Use, lift: float) -> float:
    """The height of a floor that suits an emitter on an entity at height `lift`: 0, unless it would be buried."""
    emitter = use.emitter
    lowest = lift + use.height - _depth_of_shape(emitter)
    if lowest >= _CLEARANCE:
        return 0.0
    is_thrown_up = emitter.velocity[2] > 0 or emitter.radial_speed > 0 or emitter.spread >= 90
    return lowest - (_CLEARANCE if is_thrown_up else max(_fall(emitter), _CLEARANCE))


def _depth_of_shape(emitter: EmitterDef) -> float:
    if emitter.shape == "box":
        return emitter.box[2] / 2
    is_level_ring = emitter.shape == "ring" and not any(emitter.turning_axis[:2])
    return 0.0 if is_level_ring else emitter.radius


def _fall(emitter: EmitterDef) -> float:
    time, drag = _SHARE_OF_LIFE * emitter.lifespan, max(emitter.drag, 1e-3)
    coasting = -math.expm1(-drag * time) / drag
    return -(emitter.velocity[2] * coasting + emitter.acceleration[2] * (time - coasting) / drag)
