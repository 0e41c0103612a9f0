import gc
import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from acecs import World
from acecs.assets import ContentError, Pack, load
from acecs.viewer.session import Session
from acecs.viewer.subject import Subject
from acecs.world.snapshots import Snapshot
from tests.acecs.viewer.packs import PACK, write_pack


def playing(folder, effect):
    path = write_pack(folder)
    return closing(Session(lambda: load(path), Subject(effect)))


def positions(session):
    return np.sort(session.playback.world.particles().position, axis=0)


def update_until(session, condition):
    for _ in range(3000):
        session.update(0)
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("the session never noticed")


def test_scrubbing_back_shows_the_particles_that_playing_showed(tmp_path):
    with playing(tmp_path, "lamp") as session:
        for _ in range(150):
            session.update(1 / 60)
        played = positions(session)
        session.seek(7)
        session.seek(2.5)
        assert len(played) > 50
        assert positions(session) == pytest.approx(played, abs=1e-4)


def test_scrubbing_restores_snapshots_and_replays_at_most_a_second(tmp_path, monkeypatch):
    with playing(tmp_path, "trail") as session:
        world, seen, steps = session.playback.world, {}, []
        for moment in 2.31, 20.5, 40.25:
            while session.time < moment:
                session.seek(min(session.time + 0.07, moment))
            seen[moment] = positions(session)
        step = World.step
        monkeypatch.setattr(World, "step", lambda world, dt: (steps.append(dt), step(world, dt)))
        for moment in 20.5, 2.31, 40.25:
            steps.clear()
            session.seek(moment)
            assert sum(steps) <= 1
            assert len(seen[moment]) > 20
            assert positions(session) == pytest.approx(seen[moment], abs=1e-4)
        assert session.playback.world is world


def test_snapshots_are_thinned_as_play_goes_on(tmp_path):
    def snapshots():
        return sum(isinstance(each, Snapshot) for each in gc.get_objects())

    with playing(tmp_path, "smoke") as session:
        before = snapshots()
        session.seek(3)
        early = positions(session)
        session.seek(1000)
        assert 50 < snapshots() - before <= 128
        session.seek(3)
        assert positions(session) == pytest.approx(early, abs=1e-4)


def test_hooks_are_marked_before_they_fire(tmp_path):
    with playing(tmp_path, "lamp") as session:
        assert [(round(marker.time, 1), marker.name) for marker in sorted(session.markers)] == [
            (0, "CreateParticle"),
            (2, "CreateParticle"),
        ]


def test_a_finite_effect_replays_after_a_second(tmp_path):
    with playing(tmp_path, "burst") as session:
        counts = []
        for moment in 0.5, 1.5, 1.9, 2.5:
            session.seek(moment)
            counts.append(len(positions(session)))
        assert counts == [30, 0, 0, 30]


def test_slow_motion_pause_and_steps(tmp_path):
    with playing(tmp_path, "fountain") as session:
        session.change_speed(-2)
        session.update(0.2)
        assert session.time == pytest.approx(0.05)
        session.step(3)
        session.update(0.2)
        assert session.time == pytest.approx(0.15)
        session.step(-30)
        assert session.time == 0


def test_browsing_visits_every_effect_and_comes_round(tmp_path):
    with playing(tmp_path, None) as session:
        seen = []
        for _ in range(10):
            seen.append(session.subject.id)
            session.browse(1)
        assert seen == ["lamp", "yard", "late", "show", "burst", "far", "fountain", "smoke", "trail", "lamp"]


def test_sources_with_nothing_to_play_are_refused():
    with pytest.raises(ContentError, match="hold no"):
        Session(lambda: load(Pack()), Subject())


def test_a_pack_that_loses_the_effect_leaves_the_last_version_playing(tmp_path):
    with playing(tmp_path, "smoke") as session:
        session.seek(0.5)
        write_pack(tmp_path, PACK.replace("smoke =", "fume ="))
        update_until(session, lambda: "smoke" in session.problem)
        assert len(positions(session)) == 15


def test_supplying_a_missing_texture_and_then_editing_it_both_reload(tmp_path):
    with playing(tmp_path, "smoke") as session:
        write_pack(tmp_path, PACK.replace("luminosity = 0", 'texture = "puff.png"'))
        update_until(session, lambda: "puff.png" in session.problem)
        for red in 10, 20:
            Image.new("RGBA", (2, 2), (red, 0, 0, 255)).save(tmp_path / "puff.png")
            update_until(session, lambda red=red: not session.problem and texel(session) == red)


def texel(session):
    assets = session.preview.assets
    return assets.pixels(assets.mesh("unlit").texture)[0, 0, 0]
