"""Calling the host's own forces."""

import numpy as np

from acecs.components import checks
from acecs.components.force import Force
from acecs.components.tables.state import State
from acecs.systems.particles.steering import push_particles, sample_particles
from acecs.world.entities import Entities


def call_forces(entities: Entities, state: State) -> None:
    """One that raises does not act in this tick. The step goes on, or every later call would meet the error too."""
    if not (count := sample_particles(state)):
        return
    space, samples = entities.engine.space, state.scratch.steering.samples.used
    positions, velocities = (np.array(space.points_out(samples[name])) for name in ("position", "velocity"))
    given, total = (positions, velocities, samples["age"].copy()), np.zeros((count, 3))
    for array in given:
        array.flags.writeable = False
    for row in state.fields.customs.used.tolist():
        force = entities.bindings[state.objects[state.fields.rows[row].object].entity].components.get(Force)
        if isinstance(force, Force) and force.function:
            meets = samples["groups"] >> force.group & 1 != 0
            if not meets.any():
                continue
            rows = slice(None) if meets.all() else meets
            try:
                returned = force.function(*(array[rows] for array in given))
                total[rows] += checks.points("the accelerations that a custom force returns", returned, meets.sum())
            except Exception as error:
                entities.engine.gate.raise_later(error)
    samples["acceleration"] = space.points_in(total)
    push_particles(state)
