"""raylib in 3D: the camera circles a portal, which a pillar sometimes hides."""

import pyray as rl

import acecs

rl.init_window(960, 540, "acecs in raylib")
rl.set_target_fps(60)
camera = rl.Camera3D((0, 3, 9), (0, 2, 0), (0, 1, 0), 45, rl.CameraProjection.CAMERA_PERSPECTIVE)

acecs.warm_up()
world = acecs.World(up="y")
renderer = acecs.Renderer(world)
world.spawn("portal")

while not rl.window_should_close():
    rl.update_camera(camera, rl.CameraMode.CAMERA_ORBITAL)
    world.step(rl.get_frame_time())

    rl.begin_drawing()
    rl.clear_background((10, 10, 25, 255))
    rl.begin_mode_3d(camera)
    rl.draw_cube((-0.5, 2, 2), 0.4, 4, 0.4, (70, 70, 80, 255))
    rl.rl_draw_render_batch_active()  # raylib holds its shapes back; they must be in the depth buffer first.
    view = list(rl.matrix_to_float_v(rl.rl_get_matrix_modelview()).v)
    projection = list(rl.matrix_to_float_v(rl.rl_get_matrix_projection()).v)
    renderer.draw(view, projection)
    rl.end_mode_3d()
    rl.end_drawing()

renderer.close()
rl.close_window()
