"""What must be true of the rows that a World has compiled."""

from acecs.jit import Table
from acecs.jit.images import tree
from acecs.world.compiled import Kind, reach
from tests.invariants import rows_in_use


def content_rows(world):
    """How many rows its definitions span, in all tables, with its mesh indices."""
    return len(world.meshes) + sum(each.count for each in tree([world._state.content]) if type(each) is Table)


def check_content(world):
    """Each row of content that the running state or a definition names is the one that was compiled for it."""
    state, store = world._state, world._engine.catalog.store
    emitters, scripts, animations, setups, meshes, sprites = store.owners
    named = []
    for owner in map(state.objects.__getitem__, rows_in_use(state.objects)):
        if owner.first_emitter or not owner.ghost:
            named += [(setups, owner.setup), (animations, owner.frame), (scripts, owner.default_script)]
            parts = (state.parts if owner.owns_parts else state.content.parts).array[owner.first_part :]
            assert set(parts["mesh"][: owner.part_count].tolist()) <= {-1, *meshes}
    for emitter in map(state.emitters.__getitem__, rows_in_use(state.emitters)):
        named += [(emitters, emitter.params), (scripts, emitter.source), (sprites, emitter.sprite)]
        named += [(meshes, emitter.mesh)] if emitter.sprite else []
    for entry in map(state.entries.__getitem__, rows_in_use(state.entries)):
        script = state.content.scripts[entry.script]
        assert entry.script in scripts and 0 <= entry.hook - script.first_hook < script.hook_count
    named += [(animations, state.clips[row].first_frame) for row in rows_in_use(state.clips)]
    used = reach(owners[row] for owners, row in named if row > 0)
    rows = [(run.table.address, run.first + n) for each in used for run in each.runs for n in range(run.length)]
    assert len(set(rows)) == len(rows)
    for each in used:
        if each.row > 0:
            assert store.owners[each.kind][each.row] is each
        if each.kind == Kind.MESH:
            assert world.meshes[each.row] == world.mesh_sources[each.row].name == each.name
