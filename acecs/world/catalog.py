"""Turns definitions, and all that they can reach, into table rows: once, at first use."""

import logging
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from acecs.assets import AssetId, Assets, ContentError, Frame, Mesh, Placement, Setup, hooks
from acecs.assets.ids import describe
from acecs.components import limits
from acecs.components.tables.content import Action
from acecs.components.tables.state import SCRATCH_HOOK, State
from acecs.systems.particles.parameters import write_keys, write_plain, write_retail

T = TypeVar("T")
RESTING = Placement.Resting.value
log = logging.getLogger("acecs")

_ACTIONS: dict[type[hooks.BaseHook], Action] = {
    **dict.fromkeys((hooks.NoOp, hooks.AnimationDone, hooks.ReplaceObject), Action.NOTHING),
    **dict.fromkeys((hooks.Sound, hooks.SoundTable, hooks.SoundTweaked, hooks.Attack), Action.EVENT),
    **dict.fromkeys((hooks.SetLight, hooks.Ethereal), Action.EVENT),
    **dict.fromkeys((hooks.Transparent, hooks.TransparentPart), Action.TRANSLUCENCY),
    **dict.fromkeys((hooks.Luminous, hooks.LuminousPart), Action.LUMINOSITY),
    **dict.fromkeys((hooks.Diffuse, hooks.DiffusePart), Action.DIFFUSE),
    **dict.fromkeys((hooks.TextureVelocity, hooks.TextureVelocityPart), Action.SCROLL),
    hooks.Scale: Action.SCALE,
    hooks.CreateParticle: Action.CREATE,
    hooks.CreateBlockingParticle: Action.CREATE_BLOCKING,
    hooks.DestroyParticle: Action.DESTROY,
    hooks.StopParticle: Action.STOP,
    hooks.NoDraw: Action.NO_DRAW,
    hooks.DefaultScript: Action.OWN_DEFAULT,
    hooks.DefaultScriptPart: Action.CHILD_DEFAULT,
    hooks.CallPES: Action.CALL,
    hooks.SetOmega: Action.OMEGA,
}
_NEED_A_PART = (hooks.TransparentPart, hooks.LuminousPart, hooks.DiffusePart, hooks.TextureVelocityPart)
_REMEMBERED_MISSES = 65_536  # A server can name any number of ids that we lack.

MISSING = 0  # The row of content that cannot be used.
SILENT = -1  # The params of an emitter with no mesh, which is normal content and does nothing (rule E10).


class SetupEntry(NamedTuple):
    row: int
    definition: Setup
    missing: int  # How many of the things that a spawn needs are not there.


class AnimationEntry(NamedTuple):
    first_frame: int
    frame_count: int


NO_SETUP = SetupEntry(MISSING, Setup(), 1)
NO_ANIMATION = AnimationEntry(MISSING, 0)


