"""Loading several sources, and looking things up in them."""

import shutil

import pytest

from acecs.assets import (
    BUILTIN,
    ContentError,
    EmitterDef,
    MissingAsset,
    Pack,
    Scene,
    Script,
    Setup,
    Static,
    hooks,
    load,
)
from acecs.assets.audit import audit
from acecs.bench.synthetic_dat import write_dat
from tests.assets.samples import BRAZIER, CELL, IDS, PORTAL


def test_the_later_source_wins():
    id = IDS["emitter_smoke"]
    pack = Pack(
        emitters={f"0x{id:08X}": EmitterDef(rate=5)}, scenes={"0xA9B4": Scene(statics=(Static(setup=0x02000001),))}
    )
    assets = load(PORTAL, CELL, pack)
    assert (assets.emitter(id).rate, len(assets.scene(0xA9B4).statics)) == (5, 1)
    assert load(pack, PORTAL).emitter(id).retail is not None
    assert assets.ids("emitter").count(id) == 1


def test_a_reference_may_lead_to_a_source_loaded_later():
    assert load(Pack(setups={"s": Setup(default_script="burn")}), BRAZIER).setup("s")


def test_an_emitter_serves_as_a_script_unless_a_script_has_its_name():
    assert load(BRAZIER).script("smoke") == Script(hooks=(hooks.CreateParticle(emitter="smoke"),))
    assert load(Pack(scripts={"smoke": Script()}), BRAZIER).script("smoke") == Script()


def test_find_prefers_a_setup_and_suggests_the_nearest_name():
    assets = load(PORTAL, CELL, BRAZIER, Pack(setups={"burn": Setup()}))
    assert [assets.find(id) for id in ("burn", "flare", "0xA9B4")] == [
        ("setup", "burn"),
        ("script", "flare"),
        ("scene", 0xA9B4),
    ]
    with pytest.raises(MissingAsset, match="did you mean 'brazier'"):
        assets.find("Brasier")
    with pytest.raises(MissingAsset, match="did you mean 0x02000F01"):
        assets.find("02000F01")
    with pytest.raises(MissingAsset, match=r"client_cell_1\.dat is not among them"):
        load(PORTAL).find(0xA9B4)


def test_an_install_folder_gives_its_portal_and_cell_files_in_any_case(tmp_path):
    shutil.copy(PORTAL, tmp_path / "Client_Portal.DAT")
    shutil.copy(CELL, tmp_path / "CLIENT_CELL_1.dat")
    write_dat(tmp_path / "client_highres.dat", {}, subset=0x69466948)
    write_dat(tmp_path / "client_local_English.dat", {}, kind=3)
    write_dat(tmp_path / "client_portal_backup.dat", {IDS["setup_portal"]: b"old"})
    assets = load(tmp_path)
    assert len(assets.sources) == 2
    assert assets.setup(IDS["setup_portal"]).parts
    assert assets.scene(0xA9B4).statics


def test_a_folder_gives_its_packs_and_ignores_other_programs_files(tmp_path):
    shutil.copy(BRAZIER, tmp_path)
    others = {
        "package.json": '{"name": "game", "scripts": {"build": "make"}}',
        "ruff.toml": '[format]\nquote-style = "double"',
        "sound.json": '{"format": 16, "bitrate": 8000}',
        "tsconfig.json": "{ // not JSON\n}",
        "list.json": "[1]",
        "save.dat": "a saved game",
        "._brazier.toml": "format = 1 \0",
    }
    for name, text in others.items():
        (tmp_path / name).write_text(text)
    write_dat(tmp_path / "client_highres.dat", {}, subset=0x69466948)
    assert load(tmp_path).files == ((tmp_path / "brazier.toml").resolve(),)


def test_a_wrong_path_is_an_error(tmp_path):
    with pytest.raises(ContentError, match="holds no pack"):
        load(tmp_path)
    with pytest.raises(ContentError, match=r"no such file or folder; did you mean 'brazier\.toml'"):
        load(BRAZIER.with_name("brazer.toml"))


def test_no_source_means_the_built_in_pack_which_is_whole():
    assets = load()
    assert assets.files == load(BUILTIN).files
    assert not any(report.damaged or report.dangling for report in audit(assets))


@pytest.mark.parametrize(
    ("fields", "advice"),
    [
        ({"shape": "box", "box": [4, 2, 0]}, "write [4, 0, 2]"),
        ({"velocity": [1, 5, 0]}, "write [1, 0, 5]"),
        ({"acceleration": [0, -9, 0]}, "write [0, 0, -9]"),
        ({"shape": "box", "box": 4, "velocity": [0, 1, 5]}, None),
        ({"flat": False, "velocity": [0, 5, 0]}, None),
    ],
)
def test_a_flat_emitters_y_that_was_meant_as_up_is_logged_and_checked(caplog, fields, advice):
    (report,) = audit(load(Pack(emitters={"rain": {"rate": 1, "flat": True, **fields}})))
    for said in (caplog.messages, report.warnings):
        assert ["emitter 'rain' is flat" in each and advice in each for each in said] == [True] * bool(advice)
