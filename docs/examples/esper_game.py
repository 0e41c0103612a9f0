"""An esper game in 2D: fireworks made and deleted with esper's own calls."""

import random
from dataclasses import dataclass

import esper
import pyglet

import acecs
from acecs import Emitter, Transform


@dataclass
class Rocket:
    speed_x: float
    speed_y: float


class Flight(esper.Processor):
    def process(self, dt):
        for entity, (transform, rocket) in esper.get_components(Transform, Rocket):
            x, y, _ = transform.position
            rocket.speed_y -= 500 * dt
            transform.position = (x + rocket.speed_x * dt, y + rocket.speed_y * dt)
            if rocket.speed_y < 100:
                world.play_at("explosion", transform.position)
                esper.delete_entity(entity)  # Its trail lingers.


def launch(dt=0):
    rocket = Rocket(random.uniform(-200, 200), random.uniform(500, 650))
    esper.create_entity(Transform((480, 0)), Emitter("rocket_trail", linger=True), rocket)


acecs.warm_up()
window = pyglet.window.Window(960, 540, "acecs in esper")
world = acecs.World(esper_world="default", up="y", units_per_meter=50)
renderer = acecs.Renderer(world)
esper.add_processor(Flight())


@window.event
def on_draw():
    window.clear()
    renderer.draw(window.view, window.projection)


launch()
pyglet.clock.schedule_interval(launch, 0.7)
pyglet.clock.schedule_interval(esper.process, 1 / 60)  # It runs Flight, and then steps the world.
pyglet.app.run()
