"""What a Setup can be asked to play, and which of that makes particles."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from acecs.assets.base import AssetId, ContentError
from acecs.assets.definitions import hooks
from acecs.assets.definitions.motion_tables import MotionClip
from acecs.assets.definitions.names import Direction, PlayScript
from acecs.assets.definitions.objects import Setup
from acecs.assets.ids import Kind, format_id
from acecs.assets.library import Assets
from acecs.assets.motions import Motions, command_name


class OfferedMotion(NamedTuple):
    stance: str
    command: str
    particles: bool


class OfferedScript(NamedTuple):
    type: str
    intensity: float  # The highest that this script serves.
    script: str
    particles: bool


class Repertoire(NamedTuple):
    motions: list[OfferedMotion]
    script_types: list[OfferedScript]


def repertoire(assets: Assets, setup: AssetId) -> Repertoire:
    """A Setup's motions and script types. A table that is missing or damaged offers none."""
    return Repertoires(assets).of(assets.setup(setup))


class Repertoires:
    """Reads each table, animation and script once, however many Setups share it."""

    def __init__(self, assets: Assets) -> None:
        self._assets = assets
        self._motions = cache(self._read_motions)
        self._script_types = cache(self._read_script_types)
        self._hooks_by_frame = cache(self._read_hooks_by_frame)
        self._read: Callable[[Kind, AssetId | None], Any] = cache(self._read_or_none)

    def of(self, setup: Setup) -> Repertoire:
        return Repertoire(self._motions(setup.motion_table), self._script_types(setup.script_table))

    def _read_motions(self, id: AssetId | None) -> list[OfferedMotion]:
        table = self._read_or_none("motion_table", id)
        return [
            OfferedMotion(command_name(stance), command_name(command), any(map(self._clip_emits, change.clips)))
            for stance, command, change in (Motions(table).offered() if table else ())
        ]

    def _read_script_types(self, id: AssetId | None) -> list[OfferedScript]:
        table = self._read_or_none("script_table", id)
        return [
            OfferedScript(
                _type_name(type), row.threshold, format_id(row.script), self._emit([hooks.CallPES(script=row.script)])
            )
            for type, rows in (sorted(table.types.items()) if table else ())
            for row in rows
            if row.script
        ]

    def _read_hooks_by_frame(self, id: AssetId) -> list[tuple[hooks.Hook, ...]]:
        animation = self._read_or_none("animation", id)
        return [pose.hooks for pose in animation.frames] if animation else []

    def _clip_emits(self, clip: MotionClip) -> bool:
        """Rules A1 and A3 to A5: only frames that are left fire, and only their hooks of that direction."""
        frames = self._hooks_by_frame(clip.animation)
        last = len(frames) - 1
        low, high = max(min(clip.low, last), 0), clip.high if 0 <= clip.high <= last else last
        left, way = (
            (frames[low:high], Direction.Forward) if clip.rate > 0 else (frames[low + 1 : high + 1], Direction.Backward)
        )
        return bool(clip.rate) and self._emit(hook for frame in left for hook in frame if hook.direction in (0, way))

    def _emit(self, fired: Iterable[hooks.BaseHook]) -> bool:
        """Whether any of the hooks starts an emitter that shows, itself or through the scripts that it calls."""
        pending, called = list(fired), set()
        for hook in pending:
            if isinstance(hook, hooks.CreateParticle):
                if (emitter := self._read("emitter", hook.emitter)) and emitter.mesh != 0:
                    return True
            elif isinstance(hook, hooks.CallOne):
                pending += hook.calls
            elif isinstance(hook, hooks.CallPES) and hook.script not in called:
                called.add(hook.script)
                pending += script.hooks if (script := self._read("script", hook.script)) else ()
        return False

    def _read_or_none(self, kind: Kind, id: AssetId | None) -> Any:
        with suppress(ContentError):
            return self._assets.read(kind, id) if id else None
        return None


def _type_name(type: int) -> str:
    with suppress(ValueError):
        return PlayScript(type).name
    return str(type)