class Catalog:
    """Finds the row of an asset, and the asset of a row. Content that cannot be used is logged once."""

    def __init__(self, state: State, assets: Assets) -> None:
        self.state, self.assets = state, assets
        self.meshes: list[AssetId | None] = []
        self.params_ids: dict[int, AssetId] = {}
        self.script_ids: dict[int, AssetId] = {}
        self.animation_ids: dict[int, AssetId] = {}
        self.hooks: dict[int, hooks.BaseHook] = {}
        self._meshes: dict[AssetId | None, int] = {}
        self._recipes: dict[AssetId, int] = {}
        self._scripts: dict[AssetId, int] = {}
        self._animations: dict[AssetId, AnimationEntry] = {}
        self._setups: dict[tuple[AssetId, int], SetupEntry] = {}
        self._event_rows: list[int] = []  # A ring, as long as the host's unread events need.
        self._event_turn = -1
        self._calls: list[tuple[int, AssetId]] = []
        self._logged: set[tuple[str, object]] = set()
        write_keys(state, [[]] * 6)

    def report(self, kind: str, asset: object, cause: str) -> None:
        if (kind, asset) not in self._logged:
            if len(self._logged) >= _REMEMBERED_MISSES:
                self._logged.clear()
            self._logged.add((kind, asset))
            log.warning("skipping %s: %s", describe(kind, asset) if isinstance(asset, int | str) else kind, cause)

    def read(self, kind: str, reader: Callable[[AssetId], T], asset: AssetId) -> T | None:
        if (kind, asset) in self._logged:
            return None  # Looking again would be slow, and would fail again.
        try:
            return reader(asset)
        except ContentError as error:
            self.report(kind, asset, str(error))
            return None

    def mesh(self, asset: AssetId | None) -> int:
        """The index of a mesh, which is not read here; -1 past the limit."""
        if asset not in self._meshes:
            if len(self.meshes) >= limits.MESHES:
                self.report("mesh", asset, f"a World holds at most {limits.MESHES} meshes")
                return -1
            self._meshes[asset] = self.state.meshes.extend()
            self.meshes.append(asset)
        return self._meshes[asset]

    def params(self, asset: AssetId) -> int:
        if asset in self._recipes:
            return self._recipes[asset]
        emitter = self.read("emitter", self.assets.emitter, asset)
        if emitter is None:
            return MISSING
        if emitter.mesh == 0:
            return SILENT
        mesh = Mesh() if emitter.mesh is None else self.read("mesh", self.assets.mesh, emitter.mesh)
        if mesh is None or self.mesh(emitter.mesh) < 0:
            return MISSING
        row = self._recipes[asset] = self.state.params.extend()
        self.params_ids[row] = asset
        params = self.state.params[row]
        params.mesh, params.range = self.mesh(emitter.mesh), mesh.emitter_range
        if emitter.retail:
            write_retail(params, emitter.retail, self.state.tick_length)
        else:
            write_plain(params, emitter, mesh, self.state)
        return row

    def script(self, asset: AssetId) -> int:
        row = self._scripts.get(asset)
        if row is None:
            row = self._add_script(asset)
            self._resolve_calls()
        return row

    def play_type(self, table: AssetId | None, kind: int, intensity: float) -> int | None:
        """The script that a table gives (rule S9); None if it gives none, which is not a fault."""
        if not table:
            return None
        found = self.read("script table", self.assets.script_table, table)
        if found is None:
            return MISSING
        level = np.float32(intensity)
        script = next((row.script for row in found.types.get(kind, ()) if level <= np.float32(row.threshold)), None)
        return self.script(script) if script else None

    def animation(self, asset: AssetId) -> AnimationEntry:
        if asset in self._animations:
            return self._animations[asset]
        animation = self.read("animation", self.assets.animation, asset)
        if animation is None or not animation.frames:
            return NO_ANIMATION
        first = self.state.frames.extend(len(animation.frames))
        first_pose = self.state.poses.extend(sum(len(pose.parts) for pose in animation.frames))
        _write_frames(self.state.poses.used[first_pose:], [part for pose in animation.frames for part in pose.parts])
        for row, pose in enumerate(animation.frames, first):
            frame = self.state.frames[row]
            frame.first_pose, frame.part_count = first_pose, len(pose.parts)
            frame.first_hook, frame.hook_count = self._add_hooks(pose.hooks), len(pose.hooks)
            first_pose += len(pose.parts)
        self._resolve_calls()
        self.animation_ids[first] = asset
        return self._animations.setdefault(asset, AnimationEntry(first, len(animation.frames)))

    def setup(self, asset: AssetId, placement: int = RESTING) -> SetupEntry:
        entry = self._setups.get((asset, placement))
        if entry:
            return entry
        setup = self.read("setup", self.assets.setup, asset)
        if setup is None:
            return NO_SETUP
        if placement and placement not in setup.placements:
            entry = self.setup(asset, 0)  # Rule P1.
        else:
            entry = self._add_setup(setup, setup.placements.get(placement, ()))
        return self._setups.setdefault((asset, placement), entry)

    def host_hook(self, hook: hooks.BaseHook) -> int:
        """A row for a hook that is about to be fired. An event's row must last while the event may still be read."""
        row = SCRATCH_HOOK
        if _ACTIONS[type(hook)] == Action.EVENT:
            self._event_turn = (self._event_turn + 1) % limits.UNREAD_EVENTS if self.state.counts.events else 0
            if self._event_turn == len(self._event_rows):
                self._event_rows.append(self.state.hooks.extend())
            row = self._event_rows[self._event_turn]
        self._write_hook(row, hook)
        self._resolve_calls()
        return row

    def _add_setup(self, setup: Setup, pose: Sequence[Frame]) -> SetupEntry:
        count = len(setup.parts)
        first = self.state.parts.extend(count)
        parts = self.state.parts.used[first:]
        if count:
            _write_frames(parts, [*pose[:count], *setup.parts[len(pose) :]])
            parts["scale"] = [part.scale for part in setup.parts]
            parts["mesh"] = [self.mesh(part.mesh) if part.mesh else -1 for part in setup.parts]
            parts["diffuse"] = 1.0
        script = self.script(setup.default_script) if setup.default_script else None
        animation = self.animation(setup.default_animation) if setup.default_animation else None
        row = self.state.setups.extend()
        written = self.state.setups[row]
        written.first_part, written.part_count, written.default_script = first, count, script or MISSING
        written.first_frame, written.frame_count = animation or NO_ANIMATION
        return SetupEntry(row, setup, (script == MISSING) + (animation is NO_ANIMATION))

    def _add_script(self, asset: AssetId) -> int:
        script = self.read("script", self.assets.script, asset)
        if script is None:
            return MISSING
        row = self._scripts[asset] = self.state.scripts.extend()
        self.script_ids[row] = asset
        ordered = sorted(script.hooks, key=lambda hook: hook.time)  # Stable, as rule S1 asks.
        written = self.state.scripts[row]
        written.first_hook, written.hook_count = self._add_hooks(ordered), len(ordered)
        written.length = max(ordered[-1].time, 0.0) if ordered else 0.0
        return row

    def _resolve_calls(self) -> None:
        """Scripts call each other in cycles and long chains, so callees are added from a list, not by recursion."""
        while self._calls:
            row, callee = self._calls.pop()
            target = self._scripts.get(callee) or self._add_script(callee)
            self.state.hooks[row].target = target

    def _add_hooks(self, added: Sequence[hooks.BaseHook]) -> int:
        first = self.state.hooks.extend(len(added))
        for row, hook in enumerate(added, first):
            self._write_hook(row, hook)
        return first

    def _write_hook(self, row: int, hook: hooks.BaseHook) -> None:
        self.hooks[row] = hook
        written = self.state.hooks[row]
        written.action, written.time, written.direction = _ACTIONS[type(hook)], hook.time, hook.direction
        written.part, written.id, written.on = (
            getattr(hook, "part", -1),
            getattr(hook, "id", 0),
            getattr(hook, "on", False),
        )
        if isinstance(hook, _NEED_A_PART) and hook.part < 0:
            written.action = Action.NOTHING
        match hook:
            case hooks.Ramp():
                written.start, written.end, written.duration = hook.start, hook.end, hook.duration
            case hooks.Scale():
                written.end, written.duration = hook.end, hook.duration
            case hooks.CreateParticle():
                written.target = self.params(hook.emitter) if hook.emitter else SILENT
                written.vector[:] = hook.offset
            case hooks.CallPES() if hook.script:
                written.duration = hook.pause
                self._calls.append((row, hook.script))
            case hooks.CallPES():
                written.action = Action.NOTHING
            case hooks.SetOmega():
                written.vector[:] = hook.omega
            case hooks.TextureVelocity() | hooks.TextureVelocityPart():
                written.vector[:] = (hook.u_speed, hook.v_speed, 0.0)


def _write_frames(rows: np.ndarray, frames: Sequence[Frame]) -> None:
    if frames:
        rotations = np.array([frame.rotation for frame in frames], np.float64)
        rows["origin"] = [frame.origin for frame in frames]
        rows["rotation"] = rotations / np.linalg.norm(rotations, axis=1, keepdims=True)
