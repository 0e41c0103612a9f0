"""Survey: copies out what the host asks to see of particles and parts."""

from acecs.components.tables.objects import NOWHERE, ObjectRow
from acecs.components.tables.particles import Output
from acecs.components.tables.state import State
from acecs.jit import Double3, Double4, Struct, Table, append, f32, i32, inline, kernel, reserve, struct
from acecs.systems.shared.frames import part_frame


@struct
class ParticleFacts(Struct):
    position: Double3
    age: float
    entity: int


@struct
class PartFacts(Struct):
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
class Survey(Struct):
    output: Output
    particles: Table[ParticleFacts]
    parts: Table[PartFacts]


@kernel
def survey_particles(state: State, survey: Survey) -> None:
    """Complete an output that was measured from the groups, in float64."""
    output = survey.output
    reserve(survey.particles, output.instances.count)
    survey.particles.count = output.instances.count
    for number in range(output.jobs.count):
        job = output.jobs[number]
        pool = state.pools[job.pool]
        for index in range(job.start, job.stop):
            emitter, facts = state.emitters[pool.owners[index]], survey.particles[index + job.shift]
            facts.position = state.groups[pool.groups[index]].home + output.instances[index + job.shift].position
            facts.age = max(state.now - state.epoch - pool.particles[index].start.w, 0.0)
            facts.entity = state.objects[emitter.object].entity


@inline
def _survey_object(state: State, survey: Survey, owner: ObjectRow) -> None:
    for index in range(owner.part_count):
        row = append(survey.parts)
        facts, part = survey.parts[row], state.parts[owner.first_part + index]
        facts.position, facts.rotation = part_frame(state, owner, index)
        facts.scale, facts.mesh, facts.layer = part.scale * owner.scale, part.mesh, owner.layer
        facts.u, facts.v = (state.meshes[part.mesh].u, state.meshes[part.mesh].v) if part.mesh >= 0 else (0.0, 0.0)
        facts.entity, facts.index = owner.entity, index
        facts.translucency, facts.luminosity, facts.diffuse = part.translucency, part.luminosity, part.diffuse
        facts.no_draw = part.no_draw or owner.no_draw or owner.cell == NOWHERE or state.objects[owner.parent].hidden


@kernel
def survey_parts(state: State, survey: Survey, first: int, stop: int) -> None:
    """List the parts of the objects in a range of rows."""
    survey.parts.count = 0
    for row in range(first, stop):
        if not state.objects[row].ghost:
            _survey_object(state, survey, state.objects[row])
