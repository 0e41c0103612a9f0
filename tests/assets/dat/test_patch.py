"""Patched portal files, read by a checker of their own that follows links as the game and its servers do."""

import hashlib
import math
import os
import random
import shutil
import struct
import tracemalloc

import pytest
from msgspec.structs import replace

from acecs.assets import ContentError, EmitterDef, Pack, Retail, Script, ScriptTable, TableRow, hooks, load
from acecs.assets.audit import audit
from acecs.assets.base import Fault
from acecs.assets.dat import encode, writer
from acecs.assets.packs.export import export_pack
from acecs.assets.patch import patch_portal
from acecs.bench import synthetic_dat as made
from tests.assets.land_samples import LAND_CELL, LAND_PORTAL, TOWN
from tests.assets.samples import IDS, PORTAL, patched, readable, records_of

SPARKS = EmitterDef(mesh=made.MESH, retail=Retail(birthrate=0.1))
TURN = (0.5, 0.5, 0.5, 0.5)


def contents(path):
    """Each record's (flags, version, iteration, bytes), once the tree and every chain are seen to be sound."""
    data = path.read_bytes()
    block, size, root = struct.unpack_from("<2I20xI", data, 0x144)
    assert size == len(data)
    depths, found = set(), []

    def chain(offset, length):
        pieces = []
        while offset:
            pieces.append(data[offset + 4 : offset + block])
            (offset,) = struct.unpack_from("<I", data, offset)
        assert len(pieces) == math.ceil(length / (block - 4))
        return b"".join(pieces)[:length]

    def walk(offset, depth):
        node = chain(offset, 1716)
        *children, count = struct.unpack_from("<63I", node)
        is_leaf = children[0] in (0, 0xCDCDCDCD)
        depths.update([depth] * is_leaf)
        for index in range(count + 1):
            if not is_leaf:
                walk(children[index], depth + 1)
            if index < count:
                flags, version, id, start, length, _, iteration = struct.unpack_from("<2H5I", node, 252 + 24 * index)
                found.append((id, (flags, version, iteration, chain(start, length))))

    walk(root, 0)
    assert len(depths) == 1
    assert [id for id, _ in found] == sorted(dict(found))
    return dict(found)


def patch(tmp_path, portal, *packs, **sections):
    with load(portal, *packs, *([Pack(**sections)] if sections else [])) as assets:
        report = patch_portal(assets, tmp_path / "new.dat", overwrite=True)
    return tmp_path / "new.dat", report


def portal_with(tmp_path, records=()):
    return made.write_dat(tmp_path / "portal.dat", made.effect_records() | dict(records))


def test_encoding_gives_the_bytes_that_an_independent_library_wrote(synthetic):
    encoders = {"emitter": encode.emitter, "script": encode.script, "script_table": encode.script_table}
    compared = 0
    for kind, encoder in encoders.items():
        for id in synthetic.ids(kind):
            definition = synthetic.definition(kind, id)
            times = [hook.time for hook in getattr(definition, "hooks", ())]
            misread = any(
                isinstance(hook, hooks.NoOp | hooks.ReplaceObject) for hook in getattr(definition, "hooks", ())
            )
            if times == sorted(times) and not misread:
                assert encoder(id, definition, synthetic.record(id)) == records_of(PORTAL)[id]
                compared += 1
    assert compared > 25


def test_every_hook_is_written_in_order_of_time_but_the_two_that_servers_misread(synthetic, tmp_path):
    id = IDS["script_hooks_1_to_26_unsorted"]
    given = (hooks.NoOp(), *synthetic.script(id).hooks)
    path, _ = patch(tmp_path, PORTAL, scripts={id: Script(hooks=given)})
    wanted = sorted(
        (hook for hook in given if type(hook) not in (hooks.NoOp, hooks.ReplaceObject)), key=lambda h: h.time
    )
    assert (list(load(path).script(id).hooks[:25]), len(wanted)) == (wanted, 25)


def test_a_script_that_ends_on_nothing_keeps_its_length(tmp_path):
    script = Script(hooks=(hooks.NoOp(time=2), hooks.CallPES(script=made.SCRIPT)))
    path, _ = patch(tmp_path, portal_with(tmp_path), scripts={made.SCRIPT: script})
    assert load(path).script(made.SCRIPT).hooks == (script.hooks[1], hooks.StopParticle(time=2, id=0))


@pytest.mark.parametrize("suffix", [".toml", ".json"])
def test_all_that_was_exported_and_not_edited_leaves_the_file_as_it_was(synthetic, tmp_path, suffix):
    keys = [key for key in readable(synthetic) if key[0] not in ("texture", "scene")]
    for index, key in enumerate(keys):
        export_pack(synthetic, *key, tmp_path / "packs" / f"{index}{suffix}")
    path, report = patch(tmp_path, PORTAL, tmp_path / "packs")
    assert (path.read_bytes(), report.replaced, report.added) == (PORTAL.read_bytes(), [], [])
    assert len(report.unchanged) > len(keys)


