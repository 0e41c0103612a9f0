"""Panda3D: a portal behind a card. Panda3D's context is current only while it draws, so a callback does ours."""

import numpy as np
from direct.showbase.ShowBase import ShowBase
from panda3d.core import CardMaker, ClockObject, PythonCallbackObject, load_prc_file_data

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
        self.renderer = None
        self.cam.node().get_display_region(0).set_draw_callback(PythonCallbackObject(self.draw))

    def draw(self, scene):
        scene.upcall()  # Panda3D's own drawing.
        self.renderer = self.renderer or acecs.Renderer(self.world)
        self.world.step(ClockObject.get_global_clock().dt)
        view, projection = self.render.get_mat(self.cam), self.camLens.get_projection_mat()
        self.renderer.draw(np.transpose(view), np.transpose(projection))  # Its matrices act on rows.


acecs.warm_up()
Game().run()
