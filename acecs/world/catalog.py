"""Turns definitions, and all that they can reach, into table rows: once, at first use."""

import logging
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from acecs.assets import (
    AssetId,
    Assets,
    ContentError,
    EmitterDef,
    Frame,
    Mesh,
    MotionClip,
    Placement,
    ScriptTable,
    Setup,
    hooks,
)
from acecs.assets.base import UnreadableNow
from acecs.assets.definitions.emitters import CHILD_FIELDS
from acecs.assets.ids import describe
from acecs.assets.motions import Motions
from acecs.components import limits
from acecs.components.tables.content import Action
from acecs.components.tables.state import SCRATCH_HOOK, State
from acecs.systems.particles import parameters
from acecs.systems.particles.feature import Definition
from acecs.systems.particles.pool_sets import RESIZED, allow_variant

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
_ON_EMITTER = {Action.CREATE, Action.CREATE_BLOCKING, Action.DESTROY, Action.STOP}
_RAMPS = {Action.TRANSLUCENCY, Action.LUMINOSITY, Action.DIFFUSE, Action.SCALE}
_NEED_A_PART = (hooks.TransparentPart, hooks.LuminousPart, hooks.DiffusePart, hooks.TextureVelocityPart)
_REMEMBERED_MISSES = 65_536  # A server can name any number of ids that we lack.

MISSING = 0  # The row of content that cannot be used.
SILENT = -1  # The row of an emitter with no mesh, which is normal content and does nothing (rule E10).


class SetupEntry(NamedTuple):
    row: int
    definition: Setup
    missing: int  # How many of the things that a spawn needs are not there.
    name: tuple[AssetId, int] | None = None  # The id and the placement that were asked for.


class AnimationEntry(NamedTuple):
    first_frame: int
    frame_count: int


NO_SETUP = SetupEntry(MISSING, Setup(), 1)
NO_ANIMATION = AnimationEntry(MISSING, 0)


