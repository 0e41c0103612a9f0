"""What effects are: their definitions, and the readers of packs and DAT files."""

from acecs.assets import limits
from acecs.assets.base import AssetId, ContentError, Definition, MissingAsset
from acecs.assets.builtin_pack import BUILTIN
from acecs.assets.definitions import hooks
from acecs.assets.definitions.commands import MotionCommand
from acecs.assets.definitions.curves import curve_keys, parse_color
from acecs.assets.definitions.emitters import (
    Appearance,
    Beam,
    Collide,
    EmitterDef,
    Motion,
    ParticleLight,
    Retail,
    Spiral,
    Sway,
    Turbulence,
)
from acecs.assets.definitions.hooks import Hook
from acecs.assets.definitions.meshes import Level, Material, Mesh, Surface
from acecs.assets.definitions.motion_tables import MotionClip, MotionCycle, MotionLink, MotionModifier, MotionTable
from acecs.assets.definitions.names import Location, Placement, PlayScript
from acecs.assets.definitions.objects import (
    Animation,
    Frame,
    Holding,
    Part,
    PointLight,
    Pose,
    Scene,
    Script,
    ScriptTable,
    Setup,
    Static,
    TableRow,
)
from acecs.assets.ids import KINDS, Kind, asset_id, format_id, play_script
from acecs.assets.library import Assets
from acecs.assets.looks import Look
from acecs.assets.packs.pack import Pack
from acecs.assets.packs.schema import check_hook
from acecs.assets.sources import load

__all__ = [
    "BUILTIN",
    "KINDS",
    "Animation",
    "Appearance",
    "AssetId",
    "Assets",
    "Beam",
    "Collide",
    "ContentError",
    "Definition",
    "EmitterDef",
    "Frame",
    "Holding",
    "Hook",
    "Kind",
    "Level",
    "Location",
    "Look",
    "Material",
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
    "Part",
    "ParticleLight",
    "Placement",
    "PlayScript",
    "PointLight",
    "Pose",
    "Retail",
    "Scene",
    "Script",
    "ScriptTable",
    "Setup",
    "Spiral",
    "Static",
    "Surface",
    "Sway",
    "TableRow",
    "Turbulence",
    "asset_id",
    "check_hook",
    "curve_keys",
    "format_id",
    "hooks",
    "limits",
    "load",
    "parse_color",
    "play_script",
]
