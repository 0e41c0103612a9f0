"""That the benchmark does the work that it names. Its timings are not judged here."""

import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from acecs import Transform, World
from acecs.bench import client, features, levels, surfaces, workloads
from acecs.bench.drawing import Frames, shaders_skipped
from acecs.bench.fountain import Look, WrongWorkError, verify
from acecs.bench.peers import PLAIN_PEERS, is_installed, make_peer, peers_for
from acecs.bench.workloads import named_workloads
from acecs.cli import app
from tests.kit import BRAZIER
from tests.systems.render.conftest import screen as screen


def bench(*arguments):
    result = CliRunner().invoke(app, ["bench", "--seconds", "0.01", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


def call_once(call, seconds, before=int):
    before(), call()
    return 1.0


PLAIN = Look(plain=True)


@pytest.mark.parametrize(
    "name",
    ["town", "city", "offscreen", "forces", "flat", "platformer", "children", "ribbons", "mixed", "battle", "far"],
)
def test_a_workload_has_the_particles_that_it_states_and_draws_them(name, screen, monkeypatch):
    monkeypatch.setattr(workloads, "CITY", (2000, 30))
    workload = named_workloads(Look())[name]
    frames = Frames(workload.build(None))
    assert verify(name, frames, workload.particles, workload.look) == pytest.approx(workload.particles, rel=0.05)
    frames.verify(name)
    stats = frames.scene.world.stats
    assert (stats.missing, stats.dropped, stats.cut, stats.misplaced) == (0, 0, 0, 0)


@pytest.mark.parametrize(
    ("peer", "look"),
    [(peer, look) for look in (PLAIN, Look(), Look(forces=True)) for peer in peers_for(look) if is_installed(peer)],
)
def test_a_peer_does_the_same_work(peer, look):
    assert verify(peer, make_peer(peer, 100, 30, look), 3000, look) == pytest.approx(3000, rel=0.05)


def test_skipping_the_shaders_draws_nothing_and_a_draw_that_misses_is_caught(screen):
    frames = Frames(named_workloads(Look())["town"].build(1))
    screen.clear()
    with shaders_skipped():
        frames.draw()
    assert not screen.pixels().any()
    frames.draw()
    assert screen.pixels().any()
    frames.scene.out_of_view = True
    with pytest.raises(WrongWorkError, match=r"it draws 12,\d+ triangles"):
        frames.verify("it")


def test_an_engine_that_does_less_is_caught():
    peer = make_peer("numpy", 100, 30, PLAIN)
    with pytest.raises(WrongWorkError, match="not 6,000"):
        verify("it", peer, 6000, PLAIN)
    peer.step = lambda: None
    with pytest.raises(WrongWorkError, match="0% of it's particles moved"):
        verify("it", peer, 3000, PLAIN)


def test_the_report_has_every_engine_and_a_chart(tmp_path):
    size = "--emitters", 50, "--per-emitter", 40
    report = json.loads(bench(*size, "--plain", "--no-draw", "--peers", "--json", "--plot", tmp_path / "a.png"))
    (result,) = report["workloads"]
    assert [each["engine"] for each in result["engines"]] == [
        "acecs",
        "acecs, 1 thread",
        *filter(is_installed, PLAIN_PEERS),
    ]
    assert all(each["particles"] == pytest.approx(2000, rel=0.05) for each in result["engines"])
    assert {"evaluation", "birth"} <= set(result["systems_ms"])
    assert report["machine"]["cores"] >= 1
    with Image.open(tmp_path / "a.png") as chart:
        assert (122, 69, 201) in {color for _, color in chart.convert("RGB").getcolors(1 << 20)}


def test_a_users_effect_can_be_timed_and_drawn(gl):
    text = bench("-s", BRAZIER, "--effect", "smoke", "--emitters", 10, "--render")
    assert "10 x smoke" in text
    assert "with shaders:" in text


def test_surfaces_are_timed_beside_pygame(monkeypatch):
    monkeypatch.setattr(surfaces, "typical", call_once)
    calls = [each["call"] for each in json.loads(bench("--surface", "--json"))["calls"]]
    assert [sum(name in call for call in calls) for name in ("SurfaceRenderer", "rotozoom", "fblits")] == [9, 7, 2]


def test_a_client_is_timed_on_a_whole_town_and_on_people_who_walk(monkeypatch):
    worlds = []
    monkeypatch.setattr(client, "World", lambda assets: worlds.append(World(assets)) or worlds[-1])
    monkeypatch.setattr(client, "typical", call_once)
    assert len(json.loads(bench("--client", "--json"))["calls"]) == 4
    assert [(world.stats.entities, world.stats.missing) for world in worlds] == [(2000, 0)] * 3 + [(501, 0)]
    worlds[-1].step(0.1)
    walker = worlds[-1].entity(1)
    assert len(set(worlds[-1].parts().mesh)) == 500 * 34 and worlds[-1].get(walker, Transform).position[1] > 10


def test_each_feature_is_timed_alone(gl, monkeypatch):
    monkeypatch.setattr(features, "EMITTERS", 30)
    rows = json.loads(bench("--features", "--json"))["features"]
    assert [each["feature"] for each in rows] == list(features.FEATURES)
    assert all(each["particles"] == pytest.approx(900, rel=0.1) and each["frame_ns"] > 0 for each in rows)


def test_levels_are_timed_with_their_particles_above_the_ground(monkeypatch):
    monkeypatch.setattr(levels, "JETS", 5)
    assert len(json.loads(bench("--levels", "--json"))["calls"]) == 15
    assert levels.tile_map().size == 100_000 <= len(levels.hills()[1])
    for name, build in levels.scenes_of(1):
        heights = build().world.particles().position[:, 1 if name.startswith("2D") else 2]
        assert len(heights) == pytest.approx(500, rel=0.02)
        assert heights.max() < 24 * levels.TILE if name.startswith("2D") else heights.min() > -0.4
