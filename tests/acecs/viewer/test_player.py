import time
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

from acecs.assets import ContentError, Pack, load
from acecs.viewer.player import Player
from tests.acecs.viewer.packs import PACK, write_pack


def playing(folder, effect):
    path = write_pack(folder)
    return closing(Player(lambda: load(path), effect))


def positions(player):
    return np.sort(player.playback.world.particles().position, axis=0)


def update_until(player, condition):
    for _ in range(3000):
        player.update(0)
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("the player never noticed")


def test_scrubbing_back_shows_the_particles_that_playing_showed(tmp_path):
    with playing(tmp_path, "lamp") as player:
        for _ in range(150):
            player.update(1 / 60)
        played = positions(player)
        player.seek(7)
        player.seek(2.5)
        assert len(played) > 50
        assert positions(player) == pytest.approx(played, abs=1e-4)


def test_hooks_are_marked_before_they_fire(tmp_path):
    with playing(tmp_path, "lamp") as player:
        assert [(round(mark.time, 1), mark.name) for mark in sorted(player.marks)] == [
            (0, "CreateParticle"),
            (2, "CreateParticle"),
        ]


def test_a_finite_effect_replays_after_a_second(tmp_path):
    with playing(tmp_path, "burst") as player:
        counts = []
        for moment in 0.5, 1.5, 1.9, 2.5:
            player.seek(moment)
            counts.append(len(positions(player)))
        assert counts == [30, 0, 0, 30]


def test_slow_motion_pause_and_steps(tmp_path):
    with playing(tmp_path, "fountain") as player:
        player.change_speed(-2)
        player.update(0.2)
        assert player.time == pytest.approx(0.05)
        player.step(3)
        player.update(0.2)
        assert player.time == pytest.approx(0.15)
        player.step(-30)
        assert player.time == 0


def test_browsing_visits_every_effect_and_comes_round(tmp_path):
    with playing(tmp_path, None) as player:
        seen = []
        for _ in range(10):
            seen.append(player.subject.id)
            player.browse(1)
        assert seen == ["lamp", "yard", "late", "show", "burst", "far", "fountain", "smoke", "trail", "lamp"]


def test_sources_with_nothing_to_play_are_refused():
    with pytest.raises(ContentError, match="hold no"):
        Player(lambda: load(Pack()))


def test_a_pack_that_loses_the_effect_leaves_the_last_version_playing(tmp_path):
    with playing(tmp_path, "smoke") as player:
        player.seek(0.5)
        write_pack(tmp_path, PACK.replace("smoke =", "fume ="))
        update_until(player, lambda: "smoke" in player.problem)
        assert len(positions(player)) == 15


def test_supplying_a_missing_texture_and_then_editing_it_both_reload(tmp_path):
    with playing(tmp_path, "smoke") as player:
        write_pack(tmp_path, PACK.replace("luminosity = 0", 'texture = "puff.png"'))
        update_until(player, lambda: "puff.png" in player.problem)
        for red in 10, 20:
            Image.new("RGBA", (2, 2), (red, 0, 0, 255)).save(tmp_path / "puff.png")
            update_until(player, lambda red=red: not player.problem and texel(player) == red)


def texel(player):
    assets = player.subject.assets
    return assets.pixels(assets.mesh("unlit").texture)[0, 0, 0]
