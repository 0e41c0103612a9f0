import math

import numpy as np
import pytest
from pytest import approx

import acecs
from acecs import Animation, Clip, Emitter, Frame, Holding, Part, PartTransforms, Pose, Setup, Transform, hooks
from tests.kit import QUARTER_TURN, TICK, make_world, run, sounds

SPARK = hooks.CreateParticle(emitter="smoke", part=1, id=1)


def raising(frames=10, hooks_by_frame=None):
    """The hand, part 1, is one metre higher in each frame."""
    poses = [(Frame(), Frame(origin=(0, 0, frame))) for frame in range(frames)]
    return Animation(frames=tuple(Pose(parts=p, hooks=(hooks_by_frame or {}).get(n, ())) for n, p in enumerate(poses)))


def figure_world(animation, **rest):
    setups = {
        "figure": Setup(parts=(Part(), Part()), default_animation="it", holding={1: Holding(part=1, origin=(1, 0, 0))}),
        "statue": Setup(parts=(Part(), Part(origin=(0, 5, 0)))),
    }
    return make_world(animations={"it": animation} | rest.pop("animations", {}), setups=setups, **rest)


@pytest.mark.parametrize(("static", "height_at_creation"), [(False, 4), (True, 5)])
def test_a_cast_emits_from_the_moving_hand_as_its_frame_is_left(static, height_at_creation):
    world = figure_world(raising(30, {4: (SPARK, hooks.CreateParticle(emitter="dot", part=1))}))
    caster = world.spawn("figure", static=static)
    world.step(3 * TICK)  # Four ticks, counting the one at time 0, reach frame 4.
    assert world.emitters(caster) == []
    world.step(TICK)
    assert world.particles().position == approx(np.array([[0, 0, height_at_creation]]))
    for frame in range(6, 20):
        world.step(TICK)
        assert world.emitters(caster)[0].anchor == approx((0, 0, frame))
    newest = world.particles().age.argmin()
    assert world.particles().position[newest, 2] > 16


def test_earlier_clips_play_once_and_say_so_and_the_last_loops():
    world = figure_world(raising(), animations={"idle": raising(3, {0: (hooks.Sound(wave="idle"),)})})
    entity = world.spawn("statue")
    world.animate(entity, Clip("it", low=7), Clip("it", high=2, rate=-30), "idle")
    heights = []
    for _ in range(12):
        heights.append(world.parts(entity).position[1, 2])
        world.step(TICK if len(heights) > 1 else 0)
    assert heights == [7, 8, 9, 2, 1, 0, 0, 1, 2, 0, 1, 2]
    events = world.events()
    assert [type(event) for event in events] == [acecs.AnimationDone] * 2 + [acecs.SoundEvent] * 2
    assert events[0].animation == "it"


def test_parts_that_a_pose_leaves_out_stay_as_they_were():
    world = figure_world(raising(), animations={"nod": Animation(frames=(Pose(parts=(Frame(origin=(1, 0, 0)),)),))})
    entity = world.spawn("figure")
    world.step(2 * TICK)
    world.animate(entity, "nod")
    world.step(1)
    assert world.get(entity, PartTransforms).origins.tolist() == [[1, 0, 0], [0, 0, 3]]


def test_animating_with_no_clips_holds_the_pose_and_set_parts_takes_over():
    world = figure_world(raising())
    held, posed = world.spawn("figure"), world.spawn("figure")
    world.step(2 * TICK)
    world.animate(held)
    world.set_parts(posed, [(9, 9, 9)])
    world.step(0.1)
    assert world.parts().position.tolist() == [[0, 0, 0], [0, 0, 3], [9, 9, 9], [0, 0, 3]]


def test_a_hidden_object_pauses_its_animation():
    world = figure_world(raising())
    entity = world.spawn("figure", hidden=True)
    world.step(0.1)
    assert world.parts(entity).position[1, 2] == 0