def test_a_reference_that_exporting_cleared_is_no_edit(tmp_path):
    portal = portal_with(tmp_path, {made.SCRIPT: patched(made.effect_records()[made.SCRIPT], 24, "I", 0x12345678)})
    export_pack(load(portal), "script", made.SCRIPT, tmp_path / "e.toml")
    assert patch(tmp_path, portal, tmp_path / "e.toml")[0].read_bytes() == portal.read_bytes()


def test_an_exported_landblock_can_be_edited_and_written_back(land, tmp_path):
    export_pack(land, "scene", TOWN, pack := tmp_path / "town.toml")
    pack.write_text(pack.read_text().replace("max_particles = ", "max_particles = 1", 1))
    path, report = patch(tmp_path, LAND_PORTAL, pack)
    assert (len(report.replaced), report.left_out) == (1, ["scene 0xC659"])
    assert readable(load(path)).keys() == readable(load(LAND_PORTAL)).keys()
    assert all(load(path).emitter(id) == load(pack).emitter(id) for id in load(pack).ids("emitter"))
    assert "scene 0xC659" in patch(tmp_path, LAND_PORTAL, LAND_CELL, pack)[1].unchanged


def test_an_edit_changes_only_its_own_bytes(tmp_path):
    stored = patched(made.effect_records()[made.EMITTER], 16, "I", 0x01000777)  # The software mesh.
    stored = patched(patched(stored, 128, "f", -431602080.0), 44, "d", -1.0)  # Junk in `c`, and a negative duration.
    portal = portal_with(tmp_path, {made.EMITTER: stored})
    before = load(portal).emitter(made.EMITTER)
    edited = replace(before, retail=replace(before.retail, lifespan=2.5))
    path, _ = patch(tmp_path, portal, emitters={made.EMITTER: edited})
    assert contents(path) == contents(portal) | {made.EMITTER: (0, 2, 0, patched(stored, 52, "d", 2.5))}

    spinning = replace(before, retail=replace(before.retail, particle_type=4))
    assert load(patch(tmp_path, portal, emitters={made.EMITTER: spinning})[0]).emitter(made.EMITTER) == spinning


@pytest.mark.parametrize("edit", [{"time": 3.0}, {"offset": (1, 2, 3), "part": -1, "id": 9}, {"emitter": 0x32000002}])
def test_an_edited_hook_keeps_its_rotation(tmp_path, edit):
    portal = portal_with(tmp_path, {made.SCRIPT: patched(made.effect_records()[made.SCRIPT], 44, "4f", *TURN)})
    (hook,) = load(portal).script(made.SCRIPT).hooks
    added = () if "emitter" in edit else (hooks.CreateParticle(emitter=0x32000002),)
    script = Script(hooks=(hooks.NoDraw(), *added, replace(hook, **edit)))
    path, _ = patch(tmp_path, portal, scripts={made.SCRIPT: script}, emitters={0x32000002: SPARKS})
    rotations = [entry["hook"]["offset"][3:] for entry in load(path).record(made.SCRIPT)["entries"][1:]]
    assert rotations == [(1, 0, 0, 0)] * len(added) + [TURN]


@pytest.mark.parametrize(("portal", "count"), [(PORTAL, 300), (LAND_PORTAL, 4000)], ids=["three levels", "a new root"])
def test_new_records_split_the_tree_and_leave_all_else_alone(tmp_path, portal, count):
    before, rng = contents(portal), random.Random(1)
    first = min(id for id in before if id >> 24 == 0x33)
    ids = {0x33000000 + number for number in rng.sample(range(0x10000), count)} - before.keys() | {first}
    scripts = {id: Script(hooks=(hooks.SoundTable(sound_type=id),) * (id % 7 * 17)) for id in ids}
    table = ScriptTable(types={4: (TableRow(script=first, threshold=0.5),)})
    path, report = patch(tmp_path, portal, scripts=scripts, script_tables={0x3400FFFF: table})
    after, assets = contents(path), load(path)
    assert (len(report.added), len(report.replaced)) == (len(ids), 1)
    assert {id: record for id, record in after.items() if id not in {*ids, 0x3400FFFF}} == {
        id: record for id, record in before.items() if id != first
    }
    assert all(assets.script(id) == script for id, script in scripts.items())
    assert assets.script_table(0x3400FFFF) == table
    iteration = int.from_bytes(before[0xFFFF0001][3][:4], "little")
    assert ({after[id][:3] for id in ids - {first}}, after[first][:3]) == ({(0, 2, iteration)}, before[first][:3])
    old, new = portal.read_bytes(), path.read_bytes()
    assert all(old[start:stop] == new[start:stop] for start, stop in [(0, 0x148), (0x14C, 0x160), (0x164, 0x400)])
    assert audit(assets)[0].damaged == []


