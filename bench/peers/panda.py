"""Panda3D's C++ particle systems, with no window. Its renderer works out scale and opacity, and is not run."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from panda3d import core, physics

from acecs.bench.fountain import GRAVITY, LIFE, SAMPLE, SPEED, STEP, WARM_UP_STEPS, grid, phases


class Peer:
    def __init__(self, emitters: int, per_emitter: int) -> None:
        self.root, self.per_emitter = core.NodePath("root"), per_emitter
        self.forces, self.manager = physics.PhysicsManager(), physics.ParticleSystemManager()
        self.forces.attach_linear_integrator(physics.LinearEulerIntegrator())
        self.manager.set_frame_stepping(2**30)  # How often the renderer fills its vertices.
        gravity, holder = physics.LinearVectorForce(0, 0, GRAVITY), physics.ForceNode("forces")
        holder.add_force(gravity)
        self.root.attach_new_node(holder)
        self.forces.add_linear_force(gravity)
        self.systems = [self._system(*each) for each in zip(grid(emitters).tolist(), phases(emitters), strict=True)]
        for _ in range(WARM_UP_STEPS):
            self.step()

    def _system(self, place: list[float], phase: float) -> Any:
        factory, emitter = physics.PointParticleFactory(), physics.SphereVolumeEmitter()
        factory.set_lifespan_base(LIFE)
        emitter.set_radius(0.1)
        emitter.set_emission_type(physics.BaseParticleEmitter.ET_RADIATE)
        emitter.set_amplitude(1.0)
        emitter.set_offset_force(core.Vec3(0, 0, SPEED))
        system, node = physics.ParticleSystem(), physics.PhysicalNode("fountain")
        node.add_physical(system)
        self.root.attach_new_node(node).set_pos(*place)
        system.set_render_parent(self.root)
        system.set_factory(factory)
        system.set_emitter(emitter)
        system.set_renderer(physics.PointParticleRenderer())
        system.set_pool_size(self.per_emitter * 101 // 100 + 1)
        system.set_litter_size(1)
        system.set_birth_rate(LIFE / self.per_emitter)
        system.update(phase * LIFE / self.per_emitter)
        self.forces.attach_physical(system)
        self.manager.attach_particlesystem(system)
        return system

    def step(self) -> None:
        self.manager.do_particles(STEP)
        self.forces.do_physics(STEP)

    def live(self) -> int:
        return sum(system.get_living_particles() for system in self.systems)

    def heights(self) -> NDArray[Any]:
        sampled = self.systems[: SAMPLE // self.per_emitter + 1]
        particles = (each for system in sampled for each in system.get_objects().get_physics_objects())
        return np.array([particle.get_position().z for particle in particles if particle.get_active()])