@pytest.mark.parametrize(
    ("setup", "static", "angle"), [("statue", False, 0.01 * 30 * TICK), ("figure", True, 0.3), ("statue", True, 0)]
)
def test_omega_is_per_second_for_dynamics_and_per_tick_for_animated_statics(setup, static, angle):
    world = figure_world(raising())
    entity = world.spawn(setup, static=static)
    world.fire(entity, hooks.SetOmega(omega=(0, 0, 0.01)))
    world.step(29 * TICK)
    assert world.get(entity, Transform).rotation == approx((math.cos(angle / 2), 0, 0, math.sin(angle / 2)))


def test_an_absurd_animation_rate_is_cut_short():
    world = figure_world(raising(5, {0: (hooks.Sound(wave=1),)}))
    world.animate(world.spawn("statue"), Clip("it", rate=1e9))
    world.step(0)
    assert (world.stats.cut, len(sounds(world))) == (1, 256)


def test_a_held_torch_follows_the_hand_and_stays_where_it_is_dropped():
    world = figure_world(raising(100))
    figure = world.spawn("figure", (10, 0, 0), QUARTER_TURN)
    torch, flame = world.spawn("statue"), world.create(Emitter("halo"))
    assert world.attach(flame, torch, part=1)
    assert world.attach(torch, figure, location="RightHand")
    world.step(5 * TICK)
    assert world.get(torch, Transform).position == approx((10, 1, 6))
    assert world.particles().position[0] == approx((5, 1, 6))
    world.move(torch, (99, 99, 99))
    world.move(figure, (20, 0, 0))
    world.despawn(figure)
    run(world, 1)
    assert world.emitters(flame)[0].anchor == approx((15, 1, 6))
    world.detach(flame)
    world.move(torch, (0, 0, 0))
    assert world.emitters(flame)[0].anchor == approx((15, 1, 6))


def test_attaching_refuses_a_cycle_and_skips_an_unknown_location():
    world = figure_world(raising())
    parent, child = world.spawn("figure"), world.spawn("statue")
    assert world.attach(child, parent, location=5) is False
    world.attach(child, parent)
    with pytest.raises(ValueError, match="own children"):
        world.attach(parent, child)
    assert world.stats.missing == 1


@pytest.mark.parametrize("dropped", range(3))
def test_any_child_can_leave_and_the_others_still_follow(dropped):
    world = make_world()
    parent, *children = (world.create(Transform()) for _ in range(5))
    for child in children[:3]:
        world.attach(child, parent)
    world.detach(children[dropped])
    world.attach(children[3], parent)
    world.move(parent, (1, 0, 0))
    assert [world.get(child, Transform).position[0] for child in children] == [n != dropped for n in range(4)]


def test_a_held_object_does_not_turn_by_its_omega_and_takes_messages_at_once():
    world = figure_world(raising(), scripts={0x33000001: [hooks.Sound(wave=1)]})
    parent, child = world.spawn("statue", cell=0x01010001), world.spawn("statue", guid=7, cell=0)
    world.attach(child, parent, 9)
    world.feed(bytes.fromhex("54f700000700000001000033"))
    world.fire(child, hooks.SetOmega(omega=(0, 0, 1)))
    run(world, 1)
    assert (world.get(child, Transform).rotation, len(sounds(world)), world.stats.misplaced) == ((1, 0, 0, 0), 1, 1)


def test_a_trail_that_an_animation_carries_into_range_is_the_same_at_any_frame_rate():
    counts = set()
    for hertz in (1, 60, 144):
        world = figure_world(raising(100), emitters={"trail": acecs.EmitterDef(spacing=0.1, lifespan=9)})
        world.viewer = (0, 0, 110.5)
        world.emit(world.spawn("figure"), "trail", part=1)
        run(world, 1, hertz)
        counts.add(world.stats.particles)
    assert len(counts) == 1
    assert counts.pop() == approx(190, abs=10)
