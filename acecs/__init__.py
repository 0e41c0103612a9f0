"""acecs: an entity-component-system effects engine.

Names are imported at first use, so that importing the package loads neither numba nor pyglet.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

# In a checkout the subpackages stand beside this folder instead of inside it.
if not (Path(__file__).parent / "systems").is_dir():
    __path__.append(str(Path(__file__).parent.parent))

if TYPE_CHECKING:
    from acecs.assets import (
        BUILTIN,
        Animation,
        Appearance,
        Assets,
        Beam,
        Collide,
        ContentError,
        EmitterDef,
        Frame,
        Holding,
        Level,
        Location,
        Look,
        Mesh,
        MissingAsset,
        Motion,
        MotionClip,
        MotionCommand,
        MotionCycle,
        MotionLink,
        MotionModifier,
        MotionTable,
        Pack,
        Part,
        ParticleLight,
        Placement,
        PlayScript,
        PointLight,
        Pose,
        Retail,
        Scene,
        Script,
        ScriptTable,
        Setup,
        Spiral,
        Static,
        Surface,
        Sway,
        TableRow,
        Turbulence,
        hooks,
        load,
    )
    from acecs.client import Client, PacketError, Sky
    from acecs.components.buffers import Buffers, Parts, Strips
    from acecs.components.checks import turn
    from acecs.components.collider import Collider
    from acecs.components.default_script import DefaultScript
    from acecs.components.emitter import Emitter
    from acecs.components.force import Force
    from acecs.components.part_transforms import PartTransforms
    from acecs.components.transform import Transform
    from acecs.components.velocity import Velocity
    from acecs.systems.render import Fog, GLError, Light, PandaRenderer, Renderer, SurfaceRenderer
    from acecs.world import Clip, World, warm_up
    from acecs.world.events import (
        AnimationDone,
        AttackEvent,
        EmitterFinished,
        EtherealEvent,
        Event,
        LightEvent,
        ParticleEnded,
        ParticleHit,
        SoundEvent,
        SoundTableEvent,
        Trace,
    )
    from acecs.world.gate import EntityError
    from acecs.world.handles import EmitterHandle
    from acecs.world.readback import Lights, Particles, Stats
    from acecs.world.snapshots import Snapshot

__all__ = [
    "BUILTIN",
    "Animation",
    "AnimationDone",
    "Appearance",
    "Assets",
    "AttackEvent",
    "Beam",
    "Buffers",
    "Client",
    "Clip",
    "Collide",
    "Collider",
    "ContentError",
    "DefaultScript",
    "Emitter",
    "EmitterDef",
    "EmitterFinished",
    "EmitterHandle",
    "EntityError",
    "EtherealEvent",
    "Event",
    "Fog",
    "Force",
    "Frame",
    "GLError",
    "Holding",
    "Level",
    "Light",
    "LightEvent",
    "Lights",
    "Location",
    "Look",
    "Mesh",
    "MissingAsset",
    "Motion",
    "MotionClip",
    "MotionCommand",
    "MotionCycle",
    "MotionLink",
    "MotionModifier",
    "MotionTable",
    "Pack",
    "PacketError",
    "PandaRenderer",
    "Part",
    "PartTransforms",
    "ParticleEnded",
    "ParticleHit",
    "ParticleLight",
    "Particles",
    "Parts",
    "Placement",
    "PlayScript",
    "PointLight",
    "Pose",
    "Renderer",
    "Retail",
    "Scene",
    "Script",
    "ScriptTable",
    "Setup",
    "Sky",
    "Snapshot",
    "SoundEvent",
    "SoundTableEvent",
    "Spiral",
    "Static",
    "Stats",
    "Strips",
    "Surface",
    "SurfaceRenderer",
    "Sway",
    "TableRow",
    "Trace",
    "Transform",
    "Turbulence",
    "Velocity",
    "World",
    "hooks",
    "load",
    "turn",
    "warm_up",
]

# The lightest first: a name is looked for in each in turn.
_HOMES = (
    "assets", "components.buffers", "components.checks",
    "world", "world.entities", "world.events", "world.handles", "world.readback", "world.snapshots",
    "systems.render", "client",
)  # fmt: skip

if not TYPE_CHECKING:

    def __getattr__(name):
        for home in _HOMES if name in __all__ else ():
            module = import_module(f"acecs.{home}")
            if hasattr(module, name):
                return globals().setdefault(name, getattr(module, name))
        raise AttributeError(f"module 'acecs' has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
