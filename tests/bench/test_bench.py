"""That the benchmark does the work that it names. Its timings are not judged here."""

import json

import pytest
from PIL import Image
from typer.testing import CliRunner

from acecs.bench.fountain import WrongWorkError, verify
from acecs.bench.peers import PEERS, is_installed, make_peer
from acecs.bench.workloads import WORKLOADS
from acecs.cli import app
from tests.kit import BRAZIER


def bench(*arguments):
    result = CliRunner().invoke(app, ["bench", "--seconds", "0.01", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.mark.parametrize("name", ["town", "city", "mixed", "battle", "far"])
def test_a_workload_has_the_particles_that_it_states(name):
    workload = WORKLOADS[name]
    scene = workload.build(None)
    assert verify(name, scene, workload.particles, workload.is_fountain) == pytest.approx(workload.particles, rel=0.05)
    stats = scene.world.stats
    assert (stats.missing, stats.dropped, stats.cut, stats.misplaced) == (0, 0, 0, 0)


@pytest.mark.parametrize("peer", list(filter(is_installed, PEERS)))
def test_a_peer_does_the_same_work(peer):
    assert verify(peer, make_peer(peer, 100, 30), 3000, True) == pytest.approx(3000, rel=0.05)


def test_an_engine_that_does_less_is_caught():
    peer = make_peer("numpy", 100, 30)
    with pytest.raises(WrongWorkError, match="not 6,000"):
        verify("it", peer, 6000, True)
    peer.step = lambda: None
    with pytest.raises(WrongWorkError, match="0% of it's particles moved"):
        verify("it", peer, 3000, True)


def test_the_report_has_every_engine_and_a_chart(tmp_path):
    report = json.loads(bench("--emitters", 50, "--per-emitter", 40, "--peers", "--json", "--plot", tmp_path / "a.png"))
    (result,) = report["workloads"]
    assert [each["engine"] for each in result["engines"]] == ["acecs", "acecs, 1 thread", *filter(is_installed, PEERS)]
    assert all(each["particles"] == pytest.approx(2000, rel=0.05) for each in result["engines"])
    assert {"evaluation", "birth"} <= set(result["systems_ms"])
    assert report["machine"]["cores"] >= 1
    with Image.open(tmp_path / "a.png") as chart:
        assert (122, 69, 201) in {color for _, color in chart.convert("RGB").getcolors(1 << 20)}


def test_a_users_effect_can_be_timed_and_drawn(gl):
    text = bench("-s", BRAZIER, "--effect", "smoke", "--emitters", 10, "--render")
    assert "10 x smoke" in text
    assert "ms to cull and sort" in text
