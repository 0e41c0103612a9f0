"""Landblocks and rooms: what is loaded, where the camera goes, and walking."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from acecs.assets import ContentError, load
from acecs.viewer.camera import Camera
from acecs.viewer.framing import measure
from acecs.viewer.obstacles import blocked
from acecs.viewer.places import Place, in_view, within_walk
from acecs.viewer.playback import Playback
from acecs.viewer.preview import plan
from acecs.viewer.subject import Subject
from acecs.viewer.walking import walked
from tests.acecs.viewer.packs import BLUE, PACK, RED, where, write_pack
from tests.assets.land_samples import IDS, LAND, LAND_CELL, LAND_PORTAL, TOWN, all_records, load_land_with

HALL, BACK, VAULT = IDS["room_hall"], IDS["room_back"], IDS["room_vault"]
BOUNDS = {room["id"]: np.array(room["world_bounds"]) for room in LAND["rooms"]}
CORNER = np.array([0xC6, 0x59, 0]) * 192


@pytest.fixture
def sources():
    return [LAND_PORTAL, LAND_CELL]


@pytest.fixture
def land(sources):
    with load(*sources) as assets:
        yield assets


def is_in(room, points):
    return ((BOUNDS[room][0] <= points) & (points <= BOUNDS[room][1])).all(axis=-1)


def rooms_with_parts(assets, id):
    with closing(Playback(plan(assets, Subject(id)))) as playback:
        return {room for room in BOUNDS if is_in(room, np.add(playback.world.parts().position, (0, 0, 0.01))).any()}


def test_an_outdoor_picture_leaves_out_the_room_that_no_doorway_lists(land):
    assert rooms_with_parts(land, TOWN) == {HALL, BACK}
    assert rooms_with_parts(land, VAULT) == {VAULT}


def test_the_viewer_loads_all_that_can_be_walked_to(land):
    place = within_walk(land, Place(TOWN, BACK, frozenset([BACK]), outdoors=False))
    assert (place.rooms, place.outdoors) == ({HALL, BACK}, True)
    assert within_walk(land, in_view(land, TOWN, VAULT)).rooms == {VAULT}


@pytest.mark.parametrize("room", [HALL, BACK, VAULT])
def test_a_room_is_seen_from_inside(land, room):
    assert is_in(room, measure(plan(land, Subject(room))).shot(16 / 9).camera.eye)


def test_a_dungeon_is_seen_from_a_room_that_has_an_effect(tmp_path):
    flat = all_records(LAND_CELL)[IDS["landblock_town"]][:170] + bytes(82)
    with load_land_with(tmp_path, cell={IDS["landblock_town"]: flat, IDS["info_town"]: None}) as assets:
        assert rooms_with_parts(assets, TOWN) == {HALL, BACK, VAULT}
        assert is_in(HALL, measure(plan(assets, Subject(TOWN))).shot(16 / 9).camera.eye)


@pytest.mark.parametrize("id", [TOWN, 0xC759, 0xC65A, HALL, BACK, VAULT])
def test_a_picture_shows_particles_among_their_surroundings(gl, land, id):
    from acecs.viewer.canvas import Canvas

    framing = measure(plan(land, Subject(id)))
    camera, environment, time = framing.shot(16 / 9)
    with closing(Canvas(320, 180)) as canvas, closing(Playback(framing.preview)) as playback:
        playback.seek(time)
        lit = np.asarray(canvas.picture(playback.world, camera, environment)).astype(int)
        for emitter in playback.world.emitters():
            emitter.destroy()
        bare = np.asarray(canvas.picture(playback.world, camera, environment))
        blank = np.asarray(canvas.picture(None, camera, environment))
    assert (abs(lit - bare).max(axis=2) > 15).sum() > 10
    assert (bare != blank).any(axis=2).mean() > 0.3


def test_trace_takes_a_room_and_a_landblock_still_has_all_of_its_rooms(trace):
    def rooms(id):
        anchors = np.array([hook["anchor"] for hook in trace(f"{id} --seconds 0.1")["hooks"]])
        return {room for room in BOUNDS if is_in(room, anchors).any()}

    assert rooms(VAULT) == {VAULT}
    assert rooms(TOWN) == {HALL, BACK, VAULT}


def test_an_unknown_room_is_refused_with_the_rooms_that_there_are(trace):
    with pytest.raises(ContentError, match="no room 0xC6590177; its rooms are 0xC6590100 to 0xC6590102"):
        trace("0xC6590177")


WALLED = """
[meshes.wall]
color = "#0000ff"
blend = "opaque"
size = [9, 14]
facing = "fixed"

[setups.fire]
default_script = "fountain"

[scenes.walled]
statics = [{ setup = "fire" }, { setup = "wall", position = [1, -2, 0] }]

[scenes.wide]
statics = [{ setup = "fire" }, { setup = "fire", position = [1, 0, 0] }, { setup = "fire", position = [300, 0, 0] }]
"""


def test_the_camera_goes_round_what_hides_an_effect(render, tmp_path):
    pack = write_pack(tmp_path, PACK + WALLED)
    behind = render("walled --eye 3,-8,3 --target 0,0,1", source=pack)
    assert where(behind, BLUE).any()
    assert not where(behind, RED).any()
    assert where(render("walled", source=pack), RED).sum() > 100


def test_effects_that_are_far_apart_have_a_view_each(tmp_path):
    framing = measure(plan(load(write_pack(tmp_path, PACK + WALLED)), Subject("wide")))
    cameras = [framing.shot(1.0, view=view).camera for view in range(3)]
    assert sorted(camera.target[0] for camera in cameras[:2]) == approx([0.5, 300], abs=1)
    assert cameras[2].target == approx(cameras[0].target)
    assert max(camera.distance for camera in cameras) < 15


def test_a_triangle_blocks_only_lines_that_pass_through_it():
    triangle = np.array([[[-1.0, 2, -1], [1, 2, -1], [0, 2, 1]]])
    points = np.array([[0.0, 3, 0], [0, 1, 0], [3, 3, 0], [0, -3, 0]])
    for either_side in triangle, triangle[:, ::-1]:
        assert blocked(either_side, np.zeros(3), points).tolist() == [True, False, False, False]


def test_walking_outdoors_keeps_the_eye_above_the_hills(land):
    preview = plan(land, Subject(TOWN))
    known = [each for each in LAND["heights"] if each["landblock"] == IDS["landblock_town"] and each["normal"]]
    first, second = [np.array([each["x"], each["y"], each["z"]]) + CORNER for each in known[:2]]
    eye = np.add(first, (0, 0, 2))
    camera = replace(Camera.looking(eye, (*second[:2], 0)), distance=1)
    camera = camera.shifted(eye - camera.eye)
    seconds = np.linalg.norm((second - first)[:2]) / 5
    for _ in range(10):
        camera = walked(camera, preview, 0, seconds / 10, 0)
    assert camera.eye == approx(np.add(second, (0, 0, 2)), abs=1e-2)
    assert walked(camera, preview, 0, 0, -10).eye[2] == approx(second[2] + 1.6, abs=1e-2)
