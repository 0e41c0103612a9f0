"""The list, show, check, export, patch and schema commands."""

import json
import tomllib

import pytest
import typer
from typer.testing import CliRunner

from acecs.assets import MissingAsset, Pack, load
from acecs.bench import synthetic_dat as made
from acecs.cli import browse, patch
from acecs.cli.common import printable
from acecs.viewer.subject import Subject, or_first
from tests.assets.land_samples import LAND_CELL, LAND_PORTAL
from tests.assets.samples import BRAZIER, CELL, EVERYTHING, EXPECTED, IDS, JET, PORTAL, stored

app = typer.Typer()
app.command("list")(browse.list_assets)
for command in (browse.show, browse.check, browse.export, browse.schema, patch.patch):
    app.command()(command)


def run(*arguments, sources=(PORTAL, CELL), code=0):
    options = [text for source in sources for text in ("-s", source)]
    result = CliRunner().invoke(app, [str(argument) for argument in (*arguments, *options)], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.stdout


def test_list_shows_one_kind_by_either_of_its_names():
    wanted = sorted(id for name, id in EXPECTED["names"].items() if name.startswith("emitter_"))
    assert [line.split()[1] for line in run("list", "Emitters").splitlines()] == wanted
    assert [row["id"] for row in json.loads(run("list", "emitter", "--json"))] == wanted


def test_list_finds_the_setups_that_have_a_default_script():
    records = EXPECTED["portal"]["records"]
    wanted = {id: f"0x{record['default_script']:08X}" for id, record in records.items() if record.get("default_script")}
    assert {row["id"]: row["default_script"] for row in json.loads(run("list", "--with-script", "--json"))} == wanted


def test_list_goes_on_past_a_damaged_record(tmp_path):
    path = made.write_dat(tmp_path / "p.dat", made.effect_records() | {made.SETUP: b"junk"})
    rows = json.loads(run("list", "--json", sources=[path]))
    assert [(row["kind"], "error" in row) for row in rows] == [
        ("setup", True),
        ("script", False),
        ("emitter", False),
        ("mesh", False),
    ]


def test_an_unknown_kind_or_name_suggests_the_nearest():
    with pytest.raises(ValueError, match="did you mean 'emitter'"):
        run("list", "emiter")
    with pytest.raises(MissingAsset, match="did you mean 'brazier'"):
        run("show", "brazer", sources=[BRAZIER])


def test_show_prints_what_a_pack_would_say():
    sections = tomllib.loads(run("show", EXPECTED["names"]["script_portal"]))
    assert load(Pack(**sections)).script(IDS["script_portal"]) == load(PORTAL).script(IDS["script_portal"])
    shown = json.loads(run("show", "puff", "--kind", "mesh", "--json", sources=[BRAZIER]))
    assert shown == {
        "kind": "mesh",
        "id": "puff",
        "source": str(BRAZIER),
        "definition": {"size": [0.6, 0.6], "color": "#807c78"},
    }


def test_show_prints_stored_fields_on_request_and_for_records_that_are_not_assets():
    assert json.loads(run("show", IDS["setup_portal"], "--raw")) == stored("setup_portal")
    assert json.loads(run("show", "0xA9B40102")) == EXPECTED["cell"]["records"]["0xA9B40102"]
    assert "width = 2" in run("show", "named", sources=[EVERYTHING])


def test_check_counts_records_and_finds_dangling_references():
    portal, cell = json.loads(run("check", "--json"))
    assert (portal["entries"], portal["iteration"], portal["counts"]["ParticleEmitter"]) == (2115, 11, 18)
    assert (portal["damaged"], cell["damaged"]) == ([], [])
    assert cell["counts"] == {"EnvCell": 4, "LandBlockInfo": 1, "LandBlock": 121}
    assert ["refers to Environment" in finding for finding in cell["dangling"]] == [True] * 4
    setup, *others = portal["dangling"]
    assert setup == "Setup 0x02000F01 refers to motion table 0x09000F01, which is missing"
    assert [EXPECTED["names"]["script_bad_references"] in finding for finding in others] == [True] * 2


def test_check_fails_on_damage_and_names_each_record_once(tmp_path):
    records = made.effect_records() | {made.SURFACE: b"junk", made.SCRIPT: b"junk"}
    del records[made.IMAGE]
    text = run("check", sources=[made.write_dat(tmp_path / "p.dat", records)], code=1)
    assert (text.count("record 0x08000001"), text.count("record 0x33000001")) == (1, 1)
    assert "refers to RenderSurface 0x06000001, which is missing" in text


def test_export_writes_a_pack_and_keeps_an_edited_one(tmp_path):
    path = tmp_path / "portal.toml"
    run("export", IDS["setup_portal"], "-o", path)
    assert load(path).setup(IDS["setup_portal"]) == load(PORTAL).setup(IDS["setup_portal"])
    with pytest.raises(FileExistsError, match="--force"):
        run("export", "0xA9B4", "-o", path)
    assert json.loads(run("export", "0xA9B4", "-o", path, "--force", "--json"))["files"][-1] == str(path)


def test_schema_is_json():
    assert "EmitterDef" in json.loads(run("schema", sources=()))["definitions"]


def test_names_are_printed_as_text(tmp_path):
    path = tmp_path / "pack.toml"
    path.write_text('format = 1\n[emitters."[/bold] :smile:"]')
    assert "[/bold] :smile:" in run("list", sources=[path])
    assert printable("\x1b[2J\x9b\r") == r"\x1b[2J\x9b\r"


def test_show_and_list_say_what_a_setup_can_play_and_what_makes_particles():
    caster, sources = "0x02000E09", (LAND_PORTAL, LAND_CELL)
    offered = json.loads(run("list", "--on", caster, "--json", sources=sources))
    assert json.loads(run("show", caster, "--json", sources=sources)).items() > offered.items()
    motions = {(each["stance"], each["command"]): each["particles"] for each in offered["motions"]}
    assert [motions["Magic", "MagicBlast"], motions["NonCombat", "Wave"], motions["NonCombat", "Magic"]] == [1, 0, 0]
    assert [(each["script"], each["particles"]) for each in offered["script_types"]] == [
        (f"0x33000E0{number}", True) for number in (6, 7, 8)
    ]
    shown = run("show", caster, sources=sources)
    assert tomllib.loads(shown)["setups"][caster]["motion_table"] == "0x09000E01"
    assert all(line in shown for line in run("list", "--on", caster, sources=sources).splitlines())
    row = json.loads(run("list", "setup", "--json", sources=sources))[-1]
    assert (row["id"], row["script_types"], row["motions"]) == (caster, 2, len({command for _, command in motions}))


def test_a_motion_makes_particles_only_through_hooks_that_fire(tmp_path):
    path = tmp_path / "pack.toml"
    path.write_text("""format = 1
        emitters.e.burst = 1
        scripts.loop.hooks = [{ type = "CallPES", script = "loop" }]
        scripts.call.hooks = [{ type = "CallPES", script = "loop" }, { type = "CallPES", script = "e" }]
        animations.a.frames = [{}, { hooks = [{ type = "CallPES", script = "call", direction = 1 }] }, {}]
        script_tables.t = { Launch = "loop", Explode = "call" }
        setups.s = { motion_table = "m", script_table = "t" }
        [motion_tables.m]
        cycles = [{}]
        links = [
            { to = "Wave", clips = { animation = "a" } },
            { to = "Nod", clips = { animation = "a", high = 1 } },
            { to = "Cheer", clips = { animation = "a", rate = -30 } },
        ]""")
    lines = run("list", "--on", "s", sources=[path]).splitlines()
    assert [line[14:].split()[0] for line in lines if "makes particles" in line] == ["Wave", "Explode"]


def test_check_warns_of_an_emitter_that_can_never_emit(tmp_path):
    (path := tmp_path / "pack.toml").write_text("format = 1\nemitters.idle.lifespan = 2")
    assert "emitter 'idle' can never emit: it has no `rate`" in run("check", sources=[path])


def test_export_edit_and_patch(tmp_path):
    pack, output = tmp_path / "e.toml", tmp_path / "new.dat"
    run("export", IDS["setup_portal"], "-o", pack)
    pack.write_text(pack.read_text().replace("max_particles = ", "max_particles = 1", 1))
    text = run("patch", "-o", output, sources=[PORTAL, pack])
    assert "1 replaced, 0 added" in text
    assert "No one has tried" in text
    assert all(load(output).emitter(id) == load(pack).emitter(id) for id in load(pack).ids("emitter"))
    with pytest.raises(FileExistsError, match="--force"):
        run("patch", "-o", output, sources=[PORTAL, pack])


def test_check_names_the_damaged_effect_of_a_folder_and_the_viewer_opens_on_another(tmp_path):
    (tmp_path / "broken.pex").write_text("<particleEmitterConfig>")
    (tmp_path / "jet.pex").write_bytes(JET.read_bytes())
    assert "broken.pex: not valid XML" in run("check", sources=[tmp_path], code=1)
    assert or_first(load(tmp_path), Subject(None)).id == "jet"
