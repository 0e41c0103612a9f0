"""Putting any playable asset into a World, as the command line and the viewer do."""

from acecs.assets import AssetId
from acecs.assets.base import ZERO
from acecs.components.checks import Vector
from acecs.components.default_script import DefaultScript
from acecs.components.transform import Transform
from acecs.world import World

REPLAY_AFTER = 1.0  # Seconds.


def start(world: World, asset: AssetId, position: Vector = ZERO, replay: bool = False) -> list[int]:
    """Start a Setup, scene, script, emitter or bare mesh. Raises `MissingAsset` if the World's sources have none."""
    kind, found = world.assets.find(asset, ("setup", "scene", "script", "emitter", "mesh"))
    world.assets.definition(kind, found)  # Someone asked for this by name, so damage is an error and not a skip.
    if kind == "scene":
        entities = world.load_landblock(found)
    elif kind in ("setup", "mesh"):
        entities = [world.spawn(found, position)]
    else:
        entities = [world.create(Transform(position), DefaultScript(found))]
    for entity in entities if replay else ():
        if script := world.get(entity, DefaultScript):
            script.refire_after = REPLAY_AFTER
    return entities
