"""`Sky`: the day's sun, moons, clouds and weather as entities, and the light and fog that go with them."""

import math
from typing import NamedTuple

from acecs.assets import hooks
from acecs.assets.base import ZERO, Vec3
from acecs.client.axes import Axes
from acecs.client.daylight import Almanac, Bytes, Date, Daylight, SkyObject
from acecs.components import checks
from acecs.components.checks import Vector
from acecs.systems.render.lighting import Fog, Light
from acecs.world import World

_IN_FRONT, _HIDDEN_BY_FOG, _WEATHER, _AT_EYE_LEVEL = 1, 2, 4, 8  # Rule K8.
_WEATHER_HEIGHT = -120.0
_SUN_IN_AMBIENT = 0.2
_LATEST_TIME = 1e15
_SERVER_FOGS: tuple[Bytes, ...] = ((255, 0, 0), (0, 0, 255), (255, 255, 255), (0, 255, 0), (0, 0, 0), (0, 0, 0))


class _Shown(NamedTuple):
    """Kept as a component of its entity, so that it follows the World's snapshots."""

    layer: int
    object: SkyObject


def _shade(color: Bytes, level: float = 1.0) -> Vec3:
    red, green, blue = (each / 255 * level for each in color)
    return red, green, blue


class Sky:
    """Asheron's Call's sky. Each of its objects has a layer of its own, from `first_layer` up, to be drawn in turn.

    After `update` or `show`, pass `ambient`, `light` and `fog` to `draw`. Raises `ContentError` if the World's assets
    have no sky.
    """

    FAR = 16_000.0  # Metres, for the far plane that its layers need.

    def __init__(self, world: World, *, first_layer: int = 1000) -> None:
        self.world, self._first_layer = world, checks.layer(first_layer)
        self._axes, self._assets, self._almanac = Axes(world), world.assets, Almanac(world.assets)
        self.date: Date | None = None  # Of the latest `update`.
        self.day_group, self.time_of_day = 0, 0.0
        self.layers: list[int] = []  # To draw before the land,
        self.front_layers: list[int] = []  # and after it.
        self.ambient = self.land_ambient = self.background = ZERO
        self.light: Light | None = None
        self.fog: Fog | None = None

    def update(self, server_time: float, *, eye: Vector | None = None, server_fog: int = 0) -> None:
        """Show the sky of the server's clock, in seconds, around `eye`: by default the World's viewer.

        `server_fog` is `Client.fog`. Raises `ValueError` for a number that is out of range.
        """
        date = self._current().date(checks.number("server_time", server_time, -_LATEST_TIME, _LATEST_TIME))
        self.show(date.time_of_day, day_group=date.day_group, eye=eye, server_fog=server_fog)
        self.date = date

    def show(self, time_of_day: float, *, day_group: int = 0, eye: Vector | None = None, server_fog: int = 0) -> None:
        """As `update`, with its `eye` and `server_fog`, for a time from 0 to 1 of a day.

        `day_group` picks the weather. Raises `ValueError` for a number that is out of range.
        """
        time, day_group = checks.number("time_of_day", time_of_day, high=1.0), checks.whole("day_group", day_group)
        server_fog = checks.whole("server_fog", server_fog, high=len(_SERVER_FOGS))
        at = (self.world.viewer or ZERO) if eye is None else checks.point("eye", eye)
        daylight = self._current().daylight(day_group, time)
        self.day_group, self.time_of_day = day_group, time
        self._light_up(daylight, server_fog)
        hidden = _HIDDEN_BY_FOG if server_fog else 0
        each_layer = enumerate(daylight.objects, self._first_layer)
        self._arrange({layer: each for layer, each in each_layer if each.id and not each.properties & hidden}, at)

    def clear(self) -> None:
        """Remove its entities, as for a room that cannot see outside. The next `update` brings them back."""
        self._arrange({}, ZERO)

    def _current(self) -> Almanac:
        if self.world.assets is not self._assets:
            self._almanac, self._assets = Almanac(self.world.assets), self.world.assets
        return self._almanac

    def _light_up(self, daylight: Daylight, server_fog: int) -> None:
        """Rule K4."""
        (x, y, z), brightness, units = daylight.sun, math.hypot(*daylight.sun), self._axes.units
        self.land_ambient = _shade(daylight.ambient_color, daylight.ambient)
        self.ambient = _shade(daylight.ambient_color, daylight.ambient + _SUN_IN_AMBIENT * brightness)
        self.light = (
            Light(self._axes.vector((-x, -y, -z)), _shade(daylight.sun_color, brightness)) if brightness else None
        )
        self.background = _shade(_SERVER_FOGS[server_fog - 1] if server_fog else daylight.fog_color)
        start, end = daylight.fog or (0.0, 0.0)
        self.fog = Fog(self.background, start * units, end * units) if end > start else None

    def _arrange(self, wanted: dict[int, SkyObject], eye: Vec3) -> None:
        world, kept = self.world, {}
        for entity, (shown,) in world.query(_Shown):
            now = wanted.get(shown.layer)
            if now and (now.id, now.properties) == (shown.object.id, shown.object.properties):
                kept[shown.layer] = entity, shown.object
            else:
                world.despawn(entity)  # Rule K5.
        for layer, each in wanted.items():
            frame = self._position(each, eye), self._axes.rotation(each.rotation)
            if layer in kept:
                entity, before = kept[layer]
                world.move(entity, *frame)
            else:
                entity, before = world.spawn(each.id, *frame, layer=layer), None
                world.set_state(entity, always_in_range=True)
            if each != before:
                self._paint(entity, each, before)
                world.add(entity, _Shown(layer, each))
        self.layers = [layer for layer, each in wanted.items() if not each.properties & _IN_FRONT]
        self.front_layers = [layer for layer, each in wanted.items() if each.properties & _IN_FRONT]

    def _position(self, each: SkyObject, eye: Vec3) -> Vec3:
        if each.properties & (_WEATHER | _AT_EYE_LEVEL) != _WEATHER:
            return eye
        x, y, _ = self._axes.game_vector(eye)
        return self._axes.vector((x, y, _WEATHER_HEIGHT))

    def _paint(self, entity: int, now: SkyObject, before: SkyObject | None) -> None:
        world = self.world
        if now.translucency is not None and now.translucency != (before and before.translucency):
            world.set_state(entity, translucency=min(now.translucency, 1.0))
        if now.luminosity is not None and now.luminosity != (before and before.luminosity):
            world.fire(entity, hooks.Luminous(end=now.luminosity))
        if now.diffuse is not None and now.diffuse != (before and before.diffuse):
            world.fire(entity, hooks.Diffuse(end=now.diffuse))
        if now.scroll != (before.scroll if before else (0.0, 0.0)):
            world.fire(entity, hooks.TextureVelocity(u_speed=now.scroll[0], v_speed=now.scroll[1]))