def test_a_rewritten_leaf_has_the_games_own_mark(tmp_path):
    portal = portal_with(tmp_path)
    (root,) = struct.unpack_from("<I", portal.read_bytes(), 0x160)
    portal.write_bytes(patched(portal.read_bytes(), root + 4, "62I", *[0xCDCDCDCD] * 62))
    assert patch(tmp_path, portal, emitters={0x32000002: SPARKS})[0].read_bytes()[root + 4 : root + 252] == bytes(248)


def test_a_damaged_or_compressed_record_can_be_replaced(tmp_path):
    portal = made.write_dat(tmp_path / "p.dat", made.effect_records() | {made.EMITTER: b"junk"}, compress=True)
    assert load(patch(tmp_path, portal, emitters={made.EMITTER: SPARKS})[0]).emitter(made.EMITTER) == SPARKS


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"emitters": {made.EMITTER: {"rate": 5}}}, "emitter 0x32000001: the game has only retail emitters"),
        ({"emitters": {"sparks": SPARKS}}, "emitter 'sparks': .*an id from 0x32000000 to 0x3200FFFF"),
        ({"emitters": {0x32010000: SPARKS}}, "emitter 0x32010000: .*an id from"),
        ({"emitters": {made.EMITTER: {"retail": {}}}}, "mesh: the game has no default mesh"),
        ({"emitters": {made.EMITTER: replace(SPARKS, mesh=0x01000002)}}, "mesh: there is no mesh 0x01000002"),
        ({"emitters": {made.EMITTER: replace(SPARKS, retail=Retail(particle_type=13))}}, "particle_type: .*1 to 12"),
        ({"scripts": {made.SCRIPT: Script(hooks=(hooks.Sound(wave="pop"),))}}, "script 0x33000001: .*'pop'"),
        ({"scripts": {made.SCRIPT: Script(hooks=(hooks.CallPES(script=made.EMITTER),))}}, "no script 0x32000001"),
        ({"script_tables": {0x34000001: {"Launch": "s"}}, "scripts": {"s": {}}}, "0x34000001: .*script 's' by no name"),
        ({"meshes": {made.MESH: {"size": 2}}}, "mesh 0x01000001: only emitters, scripts and script tables"),
        ({"setups": {made.SETUP: {}}}, "setup 0x02000001: only emitters"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_the_game_cannot_express_is_refused_by_name(tmp_path, sections, message):
    with pytest.raises(ContentError, match=message):
        patch(tmp_path, portal_with(tmp_path), **sections)
    assert os.listdir(tmp_path) == ["portal.dat"]  # noqa: PTH208


def test_an_edited_texture_is_refused(tmp_path):
    portal = portal_with(tmp_path)
    with pytest.raises(ContentError, match="texture 0x08000001"):
        patch(tmp_path, portal, textures={made.SURFACE: load(portal).pixels(made.SURFACE)[..., ::-1]})


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda data: patched(data, 0x100, "5s", b"\2PL"), "interrupted"), (lambda data: data + b"\0", "header says")],
)
def test_a_file_that_is_not_at_rest_is_refused(tmp_path, change, message):
    portal = portal_with(tmp_path)
    portal.write_bytes(change(portal.read_bytes()))
    with pytest.raises(ContentError, match=message):
        patch(tmp_path, portal, emitters={made.EMITTER: SPARKS})


def test_the_sources_must_be_one_portal_file_and_then_packs(tmp_path):
    portal, pack = portal_with(tmp_path), Pack(emitters={made.EMITTER: SPARKS})
    for sources in ([pack], [portal], [pack, portal], [portal, PORTAL, pack]):
        with pytest.raises(ValueError, match="portal file"):
            patch_portal(load(*sources), tmp_path / "new.dat")


def test_no_source_is_ever_written_and_other_files_only_when_asked(tmp_path):
    portal = portal_with(tmp_path)
    (pack := tmp_path / "e.toml").write_text("format = 1")
    os.link(portal, tmp_path / "link.dat")
    for output in (portal, pack, tmp_path / "link.dat"):
        with pytest.raises(ValueError, match="one of the sources"):
            patch_portal(load(portal, pack), output, overwrite=True)
    with pytest.raises(FileExistsError):
        patch_portal(load(portal, pack), shutil.copyfile(PORTAL, tmp_path / "other.dat"))


def test_a_failure_in_the_middle_leaves_the_old_output(tmp_path, monkeypatch):
    portal = portal_with(tmp_path)
    (tmp_path / "new.dat").write_text("old")
    monkeypatch.setattr(writer, "_LARGEST_FILE", portal.stat().st_size + 1024)
    with pytest.raises(ContentError, match="2 GiB"):
        patch(tmp_path, portal, emitters={0x32000002: SPARKS, 0x32000003: SPARKS})
    assert (tmp_path / "new.dat").read_text() == "old"
    assert len(list(tmp_path.iterdir())) == 2


