"""Readback: copies out what the host asks to see of particles and parts."""

from acecs.components.tables.evaluation import Block, Output
from acecs.components.tables.objects import ObjectRow
from acecs.components.tables.state import State
from acecs.jit import I32, Double3, Double4, Struct, Table, append, f32, i32, inline, kernel, struct, try_reserve
from acecs.systems.core.frames import is_shown, part_frame, part_row
from acecs.systems.emitters.blocks import rows_of_block
from acecs.systems.emitters.pools import pool_time


@struct
class ParticleCopy(Struct):
    position: Double3
    age: float
    entity: int


@struct
class PartCopy(Struct):
    position: Double3
    rotation: Double4
    scale: Double3
    entity: int
    index: i32
    mesh: i32
    layer: i32
    translucency: f32
    luminosity: f32
    diffuse: f32
    no_draw: bool
    u: f32
    v: f32


@struct
class Copies(Struct):
    output: Output
    particles: Table[ParticleCopy]
    parts: Table[PartCopy]
    block: Block  # For evaluating particles that carry lights.


@kernel
def copy_particles(state: State, copies: Copies) -> None:
    """Complete an output that was measured from the groups, in float64."""
    output = copies.output
    for number in range(output.jobs.count):
        job = output.jobs[number]
        pool, row = state.pools[job.pool], job.row
        for block in range(job.start, job.stop):
            for index in rows_of_block(pool, block):
                copy = copies.particles[row]
                copy.position = state.groups[pool.groups[index]].home + output.target.instances[row].position
                copy.age = max(pool_time(state, pool) - pool.particles[index].born, 0.0)
                copy.entity = state.objects[state.emitters[pool.owners[index]].object].entity
                row += 1


@inline
def _copy_object(state: State, copies: Copies, owner: ObjectRow) -> None:
    for index in range(owner.part_count):
        row = append(copies.parts)
        copy, part = copies.parts[row], part_row(state, owner, index)
        copy.position, copy.rotation = part_frame(state, owner, index)
        copy.scale, copy.mesh, copy.layer = part.scale * owner.scale, part.mesh, owner.layer
        copy.u, copy.v = (state.scrolls[part.mesh].u, state.scrolls[part.mesh].v) if part.mesh >= 0 else (0.0, 0.0)
        copy.entity, copy.index = owner.entity, index
        copy.translucency, copy.luminosity, copy.diffuse = part.translucency, part.luminosity, part.diffuse
        copy.no_draw = part.no_draw or not is_shown(state, owner)


@kernel
def copy_parts(state: State, copies: Copies, rows: I32) -> bool:
    """List the parts of these objects. False if they do not fit in memory."""
    total = copies.parts.count = 0
    for index in range(rows.size):
        total += state.objects[rows[index]].part_count
    if not try_reserve(copies.parts, total):
        return False
    for index in range(rows.size):
        _copy_object(state, copies, state.objects[rows[index]])
    return True
