"""Large worlds, whose particles are shared among threads."""

import os
import threading

import numpy as np
import pytest

from acecs import Collide, Collider, Emitter, EmitterDef, ParticleHit, Transform, Turbulence
from acecs.bench import levels
from acecs.components.tables.jobs import JobQueue
from acecs.jit import KERNELS, kernel, parallel_kernel
from acecs.systems.core import jobs, threads
from tests.kit import NAMES, PORTAL_DAT, make_world, run
from tests.systems.render.conftest import screen as screen

CORES = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()


def large_world(threads):
    world = make_world(PORTAL_DAT, emitters={"rain": EmitterDef(rate=2e5, radius=9, drag=1)}, threads=threads)
    world.create(Emitter("rain")), world.spawn_many(NAMES["setup_portal"], np.arange(900).reshape(-1, 3))
    run(world, 1)
    return world


def test_threads_change_nothing():
    one, four = large_world(1), large_world(4)
    for name in "instances", "rotations", "styles":
        left, right = getattr(one.buffers(), name), getattr(four.buffers(), name)
        assert len(left) >= 200_000
        assert left.tobytes() == right.tobytes()


def test_threads_change_no_bounce_death_or_event():
    hail = {"rate": 1e4, "radius": 1, "lifespan": 1, "lifespan_jitter": 0.5, "acceleration": (0, 0, -30)}
    emitters = {
        "silent": EmitterDef(**hail, collide=Collide(bounce=0.5), turbulence=Turbulence()),
        "loud": EmitterDef(**hail, collide=Collide(bounce=0.5, events=True), turbulence=Turbulence()),
    }
    results = []
    for count in (1, 4):
        world = make_world(emitters=emitters, threads=count)
        world.create(Transform((0, 0, -1.5)), Collider.plane()), world.create(Emitter("loud"))
        world.prewarm(world.create(Emitter("silent")), 1)
        run(world, 0.8)
        hits = [event for event in world.events() if isinstance(event, ParticleHit)]
        assert len(hits) > 1000 and world.particles().position[:, 2].min() >= -1.5
        results.append((world.buffers().instances.tobytes(), hits))
    assert results[0] == results[1]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="there is no fork here")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_step_a_threaded_world():
    world = large_world(2)
    world.buffers()
    child = os.fork()
    if not child:
        status = 1
        try:
            world.step(0.1)
            status = int(len(world.buffers().instances) < 200_000)
        finally:
            os._exit(status)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.skipif(len(CORES) < 2, reason="threads cannot be placed on cores here")
def test_helpers_keep_off_the_core_of_a_host_thread_that_is_left_free(monkeypatch):
    world = large_world(2)
    for core in (min(CORES), max(CORES)):
        monkeypatch.setattr(threads, "_current_core", lambda core=core: core)
        world.step(0.01)
        world.buffers()
        helpers = [thread.native_id for thread in threading.enumerate() if thread.name == "acecs"]
        assert helpers and all(os.sched_getaffinity(helper) == CORES - {core} for helper in helpers)
        assert os.sched_getaffinity(0) == CORES


def test_a_wait_for_a_thread_that_has_stalled_sleeps_until_its_job_is_done():
    queue = JobQueue()
    jobs.prepare_queue(queue, 2)

    @kernel
    def take_the_only_job(queue: JobQueue) -> int:
        jobs.offer(queue, 1)
        return jobs.claim(queue)

    @kernel
    def finish(queue: JobQueue) -> int:
        return jobs.next_job(queue)

    @parallel_kernel
    def wait(queue: JobQueue) -> None:
        jobs.wait_for(queue)

    for _ in range(2):
        assert take_the_only_job(queue) == 0
        waiter = threading.Thread(target=wait.compiled, args=(queue,), daemon=True)
        waiter.start()
        while queue.counters[jobs._UNFINISHED] < jobs._ASLEEP:
            assert waiter.is_alive()
        assert finish(queue) == jobs.NO_JOB
        waiter.join(60)
        assert not waiter.is_alive()
    for each in take_the_only_job, finish, wait:
        KERNELS.remove(each)


def test_a_level_has_the_same_particles_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(levels, "JETS", 90)
    alone, shared = (dict(levels.scenes_of(threads))["3D, 100,000 triangles"]().world for threads in (1, 2))
    assert (alone.particles().position == shared.particles().position).all()
