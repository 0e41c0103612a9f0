"""Turns definitions, and all that they can reach, into table rows: at first use, and again if they change."""

import logging
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from msgspec.structs import replace

from acecs.assets import (
    AssetId,
    Assets,
    ContentError,
    EmitterDef,
    Frame,
    Look,
    Mesh,
    MotionClip,
    Placement,
    Retail,
    Setup,
    hooks,
    parse_color,
)
from acecs.assets.base import UnreadableNow
from acecs.assets.definitions.emitters import CHILD_FIELDS, Inherited
from acecs.assets.ids import describe
from acecs.assets.land.land import is_ground
from acecs.assets.motions import Motions
from acecs.components import limits
from acecs.components.mesh_sources import MeshSource
from acecs.components.tables.content import Action
from acecs.components.tables.state import SCRATCH_HOOK, State
from acecs.jit import Table
from acecs.systems.particles import parameters
from acecs.systems.particles.feature import Definition
from acecs.world.compiled import MISSING, SILENT, Compiled, Kind, RecordingAssets
from acecs.world.hook_rows import write_hook
from acecs.world.store import Store

RESTING = Placement.Resting.value
NO_MESH = -1
log = logging.getLogger("acecs")

_REMEMBERED_MISSES = 65_536  # A server can name any number of ids that we lack.
_EMITTER, _SCRIPT = int(Kind.EMITTER), int(Kind.SCRIPT)
_SUSPENDED = EmitterDef(retail=Retail(emitter_type=0, max_particles=1, initial_particles=0))


type SetupName = tuple[AssetId, int, Look | None]  # The id, the placement and the look that were asked for.


class SetupEntry(NamedTuple):
    row: int
    definition: Setup
    missing: int  # How many of the things that a spawn needs are not there.
    name: SetupName | None = None
    motion: object = None  # All that decides the clips that it starts with.


class AnimationEntry(NamedTuple):
    first_frame: int
    frame_count: int


NO_SETUP = SetupEntry(MISSING, Setup(), 1)
NO_ANIMATION = AnimationEntry(MISSING, 0)


