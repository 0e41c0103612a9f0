"""Panda3D: a portal behind a card. It is the same with more cameras, a FilterManager or simplepbr."""

from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, ClockObject, load_prc_file_data

import acecs

load_prc_file_data("", "gl-version 3 3\nwin-size 960 540\naudio-library-name null")


class Game(ShowBase):
    def __init__(self):
        super().__init__()
        self.set_background_color(0.04, 0.04, 0.1)
        self.cam.set_pos(0, -9, 3)
        self.cam.look_at(0, 0, 2)
        maker = CardMaker("card")
        maker.set_frame(-0.7, -0.3, 0, 4)
        card = self.render.attach_new_node(maker.generate())
        card.set_y(-2)
        card.set_color(0.3, 0.3, 0.3, 1)

        self.world = acecs.World()
        self.world.spawn("portal")
        acecs.PandaRenderer(self.world, self.render)
        self.task_mgr.add(self.step)

    def step(self, task):
        self.world.step(ClockObject.get_global_clock().dt)
        return task.cont


acecs.warm_up()
Game().run()
