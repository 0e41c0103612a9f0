"""Ursina: a bonfire on a field. Its Y is up, and its axes are left-handed."""

from ursina import EditorCamera, Entity, Ursina, color, time

import acecs

acecs.warm_up()
app = Ursina()
field = Entity(model="plane", scale=30, texture="grass", color=color.gray)
EditorCamera(rotation_x=15)

world = acecs.World(up="y", handedness="left")
acecs.PandaRenderer(world, app.render)
world.play_at("bonfire", (0, 0, 0))


def update():
    world.step(time.dt)


app.run()