class Catalog:
    """Finds the row of an asset, and the asset of a row. Content that cannot be used is logged once."""

    def __init__(self, state: State, assets: Assets, later: Callable[[Callable[[], object]], None]) -> None:
        """`later` runs a function when the World's call has ended: a log handler is the host's code."""
        self.state, self.assets, self._later = state, assets, later
        self.meshes: list[AssetId | None] = []
        self.emitter_ids: dict[int, AssetId] = {}
        self.script_ids: dict[int, AssetId] = {}
        self.animation_ids: dict[int, AssetId] = {}
        self.hooks: dict[int, hooks.BaseHook] = {}
        self.setup_definitions: dict[int, Setup] = {MISSING: NO_SETUP.definition}
        self.last_problem = ""
        self.tables: list[AssetId | None] = [None]
        self._table_numbers: dict[AssetId | None, int] = {None: 0}
        self._script_tables: dict[AssetId, ScriptTable] = {}
        self._meshes: dict[AssetId | None, int] = {}
        self._emitters: dict[AssetId | tuple[AssetId, bool], int] = {}
        self._scripts: dict[AssetId, int] = {}
        self._animations: dict[AssetId, AnimationEntry] = {}
        self._setups: dict[tuple[AssetId, int], SetupEntry] = {}
        self._motions: dict[AssetId, Motions] = {}
        self._lookups: tuple[dict[Any, Any], ...] = self._emitters, self._scripts, self._animations, self._setups
        self._finished = [0] * len(self._lookups)  # How many entries of each are whole.
        self._is_incomplete = False
        self._calls: list[tuple[int, AssetId]] = []
        self._children: list[tuple[int, str, AssetId]] = []
        self._logged: dict[tuple[str, object], str] = {}  # The cause, if it would fail again.
        parameters.prepare(state)

    def report(self, kind: str, asset: object, cause: str, lasting: bool = True) -> None:
        if (kind, asset) not in self._logged:
            if len(self._logged) >= _REMEMBERED_MISSES:
                self._logged.clear()
            what = describe(kind, asset) if isinstance(asset, int | str) else kind
            self._later(partial(log.warning, "skipping %s: %s", what, cause))
        self._logged[kind, asset], self.last_problem = cause if lasting else "", cause

    def read[T](self, kind: str, reader: Callable[[AssetId], T], asset: AssetId) -> T | None:
        if cause := self._logged.get((kind, asset)):
            self.last_problem = cause
            return None  # Looking again would be slow, and would fail again.
        try:
            return reader(asset)
        except ContentError as error:
            may_pass = isinstance(error, UnreadableNow)
            self._is_incomplete |= may_pass
            self.report(kind, asset, str(error), lasting=not may_pass)
            return None

    def _load[T](self, add: Callable[..., T], *arguments: Any) -> T:
        """Add an asset and all that it reaches. Unless all could be read, it is added afresh the next time."""
        self._is_incomplete = False
        added = add(*arguments)
        while self._calls:  # Scripts call each other in cycles and long chains, so this is not left to recursion.
            row, callee = self._calls.pop()
            target = self._scripts.get(callee) or self._add_script(callee)
            self.state.content.hooks[row].target = target
        while self._children:
            row, name, child = self._children.pop()
            target = self._emitters.get(child) or self._add_emitter(child)
            self.state.counts.missing += target == MISSING
            setattr(self.state.content.params[row].child_rows, name, target)
        if self._is_incomplete:
            self.forget_unfinished()
        self._finished = [len(lookup) for lookup in self._lookups]
        return added

    def added_emitters(self) -> set[object]:
        """The ids of those that have been found since the assets last changed."""
        return set(self._emitters)

    def change_assets(self, assets: Assets) -> None:
        """Rows stay, for whatever is still running from them, but no name leads to one."""
        self.assets, self._finished, self._logged, self._script_tables = assets, [0] * len(self._lookups), {}, {}
        self._motions = {}
        self.forget_unfinished()

    def forget_unfinished(self) -> None:
        self._calls.clear()
        self._children.clear()
        for lookup, finished in zip(self._lookups, self._finished, strict=True):
            while len(lookup) > finished:
                lookup.popitem()

    def fit_scrolls(self) -> None:
        """Give each mesh a row of running state."""
        scrolls = self.state.scrolls
        scrolls.grow(len(self.meshes))
        scrolls.array[scrolls.count : len(self.meshes)], scrolls.count = 0, len(self.meshes)

    def mesh(self, asset: AssetId | None) -> int:
        """The index of a mesh, which is not read here; -1 past the limit."""
        if asset not in self._meshes:
            if len(self.meshes) >= limits.MESHES:
                self.report("mesh", asset, f"a World holds at most {limits.MESHES} meshes")
                return -1
            index = len(self.meshes)
            self._meshes[asset], self.meshes[index:] = index, [asset]
        if self.state.scrolls.count < len(self.meshes):
            self.fit_scrolls()
        return self._meshes[asset]

    def emitter(self, asset: AssetId) -> int:
        """Its row of parameters."""
        return self._emitters.get(asset) or self._load(self._add_emitter, asset)

    def burst_emitter(self, asset: AssetId, has_colors: bool) -> int:
        """The same with no births of its own."""
        return self._emitters.get((asset, has_colors)) or self._load(self._add_emitter, asset, has_colors)

    def script(self, asset: AssetId) -> int:
        return self._scripts.get(asset) or self._load(self._add_script, asset)

    def animation(self, asset: AssetId) -> AnimationEntry:
        return self._animations.get(asset) or self._load(self._add_animation, asset)

    def setup(self, asset: AssetId, placement: int = RESTING) -> SetupEntry:
        return self._setups.get((asset, placement)) or self._load(self._add_placement, asset, placement)

    def table_number(self, table: AssetId | None) -> int:
        """A number for a script table or a motion table, which is not read here; 0 for none."""
        if table not in self._table_numbers:
            number = len(self.tables)
            self._table_numbers[table], self.tables[number:] = number, [table]
        return self._table_numbers[table]

    def play_type(self, table_number: int, kind: int, intensity: float) -> int | None:
        """The script that a table gives (rule S9); None if it gives none, which is not a fault."""
        if not (table := self.tables[table_number]):
            return None
        found = self._script_tables.get(table) or self.read("script table", self.assets.script_table, table)
        if found is None:
            return MISSING
        self._script_tables[table] = found
        row = found.row_for(kind, intensity)
        return self.script(row.script) if row and row.script else None

    def motions(self, table_number: int) -> Motions | None:
        """None for no table, or one that cannot be read."""
        if not (table := self.tables[table_number]):
            return None
        if table not in self._motions and (found := self.read("motion table", self.assets.motion_table, table)):
            self._motions[table] = Motions(found)
        return self._motions.get(table)

    def host_hook(self, hook: hooks.BaseHook, number: Callable[[hooks.BaseHook], int]) -> int:
        """The row for a hook that is about to be fired. If it is an event, `number` gives what that will bear."""
        self._load(self._write_hook, SCRATCH_HOOK, hook)
        if _ACTIONS[type(hook)] == Action.EVENT:
            self.state.content.hooks[SCRATCH_HOOK].id = number(hook)
        return SCRATCH_HOOK

    def _add_emitter(self, asset: AssetId, burst_colors: bool | None = None) -> int:
        emitter = self.read("emitter", self.assets.emitter, asset)
        if emitter is None:
            return MISSING
        if burst_colors is not None:
            emitter = _without_births(emitter, burst_colors)
        if emitter.mesh == 0:
            return SILENT
        mesh = Mesh() if emitter.mesh is None else self.read("mesh", self.assets.mesh, emitter.mesh)
        if mesh is None or self.mesh(emitter.mesh) < 0:
            return MISSING
        source = Definition(emitter, mesh, self.assets)
        row = self.read("emitter", lambda _: parameters.add_emitter(self.state, source, self.mesh(emitter.mesh)), asset)
        if row is None:
            return MISSING
        self._emitters[asset if burst_colors is None else (asset, burst_colors)], self.emitter_ids[row] = row, asset
        self._children += [(row, name, child) for name in CHILD_FIELDS if (child := getattr(emitter, name))]
        return row

    def _add_animation(self, asset: AssetId) -> AnimationEntry:
        animation = self.read("animation", self.assets.animation, asset)
        if animation is None or not animation.frames:
            return NO_ANIMATION
        first = self.state.content.frames.extend(len(animation.frames))
        first_pose = self.state.content.poses.extend(sum(len(pose.parts) for pose in animation.frames))
        _write_frames(
            self.state.content.poses.used[first_pose:], [part for pose in animation.frames for part in pose.parts]
        )
        for row, pose in enumerate(animation.frames, first):
            frame = self.state.content.frames[row]
            frame.first_pose, frame.part_count = first_pose, len(pose.parts)
            frame.first_hook, frame.hook_count = self._add_hooks(pose.hooks), len(pose.hooks)
            first_pose += len(pose.parts)
        self.animation_ids[first] = asset
        return self._animations.setdefault(asset, AnimationEntry(first, len(animation.frames)))

    def _add_placement(self, asset: AssetId, placement: int) -> SetupEntry:
        setup = self.read("setup", self.assets.setup, asset)
        if setup is None:
            return NO_SETUP._replace(name=(asset, placement))
        if placement and placement not in setup.placements:
            entry = self._setups.get((asset, 0)) or self._add_placement(asset, 0)  # Rule P1.
        else:
            entry = self._add_setup(setup, setup.placements.get(placement, ()))
        return self._setups.setdefault((asset, placement), entry._replace(name=(asset, placement)))

    def _add_setup(self, setup: Setup, pose: Sequence[Frame]) -> SetupEntry:
        count = len(setup.parts)
        first = self.state.content.parts.extend(count)
        parts = self.state.content.parts.used[first:]
        if count:
            _write_frames(parts, [*pose[:count], *setup.parts[len(pose) :]])
            parts["scale"] = [part.scale for part in setup.parts]
            parts["mesh"] = [self.mesh(part.mesh) if part.mesh else -1 for part in setup.parts]
            parts["diffuse"] = 1.0
        script = None
        if setup.default_script:
            script = self._scripts.get(setup.default_script) or self._add_script(setup.default_script)
        first_clip, clips = self.state.content.setup_clips.count, self._starting_clips(setup)
        found = sum(map(self._add_setup_clip, clips))
        row = self.state.content.setups.extend()
        written = self.state.content.setups[row]
        written.first_part, written.part_count, written.default_script = first, count, script or MISSING
        written.first_clip, written.clip_count = first_clip, found
        written.motion_table = self.table_number(setup.motion_table)
        written.script_table, self.setup_definitions[row] = self.table_number(setup.script_table), setup
        return SetupEntry(row, setup, (script == MISSING) + len(clips) - found)

    def _starting_clips(self, setup: Setup) -> Sequence[MotionClip]:
        """Rules A1 and M1. A table that no source has is a fault only when a motion is asked for."""
        table = setup.motion_table
        if table and self.read("motion table", partial(self.assets.has, "motion_table"), table):
            motions = self.motions(self.table_number(table))
            if motions and (clips := motions.start().clips):
                return clips
        return [MotionClip(animation=setup.default_animation)] if setup.default_animation else []

    def _add_setup_clip(self, clip: MotionClip) -> bool:
        frames = self._animations.get(clip.animation) or self._add_animation(clip.animation)
        if frames.frame_count:
            clips = self.state.content.setup_clips
            row = clips.extend()
            clips[row].first_frame, clips[row].frame_count = frames
            clips[row].low, clips[row].high, clips[row].rate = clip.low, clip.high, clip.rate
        return frames.frame_count > 0

    def _add_script(self, asset: AssetId) -> int:
        script = self.read("script", self.assets.script, asset)
        if script is None:
            return MISSING
        row = self._scripts[asset] = self.state.content.scripts.extend()
        self.script_ids[row] = asset
        ordered = sorted(script.hooks, key=lambda hook: hook.time)  # Stable, as rule S1 asks.
        written = self.state.content.scripts[row]
        written.first_hook, written.hook_count = self._add_hooks(ordered), len(ordered)
        written.length = max(ordered[-1].time, 0.0) if ordered else 0.0
        return row

    def _add_hooks(self, added: Sequence[hooks.BaseHook]) -> int:
        first = self.state.content.hooks.extend(len(added))
        for row, hook in enumerate(added, first):
            self._write_hook(row, hook)
        return first

    def _write_hook(self, row: int, hook: hooks.BaseHook) -> None:
        self.hooks[row] = hook
        written = self.state.content.hooks[row]
        written.action, written.time, written.direction = _ACTIONS[type(hook)], hook.time, hook.direction
        written.part, written.id, written.on = (
            getattr(hook, "part", -1),
            getattr(hook, "id", 0),
            getattr(hook, "on", False),
        )
        if (isinstance(hook, _NEED_A_PART) and hook.part < 0) or (isinstance(hook, hooks.CallPES) and not hook.script):
            written.action = Action.NOTHING
        written.on_emitter, written.is_ramp = written.action in _ON_EMITTER, written.action in _RAMPS
        written.queues_here = written.action in (Action.CALL, Action.OWN_DEFAULT)
        match hook:
            case hooks.Ramp():
                written.start, written.end, written.duration = hook.start, hook.end, hook.duration
            case hooks.Scale():
                allow_variant(self.state, RESIZED)
                written.end, written.duration = hook.end, hook.duration
            case hooks.CreateParticle():
                written.target = (
                    (self._emitters.get(hook.emitter) or self._add_emitter(hook.emitter)) if hook.emitter else SILENT
                )
                written.vector[:] = hook.offset
            case hooks.CallPES() if hook.script:
                written.duration = hook.pause
                self._calls.append((row, hook.script))
            case hooks.SetOmega():
                written.vector[:] = hook.omega
            case hooks.TextureVelocity() | hooks.TextureVelocityPart():
                written.vector[:] = (hook.u_speed, hook.v_speed, 0.0)


def _without_births(emitter: EmitterDef, has_colors: bool) -> EmitterDef:
    retail = emitter.retail and replace(emitter.retail, emitter_type=0, initial_particles=0, total_seconds=0.0)
    colors = emitter.colors or ("#ffffff",) * has_colors
    return replace(emitter, retail=retail, rate=0.0, spacing=0.0, burst=0, duration=0.0, max_particles=0, colors=colors)


def _write_frames(rows: np.ndarray, frames: Sequence[Frame]) -> None:
    if frames:
        rotations = np.array([frame.rotation for frame in frames], np.float64)
        rows["origin"] = [frame.origin for frame in frames]
        rows["rotation"] = rotations / np.linalg.norm(rotations, axis=1, keepdims=True)
