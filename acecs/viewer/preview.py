"""Putting a subject into a World, with the floor, the target and the movement that a game would give it."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

from acecs.assets import AssetId, Assets, Kind
from acecs.assets.base import IDENTITY, Quat, Vec3
from acecs.components.collider import Collider
from acecs.components.default_script import DefaultScript
from acecs.components.transform import Transform
from acecs.viewer import needs
from acecs.viewer.moves import Moves, moves_of
from acecs.viewer.places import Place, in_view, lowest_static
from acecs.viewer.subject import Subject, checked, find, room_of, typed_script
from acecs.world import World

REPLAY_AFTER = 1.0  # Seconds.
_LAP_SECONDS = 3.0
_SMALLEST_CIRCLE = 1.5
_TARGET = (4.0, 0.0, 1.0)  # From the effect.
_SWAY, _SWAY_SECONDS = 0.8, 4.0
_WATCH_SECONDS, _WATCH_STEP = 4.0, 0.1  # To learn whether an animation moves a trail.
_LEAST_MOVEMENT = 0.05


class Actors(NamedTuple):
    """The entities that a preview goes on to direct. A scene has none."""

    body: int | None = None
    target: int | None = None


@dataclass(frozen=True, slots=True)
class Preview:
    """A subject, and all that was decided about how to play it."""

    assets: Assets
    subject: Subject
    place: Place | None = None  # A scene. Or else one entity:
    setup: AssetId | None = None
    scripts: tuple[AssetId, ...] = ()
    moves: Moves = Moves()  # noqa: RUF009 (it is immutable)
    emitters: tuple[needs.Use, ...] = ()
    flat: bool = False
    travel: float = 0.0  # The radius of the circle that it is carried round.
    replay: bool = False  # A default script starts again after it ends.
    own_effects: bool = True  # A body plays its default script and animation as well as what it was asked to.
    period: float | None = None  # Seconds between performances on a body.

    @property
    def loops(self) -> bool:
        """Whether it goes on moving when its scripts and emitters have ended."""
        if self.place or self.moves.loops:
            return True
        if self.setup is None or self.subject.on is not None:
            return False
        setup = self.assets.setup(self.setup)
        return bool(setup.default_animation or setup.motion_table)

    @property
    def floor(self) -> float | None:
        """Its height, if any particles collide."""
        if not any(use.emitter.collide for use in self.emitters):
            return None
        if self.place:
            return lowest_static(self.assets, self.place)
        roots = [] if self.setup else [use for use in self.emitters if not use.is_child]
        colliding = [use for use in roots if use.emitter.collide] or roots
        return min((needs.floor_below(use, self._lift) for use in colliding), default=0.0)

    @property
    def has_target(self) -> bool:
        return not self.place and any(needs.needs_target(use.emitter) for use in self.emitters)

    @property
    def sways(self) -> bool:
        """Whether the target moves."""
        return not self.place and any(use.emitter.beam for use in self.emitters)

    @property
    def _lift(self) -> float:
        return 0.0 if self.subject.on is not None and not self.flat else self.travel * (1.25 if self.flat else 2 / 3)

    def pose(self, time: float) -> tuple[Vec3, Quat]:
        """In 3D its front, which is +Y, leads."""
        if not self.travel:
            return (0.0, 0.0, 0.0), IDENTITY
        angle = math.tau * time / _LAP_SECONDS
        across, along = self.travel * math.sin(angle), -self.travel * math.cos(angle)
        if self.flat:
            return (across, 0.0, self._lift + along), IDENTITY
        half_turn = (angle - math.pi / 2) / 2
        return (across, along, self._lift), (math.cos(half_turn), 0.0, 0.0, math.sin(half_turn))

    def target(self, time: float) -> Vec3:
        x, y, z = _TARGET
        sway = _SWAY * math.sin(math.tau * time / _SWAY_SECONDS) if self.sways else 0.0
        return x + self.travel, y, z + self._lift + sway

    def populate(self, world: World) -> Actors:
        if (floor := self.floor) is not None:
            self._lay_floor(world, floor)
        if place := self.place:
            loaded = world.load_landblock(
                place.scene, surroundings=place.surroundings, rooms=place.rooms, outdoors=place.outdoors
            )
            for entity in loaded:
                self._arrange_replay(world, entity)
            return Actors()
        if self.setup is None:
            body = world.create(Transform(*self.pose(0.0)), DefaultScript(*self.scripts))
        else:
            body = world.spawn(self.setup, *self.pose(0.0))
            if self.subject.motion_table is not None:
                world.set_state(body, motion_table=self.subject.motion_table)
        actors = Actors(body, world.create(Transform(self.target(0.0))) if self.has_target else None)
        if actors.target is not None:
            world.set_state(body, target=actors.target)
        if self.subject.on is None:
            self._arrange_replay(world, body)
        elif not self.own_effects:
            world.remove(body, DefaultScript)
            if not self.moves.animations:
                world.animate(body)
        return actors

    def perform(self, world: World, actors: Actors) -> None:
        """Start what a body was asked to play."""
        if self.subject.on is not None:
            self.moves.start(world, actors.body)
            for script in self.scripts:
                world.play(actors.body, script, queue=True)

    def _lay_floor(self, world: World, height: float) -> None:
        place = self.place
        block = self.assets.landblock(place.scene) if place and isinstance(place.scene, int) else None
        if not (place and block and block.ground and block.terrain) or place.room:
            world.create(Transform((0.0, 0.0, height)), Collider.plane())
        elif not place.surroundings:  # Their ground is a collider already.
            world.create(Transform(place.corner), Collider.terrain(block.terrain))

    def _arrange_replay(self, world: World, entity: int) -> None:
        if self.replay and (script := world.get(entity, DefaultScript)):
            script.refire_after = REPLAY_AFTER


def plan(assets: Assets, subject: Subject) -> Preview:
    """Raises ContentError if the subject is unknown or damaged, and ValueError if a body cannot play it."""
    subject = checked(assets, subject)
    kind, id = (None, 0) if subject.id is None else find(assets, subject)
    roots: list[tuple[Kind, AssetId]]
    if kind == "scene":
        assert subject.id is not None
        scene = assets.scene(id)  # Generated scenery is the game's own, and needs nothing.
        roots = [("setup", static.setup) for static in (*scene.statics, *(scene.scenery or ()))]
        place = in_view(assets, id, room_of(assets, subject.id))
        emitters = tuple(needs.emitters_of(assets, roots))
        return Preview(assets, subject, place, emitters=emitters, flat=_is_flat(subject, emitters))
    setup = id if kind in ("setup", "mesh") else subject.on
    scripts = tuple(filter(None, [id if kind in ("script", "emitter") else None, typed_script(assets, subject)]))
    moves = moves_of(assets, subject, id if kind == "animation" else None)
    roots = [("script", script) for script in scripts]
    roots += [("animation", animation) for animation in moves.animations]
    roots += [] if setup is None else [("setup", setup)]
    emitters = tuple(needs.emitters_of(assets, roots))
    preview = Preview(assets, subject, None, setup, scripts, moves, emitters, _is_flat(subject, emitters))
    return replace(preview, travel=_travel(preview))


def _is_flat(subject: Subject, emitters: tuple[needs.Use, ...]) -> bool:
    return {use.emitter.flat for use in emitters} == {True} if subject.flat is None else subject.flat


def _travel(preview: Preview) -> float:
    trails = {use.id: use.emitter for use in preview.emitters if not use.is_child and needs.is_trail(use.emitter)}
    moving = preview.subject.moving
    if moving is None:
        moving = bool(trails) and (preview.setup is None or not _animation_moves(preview, set(trails)))
    return max([_SMALLEST_CIRCLE, *(2 * needs.spacing_of(each) for each in trails.values())]) if moving else 0.0


def _animation_moves(preview: Preview, trails: set[AssetId]) -> bool:
    """Whether the object swings one of its trails by itself, as it would a sword."""
    first_seen: dict[int, Vec3] = {}
    with World(preview.assets, seed=preview.subject.seed) as world:
        preview.perform(world, preview.populate(world))
        while world.time < _WATCH_SECONDS:
            world.step(_WATCH_STEP)
            for handle in world.emitters():
                anchor = handle.anchor
                moved = math.dist(first_seen.setdefault(handle.serial, anchor), anchor)
                if handle.asset in trails and moved > _LEAST_MOVEMENT:
                    return True
    return False
