"""Drawing as a node of Panda3D's scene graph, which Ursina's is too."""

from typing import Any, Self

import numpy as np

from acecs.components.buffers import Drawable
from acecs.systems.render.lighting import Fog, Light, Shade
from acecs.systems.render.renderer import Renderer, check_world

_OVER_THE_HOSTS = 1000  # A priority for render attributes.


class PandaRenderer:
    """Draws a world wherever Panda3D draws `parent`: for any camera, into any buffer, before any post-processing.

    The world's axes are those of `parent`, and `node` is the NodePath under it, which can be hidden from a camera.
    `parts` is as for a `Renderer`, and `ambient`, `light`, `fog` and `layer` as for its `draw`. `linear` is true by
    default for a float or sRGB target, such as simplepbr's. All of those, and `world`, may be assigned later.

    Raises ValueError if the world's handedness is not Panda3D's.
    """

    def __init__(
        self,
        world: Drawable,
        parent: Any,
        *,
        parts: bool = False,
        ambient: Shade = 1.0,
        light: Light | None = None,
        fog: Fog | None = None,
        layer: int | None = None,
        linear: bool | None = None,
    ) -> None:
        from panda3d import core

        check_world(world)
        is_left = core.get_default_coordinate_system() in (core.CS_yup_left, core.CS_zup_left)
        if is_left != (np.linalg.det(world.basis) < 0):
            hand = "left" if is_left else "right"
            raise ValueError(f'this scene graph is {hand}-handed: make the World with handedness="{hand}"')
        self.world, self.parts, self.layer, self.linear = world, parts, layer, linear
        self.ambient, self.light, self.fog = ambient, light, fog
        self._renderers: dict[int, Renderer] = {}  # By the address of Panda3D's context.
        callback = core.CallbackNode("acecs")
        callback.set_draw_callback(core.PythonCallbackObject(self._draw))
        self.node = parent.attach_new_node(callback)
        self.node.set_bin("fixed", 0)  # After the host's solid and transparent geometry.
        self.node.set_shader_off(_OVER_THE_HOSTS)

    def _draw(self, data: Any) -> None:
        """Panda3D's context is current only during this call."""
        context = data.get_gsg()
        scene = context.get_scene()
        if scene.get_camera_node().as_light():  # It is making a shadow map.
            return
        if context.this not in self._renderers:
            self._renderers[context.this] = Renderer(self.world)
        renderer, region = self._renderers[context.this], scene.get_display_region()
        renderer.world, renderer.parts = self.world, self.parts
        target = region.get_window().get_fb_properties()
        renderer.draw(
            np.transpose(self.node.get_mat(scene.get_camera_path())),  # Its matrices act on rows.
            np.transpose(scene.get_lens().get_projection_mat(region.get_stereo_channel())),
            ambient=self.ambient,
            light=self.light,
            fog=self.fog,
            layer=self.layer,
            linear=target.float_color or target.srgb_color if self.linear is None else self.linear,
        )

    def close(self) -> None:
        """Take its node out of the scene, and free its memory. Closing twice is harmless."""
        if not self.node.is_empty():
            self.node.node().clear_draw_callback()
            self.node.remove_node()
        while self._renderers:
            self._renderers.popitem()[1].close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
