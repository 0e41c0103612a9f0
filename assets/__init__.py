"""What effects are: their definitions, and the readers of packs and DAT files."""

from acecs.assets import hooks, limits
from acecs.assets.base import AssetId, ContentError, Definition, MissingAsset
from acecs.assets.curves import curve_keys, parse_color
from acecs.assets.emitters import EmitterDef, Motion, Retail
from acecs.assets.grammar import check_hook
from acecs.assets.hooks import Hook
from acecs.assets.ids import KINDS, Kind, asset_id, format_id, play_script
from acecs.assets.library import Assets
from acecs.assets.meshes import Level, Material, Mesh, Surface
from acecs.assets.names import Location, Placement, PlayScript
from acecs.assets.objects import (
    Animation,
    Frame,
    Holding,
    Part,
    Pose,
    Scene,
    Script,
    ScriptTable,
    Setup,
    Static,
    TableRow,
)
from acecs.assets.pack import Pack
from acecs.assets.sources import BUILTIN, load

__all__ = [
    "BUILTIN",
    "KINDS",
    "Animation",
    "AssetId",
    "Assets",
    "ContentError",
    "Definition",
    "EmitterDef",
    "Frame",
    "Holding",
    "Hook",
    "Kind",
    "Level",
    "Location",
    "Material",
    "Mesh",
    "MissingAsset",
    "Motion",
    "Pack",
    "Part",
    "Placement",
    "PlayScript",
    "Pose",
    "Retail",
    "Scene",
    "Script",
    "ScriptTable",
    "Setup",
    "Static",
    "Surface",
    "TableRow",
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
