"""What must be true of a World's tables between calls."""

from collections import Counter

import numpy as np

from acecs.jit import BLOCK


def chain(table, row, link="next"):
    rows = []
    while row:
        assert len(rows) < table.count, "a list loops"
        rows.append(row)
        row = getattr(table[row], link)
    return rows


def rows_in_use(table):
    return set(range(1, table.count)) - set(chain(table, table.free))


def rows_of(pool):
    """Those that hold particles."""
    counts = pool.blocks.used["count"] if pool.count else np.zeros(0, int)
    return np.flatnonzero(np.arange(BLOCK) < counts[:, None])


def rosters_of(state):
    due_lists = state.due
    groups = (due_lists.dynamic, due_lists.static)
    of_objects = [getattr(group, name) for group in groups for name in ("animation", "scripts", "delays")]
    of_emitters = [
        due_lists.flow,
        due_lists.range,
        state.view.margins,
        due_lists.trails,
        due_lists.aiming,
        due_lists.capped,
        due_lists.child_flows,
        state.live_emitters,
        state.new_sprites,
        *(group.emission for group in groups),
    ]
    return [
        *of_objects,
        due_lists.moved,
        due_lists.endings,
        state.with_parts,
        state.with_lights,
        state.ghosts,
    ], of_emitters


def check_tables(world):
    stats, state = world.stats, world._state
    objects = rows_in_use(state.objects)
    assert {row for row in objects if not state.objects[row].ghost} == {
        binding.row for binding in world._entities.bindings.values()
    }

    owned = {name: [] for name in ("emitters", "lanes", "entries", "delays", "clips")}
    parts = []
    for row in objects:
        owner = state.objects[row]
        emitters, lanes = chain(state.emitters, owner.first_emitter), chain(state.lanes, owner.first_lane)
        entries = [entry for lane in lanes for entry in chain(state.entries, state.lanes[lane].head)]
        delays, clips = chain(state.delays, owner.first_delay), chain(state.clips, owner.first_clip)
        assert (len(emitters), len(entries), len(delays)) == (
            owner.emitter_count,
            owner.queued_count,
            owner.delay_count,
        )
        assert all(state.emitters[emitter].object == row for emitter in emitters)
        assert all(state.objects[child].parent == row for child in chain(state.objects, owner.first_child, "sibling"))
        assert not owner.parent or row in chain(state.objects, state.objects[owner.parent].first_child, "sibling")
        for rows, found in zip(owned.values(), (emitters, lanes, entries, delays, clips), strict=True):
            rows += found
        parts += range(owner.first_part, owner.first_part + owner.part_count * owner.owns_parts)
    for name, rows in owned.items():
        assert sorted(rows) == sorted(rows_in_use(getattr(state, name))), f"{name} are leaked or shared"
    assert sorted(filter(None, (state.objects[row].mover for row in objects))) == sorted(rows_in_use(state.movers))
    assert len(set(parts)) == len(parts)
    assert (stats.emitters, stats.scripts) == (
        sum(not state.emitters[row].generation for row in owned["emitters"]),
        len(owned["entries"]),
    )

    for due_lists, allowed in zip(rosters_of(state), (objects, set(owned["emitters"])), strict=True):
        for due_list in due_lists:
            rows = due_list.rows.array[: due_list.count]
            assert set(rows.tolist()) <= allowed
            assert due_list.places.array[rows].tolist() == list(range(1, due_list.count + 1))
            assert np.count_nonzero(due_list.places.used) == due_list.count

    flows = [flow for row in owned["emitters"] for flow in chain(state.child_flows, state.emitters[row].first_flow)]
    assert sorted(flows) == sorted(rows_in_use(state.child_flows))
    fields = [field for row in objects for field in (state.objects[row].collider, state.objects[row].force) if field]
    assert sorted(fields) == sorted(rows_in_use(state.fields.rows))

    users = Counter(state.emitters[row].group for row in owned["emitters"])
    assert users == {row: state.groups[row].users for row in rows_in_use(state.groups)}

    live = np.zeros(state.emitters.count, int)
    for number, pool in enumerate(state.pools.members):
        rows, headers = rows_of(pool), pool.blocks.used[: pool.blocks.count if pool.count else 0]
        owners = pool.owners.array[rows]
        assert len(rows) == pool.count and headers["count"].all()
        assert (state.populations.array["pool"][owners] == number).all()
        assert (pool.groups.array[rows] == state.emitters.array["group"][owners]).all()
        assert (headers["params"][rows // BLOCK] == state.emitters.array["params"][owners]).all()
        assert (headers["kind"][rows // BLOCK] == state.emitters.array["kind"][owners]).all()
        for kind, block in enumerate(pool.open_blocks.used.tolist() if pool.count else ()):
            while block:
                assert headers[block - 1]["kind"] == kind and headers[block - 1]["count"] < BLOCK
                block = headers[block - 1]["next_open"]
        live += np.bincount(owners, minlength=len(live))
    assert live[owned["emitters"]].tolist() == state.populations.array["live"][owned["emitters"]].tolist()
    assert live[owned["emitters"]].sum() == live.sum() == stats.particles + stats.out_of_range


def check_empty(world):
    check_tables(world)
    stats = world.stats
    assert (stats.entities, stats.scripts, stats.emitters, stats.particles, stats.out_of_range) == (0, 0, 0, 0, 0)
    assert not rows_in_use(world._state.objects)
