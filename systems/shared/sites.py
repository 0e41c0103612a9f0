"""Sites: what particles are stored relative to, shared among emitters that are alike and near each other."""

import math

from acecs.components.jit import Vec, Vec3, dot, inline, release, routine, take, vec3
from acecs.components.particles import EmitterRow, Site
from acecs.components.state import RECENT_SITES, State
from acecs.systems.shared.courses import draw_course
from acecs.systems.shared.pools import destination, unsettle

_GRID = 32.0  # Homes, and the origin of the buffers, lie on it, so that float32 holds their differences exactly.


@inline
def snapped(point: Vec3) -> Vec:
    cells = point / _GRID + 0.5
    return vec3(math.floor(cells.x), math.floor(cells.y), math.floor(cells.z)) * _GRID


@inline
def _suits(site: Site, emitter: EmitterRow, home: Vec3, layer: int) -> bool:
    is_alike = site.recipe == emitter.recipe and site.layer == layer and site.size == emitter.size
    differences = dot(site.home - home, site.home - home) + dot(site.tint - emitter.tint, site.tint - emitter.tint)
    return site.users > 0 and is_alike and differences == 0


@routine
def join_site(state: State, emitter: EmitterRow, home: Vec3) -> None:
    """Give an emitter a site at `home`. One whose particles follow it gets a site of its own."""
    recipe, layer = state.recipes[emitter.recipe], state.objects[emitter.object].layer
    slot = (math.floor(dot(home, vec3(1.0, 61.0, 1031.0)) / _GRID) + 397 * emitter.recipe + 1543 * layer) % RECENT_SITES
    row = state.recent_sites[slot]
    if recipe.follow or not _suits(state.sites[row], emitter, home, layer):
        row = take(state.sites)
        site = state.sites[row]
        site.home, site.position, site.mesh, site.layer = home, home - state.origin, recipe.mesh, layer
        site.recipe, site.tint, site.size = emitter.recipe, emitter.tint, emitter.size
        draw_course(state, emitter, 0, site.course)  # It is used only where no draw can change it.
        if recipe.follow:
            site.carrier = emitter.rotation
        else:
            state.recent_sites[slot] = row
    state.sites[row].users += 1
    emitter.site = row


@inline
def leave_site(state: State, emitter: EmitterRow) -> None:
    """Its particles still name the site, but nothing reads that before a sweep has seen to them."""
    state.sites[emitter.site].users -= 1
    if state.sites[emitter.site].users == 0:
        release(state.sites, emitter.site)


@routine
def change_site(state: State, row: int, home: Vec3) -> None:
    leave_site(state, state.emitters[row])
    join_site(state, state.emitters[row], home)
    unsettle(state, row, destination(state, row))
