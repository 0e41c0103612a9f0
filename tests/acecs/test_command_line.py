import json
import logging
import signal
import subprocess
import sys

import pytest
from pytest import approx

from acecs.cli import main
from tests.kit import BRAZIER, PORTAL_DAT, ROOT

ACECS = [sys.executable, "-m", "acecs"]


@pytest.fixture
def acecs(monkeypatch, capsys, caplog):
    """Runs the command in this process, which saves starting Python."""
    caplog.set_level(logging.NOTSET, "acecs")  # So that the level is put back.
    monkeypatch.setattr(logging.getLogger("acecs"), "handlers", [])

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["acecs", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


def test_trace_prints_the_ten_hooks_of_the_portal(acecs):
    lines = [
        line for line in acecs("trace", "-s", PORTAL_DAT, "0x02000F01").stdout.splitlines() if "CreateParticle" in line
    ]
    assert [line.split()[0] for line in lines] == ["0.000"] * 4 + ["0.267"] * 4 + ["0.500"] * 2
    assert "at (1.094, 0.203, 0.625)" in lines[0]  # Part 0 at (1.25, 0, 0.5), plus its hook's offset.


def test_trace_as_json(acecs):
    trace = json.loads(acecs("trace", "-s", BRAZIER, "brazier", "--seconds", "4.2", "--json").stdout)
    assert [play["script"] for play in trace["plays"]] == ["burn", "flare"]
    assert [hook["time"] for hook in trace["hooks"]] == approx([0, 0.5, 2.5, 4, 4], abs=0.001)
    assert trace["hooks"][0]["anchor"] == approx([0, 0, 1.4])
    assert trace["counts"][1] == {"time": 1, "emitters": 2, "particles": 4 + 199}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("trace", "portl"), "did you mean 'portal'"),
        (("trace", "x", "-s", "no such.toml"), "no such.toml"),
        (("bench", "hamlet"), "choose from town"),
        (("bench", "--plot", "chart.txt"), "--plot takes"),
        (("bench", "--emitters", "1000000", "--per-emitter", "1000000"), "limit"),
    ],
)
def test_a_failure_is_one_line(acecs, arguments, words):
    done = acecs(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert words in done.stderr


@pytest.mark.parametrize("arguments", [("trace",), ("trace", "portal", "--seconds", "-1"), ("tarce",), ("list", "-z")])
def test_a_mistake_in_the_arguments_is_one_line(acecs, arguments):
    done = acecs(*arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def test_no_arguments_give_the_help(acecs):
    assert "bench" in acecs().stdout


def started_listing():
    command = [*ACECS, "trace", "-s", str(BRAZIER), "brazier", "--seconds", "3600"]
    process = subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert process.stdout.readline()  # It has more to say than a pipe holds, so it is still running.
    return process


def test_a_closed_pipe_ends_it_quietly():
    with started_listing() as process:
        process.stdout.close()
        errors = [line for line in process.stderr if "compiling" not in line]
        assert (errors, process.wait()) == ([], 1)


@pytest.mark.skipif(sys.platform == "win32", reason="there is no SIGINT to send")
def test_ctrl_c_ends_it_quietly():
    with started_listing() as process:
        process.send_signal(signal.SIGINT)
        assert ("Traceback" in process.communicate()[1], process.returncode) == (False, 130)