def test_a_large_file_is_patched_without_being_read_into_memory(tmp_path):
    portal = made.write_retail_sized(tmp_path / "large.dat", 80_000)
    with portal.open("r+b") as file:
        file.truncate(48 << 20)
        file.seek(0x148)
        file.write(struct.pack("<I", 48 << 20))
    tracemalloc.start()
    try:
        path, _ = patch(tmp_path, portal, emitters={made.EMITTER: SPARKS, 0x32000002: SPARKS})
        assert tracemalloc.get_traced_memory()[1] < 3 << 20
    finally:
        tracemalloc.stop()
    assert load(path).emitter(made.EMITTER) == load(path).emitter(0x32000002) == SPARKS


def calling(*callees, time=0.0, pause=0.0):
    return Script(hooks=tuple(hooks.CallPES(script=callee, time=time, pause=pause) for callee in callees))


FIRST, SECOND, WAVE = made.SCRIPT, made.SCRIPT + 1, 0x0A000001


@pytest.mark.parametrize(
    ("scripts", "message"),
    [
        ({FIRST: calling(FIRST)}, "0x33000001 calls 0x33000001: this cycle takes no time"),
        ({FIRST: calling(SECOND, time=1e-9), SECOND: calling(FIRST, pause=1e-5)}, "takes no time"),
        ({FIRST: calling(SECOND, SECOND, pause=1), SECOND: calling(FIRST)}, "script 0x33000001: .*multiply"),
        ({FIRST: Script(hooks=(hooks.Sound(wave=WAVE + 1),))}, r"hooks\[0\].wave: there is no sound 0x0A000002"),
        ({FIRST: Script(hooks=(hooks.SoundTweaked(wave=made.MESH),))}, "there is no sound 0x01000001"),
        ({FIRST: calling(0x33000009)}, "script 0x33000009 is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_would_hang_or_break_the_game_is_refused(tmp_path, scripts, message):
    with pytest.raises(ContentError, match=message):
        patch(tmp_path, portal_with(tmp_path, {WAVE: b"wave", 0x33000009: b"junk"}), scripts=scripts)


def test_a_cycle_that_passes_through_the_games_own_script_is_refused(tmp_path):
    portal = portal_with(tmp_path, {SECOND: encode.script(SECOND, calling(FIRST), None)})
    with pytest.raises(ContentError, match="takes no time"):
        patch(tmp_path, portal, scripts={FIRST: calling(SECOND)})


@pytest.mark.parametrize(
    "script",
    [
        calling(FIRST, time=1),
        calling(FIRST, pause=30),
        Script(hooks=(hooks.CallPES(script=FIRST), hooks.Sound(wave=WAVE, time=1))),
    ],
)
def test_a_cycle_that_takes_time_is_written(tmp_path, script):
    path, _ = patch(tmp_path, portal_with(tmp_path, {WAVE: b"wave"}), scripts={FIRST: script})
    assert load(path).script(FIRST) == script


def test_a_hook_that_is_ours_alone_has_no_number():
    class Ours(hooks.BaseHook, frozen=True):
        pass

    with pytest.raises(Fault, match="the game has no Ours hook"):
        encode.script(FIRST, Script(hooks=(Ours(),)), None)


def test_the_games_aurora_script_is_read_and_written_again(tmp_path):
    """Its fields and its digest are those that holtburger-web publishes for the retail record."""
    aurora, emitters = 0x330007DB, (0x32000455, 0x32000456, 0x32000457)
    entries = (struct.pack("<dIiIi7fI", 0, 13, 0, each, -1, 0, 0, 250, 1, -0.0, 0, 0, 0) for each in emitters)
    stored = struct.pack("<2I", aurora, 3) + b"".join(entries)
    assert hashlib.sha256(stored).hexdigest() == "6433a133b7737fc4cbf367913d5a4745d8fdfc760a18d34c1d4c3a57db33890e"
    portal, sparks = portal_with(tmp_path, {aurora: stored}), dict.fromkeys(emitters, SPARKS)
    script = load(portal).script(aurora)
    assert script.hooks == tuple(hooks.CreateParticle(emitter=each, part=-1, offset=(0, 0, 250)) for each in emitters)
    lower = Script(hooks=tuple(replace(hook, offset=(0, 0, 9)) for hook in script.hooks))
    edited = patch(tmp_path, portal, scripts={aurora: lower}, emitters=sparks)[0].rename(tmp_path / "edited.dat")
    assert contents(edited)[aurora][3] != stored
    assert contents(patch(tmp_path, edited, scripts={aurora: script})[0])[aurora][3] == stored
