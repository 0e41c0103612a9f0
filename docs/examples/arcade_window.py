"""An arcade window: a torch that follows the mouse. Click for an explosion."""

import arcade

import acecs


class Game(arcade.Window):
    def __init__(self):
        super().__init__(960, 540, "acecs in arcade")
        self.world = acecs.World(up="y", units_per_meter=150)
        self.renderer = acecs.Renderer(self.world)
        self.torch = self.world.create(acecs.Transform((480, 200)), acecs.DefaultScript("torch"))

    def on_update(self, dt):
        self.world.step(dt)

    def on_mouse_motion(self, x, y, dx, dy):
        self.world.move(self.torch, (x, y))

    def on_mouse_press(self, x, y, button, modifiers):
        self.world.play_at("explosion", (x, y))

    def on_draw(self):
        self.clear()
        arcade.draw_lrbt_rectangle_filled(0, self.width, 0, 60, (30, 50, 30))
        self.renderer.draw(self.view, self.projection)


acecs.warm_up()
Game().run()