class Catalog:
    """Finds the row of an asset, and the asset of a row. Content that cannot be used is logged once."""

    def __init__(self, state: State, assets: Assets, later: Callable[[Callable[[], object]], None]) -> None:
        """`later` runs a function when the World's call has ended: a log handler is the host's code."""
        self.state, self._later = state, later
        store = self.store = Store(state, assets)
        self.meshes, self.hooks = store.meshes, store.hooks
        self.emitter_ids, self.animation_ids = store.emitter_ids, store.animation_ids
        self.script_ids: dict[int, AssetId] = {}
        self.setups: dict[int, SetupEntry] = {MISSING: NO_SETUP}
        self.placed_parts: dict[int, Any] = {}  # By Setup: its poses in the host's space, once they have been read.
        self.last_problem = ""
        self.tables: list[AssetId | None] = [None]
        self._table_numbers: dict[AssetId | None, int] = {None: 0}
        self._unfinished: list[Compiled] = []
        self._is_incomplete = False
        self._links: list[Callable[[], None]] = []
        parameters.prepare(state)

    @property
    def assets(self) -> Assets:
        return self.store.edition.assets

    def report(self, kind: str, asset: object, cause: str, lasting: bool = True) -> None:
        logged = self.store.edition.logged
        if (kind, asset) not in logged:
            if len(logged) >= _REMEMBERED_MISSES:
                logged.clear()
            what = describe(kind, asset) if isinstance(asset, int | str) else kind
            self._later(partial(log.warning, "skipping %s: %s", what, cause))
        logged[kind, asset], self.last_problem = cause if lasting else "", cause

    def read[T](self, kind: str, reader: Callable[[AssetId], T], asset: AssetId) -> T | None:
        if cause := self.store.edition.logged.get((kind, asset)):
            self.last_problem = cause
            return None  # Looking again would be slow, and would fail again.
        try:
            return reader(asset)
        except ContentError as error:
            may_pass = isinstance(error, UnreadableNow)
            self._is_incomplete |= may_pass
            self.report(kind, asset, str(error), lasting=not may_pass)
            return None

    def emitter(self, asset: AssetId) -> int:
        """Its row of parameters."""
        return (self.store.edition.kept[_EMITTER].get(asset) or self._load(Kind.EMITTER, asset, asset)).row

    def burst_emitter(self, asset: AssetId, given: tuple[Inherited, ...]) -> int:
        """The same with no births of its own, whose particles take these looks from the host."""
        key = asset, given
        return (self.store.edition.kept[_EMITTER].get(key) or self._load(Kind.EMITTER, asset, key)).row

    def suspended_emitter(self, like: int) -> int:
        """One that makes nothing and never ends, with the name and the rate of another: it keeps that one's place."""
        compiled = Compiled(Kind.EMITTER, self.emitter_ids[like], None)
        self._add_params(compiled, Definition(_SUSPENDED, Mesh(), self.assets), 0)
        self.state.content.params[compiled.row].rate = self.state.content.params[like].rate
        return compiled.row

    def script(self, asset: AssetId) -> int:
        return (self.store.edition.kept[_SCRIPT].get(asset) or self._load(Kind.SCRIPT, asset, asset)).row

    def animation(self, asset: AssetId) -> AnimationEntry:
        found = self.store.edition.kept[Kind.ANIMATION].get(asset) or self._load(Kind.ANIMATION, asset, asset)
        return found.value or NO_ANIMATION

    def setup(
        self, asset: AssetId, placement: int = RESTING, look: Look | None = None, *, keep: bool = True
    ) -> SetupEntry:
        """Without `keep`, or with a look, it goes with the last entity that has it."""
        key, edition, keep = (asset, placement, look), self.store.edition, keep and look is None
        found = edition.kept[Kind.SETUP].get(key) or self._load(Kind.SETUP, asset, key, keep and not is_ground(asset))
        return found.value or NO_SETUP._replace(name=key)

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
        known = self.store.edition.script_tables
        found = known.get(table) or self.read("script table", self.assets.script_table, table)
        if found is None:
            return MISSING
        known[table] = found
        row = found.row_for(kind, intensity)
        return self.script(row.script) if row and row.script else None

    def motions(self, table_number: int) -> Motions | None:
        """None for no table, or one that cannot be read."""
        if not (table := self.tables[table_number]):
            return None
        known = self.store.edition.motions
        if table not in known and (found := self.read("motion table", self.assets.motion_table, table)):
            known[table] = Motions(found)
        return known.get(table)

    def host_hook(self, hook: hooks.BaseHook, number: Callable[[hooks.BaseHook], int]) -> int:
        """The row for a hook that is about to be fired. If it is an event, `number` gives what that will bear."""
        target = SILENT
        if isinstance(hook, hooks.CreateParticle) and hook.emitter:
            target = self.emitter(hook.emitter)
        elif isinstance(hook, hooks.CallPES) and hook.script:
            target = self.script(hook.script)
        write_hook(self.state, SCRATCH_HOOK, hook)
        written, self.hooks[SCRATCH_HOOK] = self.state.content.hooks[SCRATCH_HOOK], hook
        written.target = target
        if written.action == Action.EVENT:
            written.id = number(hook)
        return SCRATCH_HOOK

    def forget_unfinished(self) -> None:
        """Their rows go at the next collection."""
        for compiled in self._unfinished:
            self.store.edition.forget(compiled)
        self._unfinished, self._links = [], []

    def _load(self, kind: Kind, name: AssetId, key: Hashable, keep: bool = True) -> Compiled:
        """Add an asset and all that it reaches. Unless all could be read, it is added afresh the next time."""
        edition, self._is_incomplete = self.store.edition, False
        compiled = self._find(kind, name, key)
        while self._links:  # Scripts call each other in cycles and long chains, so this is not left to recursion.
            self._links.pop()()
        if self._is_incomplete:
            self.forget_unfinished()
        self._unfinished = []
        if edition.has(compiled):
            self.store.hold(compiled)
            if keep:
                edition.kept[kind][key] = compiled
        return compiled

    def _find(self, kind: Kind, name: AssetId | None, key: Hashable) -> Compiled:
        found = self.store.edition.found[kind]
        if not (compiled := found.get(key)):
            compiled = Compiled(kind, name, key)
            self._unfinished.append(compiled)
            if _COMPILERS[kind](self, compiled):
                found[key] = compiled
        return compiled

    def _use(self, user: Compiled, kind: Kind, name: AssetId | None) -> Compiled:
        used = self._find(kind, name, name)
        user.uses.add(used)
        return used

    def _input(self, compiled: Compiled, method: str, asset: AssetId) -> Any:
        """Read a definition that it depends on."""
        found = compiled.inputs[method, asset] = self.read(method, getattr(self.assets, method), asset)
        return found

    def _take(self, compiled: Compiled, table: Table[Any], count: int = 1) -> tuple[int, np.ndarray]:
        self.state.content.allocator.taken = compiled.runs
        return self.state.content.allocator.take(table, count)

    def number_mesh(self, compiled: Compiled) -> bool:
        """Give it an index as its row. False past the limit."""
        compiled.row = NO_MESH
        self.store.add(compiled)
        if not self.store.number_mesh(compiled):
            self._is_incomplete = True
            self.report("mesh", compiled.name, f"a World holds at most {limits.MESHES} meshes", lasting=False)
        return compiled.row != NO_MESH

    def _add_mesh(self, compiled: Compiled) -> bool:
        """It is not read here."""
        if not self.number_mesh(compiled):
            return False
        self.store.edition.mesh_sources[compiled.row] = MeshSource.shared(compiled.name, self.assets)
        return True

    def _particle_mesh(self, user: Compiled, name: AssetId | None, definition: Mesh) -> int:
        """Particles keep the definition that they were born with, where parts just take the latest."""
        mesh = self._use(user, Kind.MESH, name)
        if name is not None and mesh.definition is None and mesh.row != NO_MESH:
            self.store.edition.mesh_sources[mesh.row] = MeshSource.shared(name, self.assets, definition)
            mesh.inputs["mesh", name] = mesh.definition = definition
        return mesh.row

    def _add_emitter(self, compiled: Compiled) -> bool:
        emitter = compiled.definition = self._input(compiled, "emitter", compiled.name)
        if emitter is None:
            return False
        if isinstance(compiled.key, tuple):
            emitter = _without_births(emitter, compiled.key[1])
        if emitter.mesh == 0:
            compiled.row = SILENT
            return False
        mesh = Mesh() if emitter.mesh is None else self._input(compiled, "mesh", emitter.mesh)
        if mesh is None or (index := self._particle_mesh(compiled, emitter.mesh, mesh)) == NO_MESH:
            return False
        source = Definition(emitter, mesh, cast(Assets, RecordingAssets(self.assets, compiled)))
        self.read("emitter", lambda _: self._add_params(compiled, source, index), compiled.name)
        for field in CHILD_FIELDS if compiled.row else ():
            if child := getattr(emitter, field):
                self._links.append(partial(self._link_child, compiled, field, child))
        return compiled.row != MISSING

    def _add_params(self, compiled: Compiled, source: Definition, mesh: int) -> None:
        self.store.add(compiled)
        self.state.content.allocator.taken = compiled.runs
        compiled.row = parameters.add_emitter(self.state, source, mesh)
        compiled.label(self.store.owners[Kind.EMITTER], compiled.row, compiled)
        compiled.label(self.emitter_ids, compiled.row, compiled.name)

    def _link_child(self, parent: Compiled, field: str, name: AssetId) -> None:
        child = self._use(parent, Kind.EMITTER, name).row
        self.state.counts.missing += child == MISSING
        setattr(self.state.content.params[parent.row].child_rows, field, child)

    def _add_animation(self, compiled: Compiled) -> bool:
        animation, content = self._input(compiled, "animation", compiled.name), self.state.content
        if animation is None or not animation.frames:
            return False
        self.store.add(compiled)
        first, _ = self._take(compiled, content.frames, len(animation.frames))
        parts = [
            part
            for pose in animation.frames
            for part in (pose.parts if pose.root is None else (*pose.parts, pose.root))
        ]
        first_pose, poses = self._take(compiled, content.poses, len(parts))
        _write_frames(poses, parts)
        for row, pose in enumerate(animation.frames, first):
            frame = content.frames[row]
            frame.first_pose, frame.part_count, frame.has_root = first_pose, len(pose.parts), pose.root is not None
            frame.first_hook, frame.hook_count = self._add_hooks(compiled, pose.hooks), len(pose.hooks)
            first_pose += len(pose.parts) + (pose.root is not None)
            compiled.label(self.store.owners[Kind.ANIMATION], row, compiled)
        compiled.label(self.animation_ids, first, compiled.name)
        compiled.row, compiled.value = first, AnimationEntry(first, len(animation.frames))
        return True

    def _add_setup(self, compiled: Compiled) -> bool:
        setup, content = self._input(compiled, "setup", compiled.name), self.state.content
        if setup is None:
            return False
        self.store.add(compiled)
        name = cast(SetupName, compiled.key)
        pose = setup.placements.get(name[1], setup.placements.get(0, ()))  # Rule P1.
        first_part, script = self._add_parts(compiled, setup, pose, name[2]), None
        if setup.default_script:
            script = self._use(compiled, Kind.SCRIPT, setup.default_script).row
        clips = self._starting_clips(compiled, setup)
        found = [
            (used.value, clip) for clip in clips if (used := self._use(compiled, Kind.ANIMATION, clip.animation)).row
        ]
        first_clip, rows = self._take(compiled, content.setup_clips, len(found))
        rows[:] = [(*frames, clip.low, clip.high, clip.rate) for frames, clip in found]
        first_light = self._add_lights(compiled, setup) if setup.lights else 0
        row, _ = self._take(compiled, content.setups)
        written = content.setups[row]
        written.first_light, written.light_count = first_light, len(setup.lights)
        written.first_part, written.part_count, written.default_script = first_part, len(setup.parts), script or MISSING
        written.first_clip, written.clip_count = first_clip, len(found)
        written.motion_table = self.table_number(setup.motion_table)
        written.script_table = self.table_number(setup.script_table)
        motion = setup.motion_table, compiled.inputs.get(("motion_table", setup.motion_table)), clips, len(found)
        missing = (script == MISSING) + len(clips) - len(found)
        compiled.row, compiled.value = row, SetupEntry(row, setup, missing, name, motion)
        compiled.label(self.store.owners[Kind.SETUP], row, compiled)
        compiled.label(self.setups, row, compiled.value)
        compiled.label(self.placed_parts, row, None)
        return True

    def _add_lights(self, compiled: Compiled, setup: Setup) -> int:
        first, rows = self._take(compiled, self.state.content.lights, len(setup.lights))
        rows[:] = [(each.origin, parse_color(each.color)[:3], each.intensity, each.radius, 0) for each in setup.lights]
        return first

    def _add_parts(self, compiled: Compiled, setup: Setup, pose: Sequence[Frame], look: Look | None) -> int:
        count = len(setup.parts)
        first, parts = self._take(compiled, self.state.content.parts, count)
        if count:
            _write_frames(parts, [*pose[:count], *setup.parts[len(pose) :]])
            parts["scale"], parts["diffuse"] = [part.scale for part in setup.parts], 1.0
            meshes = [part.mesh for part in setup.parts]
            worn = look.dress(meshes) if look else meshes
            parts["mesh"] = [self._use(compiled, Kind.MESH, mesh).row if mesh else NO_MESH for mesh in worn]
        return first

    def _starting_clips(self, compiled: Compiled, setup: Setup) -> Sequence[MotionClip]:
        """Rules A1 and M1. A table that no source has is a fault only when a motion is asked for."""
        if table := setup.motion_table:
            compiled.inputs["motion_table", table] = None
            is_there = self.read("motion table", partial(self.assets.has, "motion_table"), table)
            if is_there and (motions := self.motions(self.table_number(table))):
                self._input(compiled, "motion_table", table)
                if clips := motions.start().clips:
                    return clips
        return [MotionClip(animation=setup.default_animation)] if setup.default_animation else []

    def _add_script(self, compiled: Compiled) -> bool:
        script = compiled.definition = self._input(compiled, "script", compiled.name)
        if script is None:
            return False
        self.store.add(compiled)
        row = compiled.row = self._take(compiled, self.state.content.scripts)[0]
        compiled.label(self.store.owners[Kind.SCRIPT], row, compiled)
        compiled.label(self.script_ids, row, compiled.name)
        ordered = sorted(script.hooks, key=lambda hook: hook.time)  # Stable, as rule S1 asks.
        written = self.state.content.scripts[row]
        written.first_hook, written.hook_count = self._add_hooks(compiled, ordered), len(ordered)
        written.length = max(ordered[-1].time, 0.0) if ordered else 0.0
        return True

    def _add_hooks(self, compiled: Compiled, added: Sequence[hooks.BaseHook]) -> int:
        first, _ = self._take(compiled, self.state.content.hooks, len(added))
        for row, hook in enumerate(added, first):
            compiled.label(self.hooks, row, hook)
            write_hook(self.state, row, hook)
            if isinstance(hook, hooks.CreateParticle):
                target = self._use(compiled, Kind.EMITTER, hook.emitter).row if hook.emitter else SILENT
                self.state.content.hooks[row].target = target
            elif isinstance(hook, hooks.CallPES) and hook.script:
                self._links.append(partial(self._link_call, compiled, row, hook.script))
            elif isinstance(hook, hooks.CallOne):
                first_choice = self._add_hooks(compiled, hook.calls)
                written = self.state.content.hooks[row]
                written.first_choice, written.choice_count = first_choice, len(hook.scripts)
        return first

    def _link_call(self, caller: Compiled, row: int, name: AssetId) -> None:
        target = self._use(caller, Kind.SCRIPT, name).row
        self.state.content.hooks[row].target = target


_COMPILERS: dict[Kind, Callable[[Catalog, Compiled], bool]] = {
    Kind.EMITTER: Catalog._add_emitter,
    Kind.SCRIPT: Catalog._add_script,
    Kind.ANIMATION: Catalog._add_animation,
    Kind.SETUP: Catalog._add_setup,
    Kind.MESH: Catalog._add_mesh,
}


def _without_births(emitter: EmitterDef, given: tuple[Inherited, ...]) -> EmitterDef:
    retail = emitter.retail and replace(emitter.retail, emitter_type=0, initial_particles=0, total_seconds=0.0)
    silenced = replace(emitter, rate=0.0, rate_over_time=(1.0,), spacing=0.0, burst=0, duration=0.0, max_particles=0)
    return replace(silenced, retail=retail, inherit=given)


def _write_frames(rows: np.ndarray, frames: Sequence[Frame]) -> None:
    if frames:
        rotations = np.array([frame.rotation for frame in frames], np.float64)
        rows["origin"] = [frame.origin for frame in frames]
        rows["rotation"] = rotations / np.linalg.norm(rotations, axis=1, keepdims=True)
