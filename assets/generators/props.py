"""The meshes that the built-in effects stand on: hearth, stack, torch, fountain, arch, figure and small things."""

import math

from acecs.assets.generators.modelling import Model, Paint, Table, halo, shining

STONE = Paint("#b4aca8", "stone", tile=2.0)
_ARCH_INSIDE, _ARCH_OUTSIDE, _ARCH_DEPTH = 1.3, 1.92, 0.4


def hearth() -> Table:
    """Its back is at y = 0, and it opens to the south."""
    model, painted = Model(), Paint(texture="hearth", luminosity=1, projected=(2.6, 2.9))
    model.panel(painted, 0, 0.75, 1.6, 1.5, y=-0.03)
    for side in (-1, 1):
        model.box(painted, (side * 1.05, -0.4, 0), (0.46, 0.8, 1.48))
        model.box(shining("#f0dcb0"), (side * 0.95, -0.82, 1.92), (0.06, 0.06, 0.2))
        model.panel(halo("#ffd080"), side * 0.95, 2.17, 0.4, 0.5, y=-0.87)
    model.box(painted, (0, -0.4, 1.48), (2.56, 0.8, 0.28))
    model.box(painted, (0, -0.3, 1.9), (2.0, 0.6, 1.0))
    model.box(shining("#3c2014"), (0, -0.48, 1.76), (2.8, 0.96, 0.16), top=shining("#643820"))
    model.box(shining("#583428"), (0, -0.65, 0), (2.7, 1.3, 0.1), top=shining("#a05c34"))
    model.mat(halo("#ff8028"), -1.3, 1.3, -1.3, 0, 0.11)
    for x, y, z, turn, lean in ((-0.55, -0.72, 0.19, 4, 90), (-0.5, -0.6, 0.2, 15, 66), (0.52, -0.68, 0.2, 165, 68)):
        with model.at(x, y, z, turn, lean):
            model.lathe(shining("#2c140c"), [(0, 0), (0.09, 0), (0.08, 1.05), (0, 1.05)], 6)
    return model.mesh()


def chimney_stack() -> Table:
    model = Model()
    model.box(STONE, (0, 0, 0), (0.8, 0.8, 1.6))
    model.box(Paint("#8c8488"), (0, 0, 1.6), (1.0, 1.0, 0.14))
    model.lathe(Paint("#b86844"), [(0.24, 1.74), (0.19, 2.05), (0.23, 2.06), (0.23, 2.12), (0.16, 2.12)], 8)
    model.lathe(shining("#140c0c"), [(0.17, 2.11), (0, 2.11)], 8)
    return model.mesh()


def torch_post() -> Table:
    model = Model(3)
    model.lathe(Paint("#78747c"), [(0.2, 0), (0.15, 0.16), (0, 0.18)], 6)
    model.lathe(Paint("#6c4428", luminosity=0.2), [(0.055, 0.1), (0.04, 1.6)], 6)
    model.lathe(Paint("#40302c", luminosity=0.3), [(0.06, 1.5), (0.05, 1.6), (0.13, 1.7), (0.16, 1.82)], 6)
    model.lathe(shining("#ff9838"), [(0.16, 1.82), (0, 1.84)], 6)
    return model.mesh()


def fountain_basin() -> Table:
    model, marble = Model(), Paint("#b8b0b0", luminosity=0.05)
    model.lathe(Paint("#8c8890"), [(1.8, 0), (1.8, 0.12), (1.62, 0.12), (1.62, 0.46)], 10)
    model.lathe(marble, [(1.62, 0.46), (1.72, 0.48), (1.72, 0.58), (1.42, 0.58), (1.42, 0.4)], 10)
    stem = [(0.4, 0.4), (0.17, 0.75), (0.15, 1.15), (0.68, 1.42), (0.72, 1.52), (0.62, 1.52)]
    model.lathe(Paint("#a8bcd0", luminosity=0.15), stem, 10)
    model.lathe(marble, [(0.13, 1.5), (0.07, 1.85), (0.12, 1.95), (0, 1.95)], 6)
    model.lathe(shining("#285c88"), [(1.43, 0.44), (0, 0.44)], 10)
    model.lathe(shining("#5898c0"), [(0.63, 1.51), (0, 1.51)], 10)
    model.mat(halo("#3890b0"), -1.5, 1.5, -1.5, 1.5, 0.45)
    return model.mesh()


def _arch_piece(inner_low: float, outer_low: float, inner_high: float, outer_high: float) -> Table:
    """A block whose lit side looks along -X, with the given heights at its corners."""
    model, half, face = (
        Model(3),
        (_ARCH_OUTSIDE - _ARCH_INSIDE) / 2,
        Paint(texture="arch_stone", luminosity=1, two_sided=True),
    )
    corners = [(-half, inner_low), (half, outer_low), (half, outer_high), (-half, inner_high)]
    for y in (-_ARCH_DEPTH, _ARCH_DEPTH):
        model.face(face, *((x, y, z) for x, z in corners))
    for side, paint in enumerate((Paint("#605870"), Paint("#8c849c"), Paint("#8c849c"), shining("#b484f0"))):
        (ax, az), (bx, bz) = corners[side], corners[(side + 1) % 4]
        model.face(paint, (ax, -_ARCH_DEPTH, az), (ax, _ARCH_DEPTH, az), (bx, _ARCH_DEPTH, bz), (bx, -_ARCH_DEPTH, bz))
    return model.mesh()


def arch_block() -> Table:
    return _arch_piece(-0.345, -0.345, 0.345, 0.345)


def arch_wedge() -> Table:
    """One of the seven that make the half circle."""
    inner, outer = (radius * math.tan(math.pi / 14) - 0.005 for radius in (_ARCH_INSIDE, _ARCH_OUTSIDE))
    return _arch_piece(-inner, -outer, inner, outer)


def arch_dais() -> Table:
    model = Model()
    for radius, z, top in ((2.6, 0, "#504470"), (2.25, 0.15, "#5c4888")):
        model.lathe(Paint("#686078"), [(radius, z), (radius, z + 0.15)], 12)
        model.lathe(shining(top), [(radius, z + 0.15), (0, z + 0.15)], 12)
    model.mat(halo("#a050ff"), -2.3, 2.3, -2.3, 2.3, 0.31)
    model.mat(Paint("#9058e0", "runes", 1, "additive"), -2.1, 2.1, -2.1, 2.1, 0.32)
    return model.mesh(sort_center=(0, 0, -20))


_ROBE, _TRIM = Paint("#3c6cd0", luminosity=0.22), Paint("#f0c060", luminosity=0.35)
_SKIN = Paint("#f0b890", luminosity=0.35)


def caster_body() -> Table:
    model = Model(3)
    model.lathe(_TRIM, [(0.39, 0), (0.365, 0.07)], 9)
    model.lathe(_ROBE, [(0.365, 0.07), (0.26, 0.5), (0.18, 0.95)], 9)
    model.lathe(_TRIM, [(0.19, 0.94), (0.19, 1.02)], 9)
    model.lathe(_ROBE, [(0.18, 1.0), (0.21, 1.3)], 9)
    model.lathe(Paint("#284898", luminosity=0.22), [(0, 1.2), (0.29, 1.2), (0.23, 1.42), (0.06, 1.52)], 9)
    return model.mesh()


def caster_head() -> Table:
    """Its origin is the neck."""
    model = Model(3)
    model.lathe(_SKIN, [(0.05, 0), (0.115, 0.07), (0.115, 0.22)], 8)
    model.box(_SKIN, (0, 0.125, 0.1), (0.04, 0.06, 0.05))
    with model.at(0, 0.1, 0.09, turn=90, lean=158):
        model.lathe(Paint("#f0f0f8", luminosity=0.35), [(0, -0.02), (0.1, 0.04), (0, 0.36)], 6)
    model.lathe(_ROBE, [(0, 0.2), (0.32, 0.19), (0.14, 0.25), (0.08, 0.48)], 9)
    model.lathe(_TRIM, [(0.15, 0.245), (0.135, 0.3)], 9)
    with model.at(0, 0, 0.45, turn=-90, lean=28):
        model.lathe(_ROBE, [(0.085, 0), (0, 0.27)], 9)
    return model.mesh()


def caster_arm() -> Table:
    """It hangs from the shoulder, and the hand is 0.62 m below."""
    model = Model(3)
    model.lathe(_TRIM, [(0, -0.5), (0.115, -0.53), (0.105, -0.47)], 6)
    model.lathe(_ROBE, [(0.105, -0.47), (0.065, -0.2), (0.075, 0), (0, 0.05)], 6)
    model.lathe(_SKIN, [(0, -0.68), (0.05, -0.61), (0.03, -0.5)], 5)
    return model.mesh()


def caster_staff() -> Table:
    model = Model(3)
    model.lathe(Paint("#8c5c34", luminosity=0.2), [(0.018, 0), (0.025, 1.7), (0.05, 1.78)], 5)
    model.lathe(shining("#a0f0ff"), [(0, 1.75), (0.06, 1.86), (0, 2.0)], 4)
    return model.mesh()


def flat_ring() -> Table:
    return _lying(Paint(texture="ring", luminosity=1, blend="additive", two_sided=True)).mesh()


def flat_runes() -> Table:
    model = _lying(Paint("#70e0ff", "runes", luminosity=1, blend="additive", two_sided=True))
    model.mat(halo("#1868c0"), -1.1, 1.1, -1.1, 1.1, 0)
    return model.mesh()


def _lying(paint: Paint) -> Model:
    model = Model()
    model.mat(paint, -0.5, 0.5, -0.5, 0.5, 0)
    return model


def tumbling_gem() -> Table:
    model = Model()
    model.lathe(Paint("#ffc040", luminosity=0.05), [(0.11, 0), (0, 0.2)], 4)
    model.lathe(Paint("#e05030", luminosity=0.05), [(0, -0.12), (0.11, 0)], 4)
    return model.mesh()


def rock() -> Table:
    model = Model(3)
    model.lathe(Paint("#a0948c"), [(0, -0.08), (0.11, -0.035), (0.09, 0.05), (0, 0.085)], 5, rough=0.3, seed=2)
    return model.mesh()


def casing() -> Table:
    """Larger than life, as games have them."""
    model = Model(3)
    model.lathe(Paint("#f0b840", luminosity=0.1), [(0, -0.05), (0.018, -0.05), (0.016, 0.05), (0, 0.05)], 5)
    return model.mesh()


def sword_blade() -> Table:
    """Its origin is the shoulder that swings it."""
    model = Model(3)
    model.lathe(Paint("#6c4428"), [(0, 0.2), (0.04, 0.23), (0.02, 0.27), (0.02, 0.45)], 4)
    model.box(_TRIM, (0, 0, 0.45), (0.26, 0.05, 0.04))
    with model.at(turn=45):
        model.lathe(Paint("#c8d4e4"), [(0.045, 0.49), (0.04, 1.25), (0, 1.38)], 4)
    return model.mesh()


def dead_tree() -> Table:
    model, bark = Model(), Paint("#58341f", luminosity=0.1)
    model.lathe(bark, [(0.26, 0), (0.15, 0.4), (0.11, 1.6), (0, 2.9)], 5)
    for z, turn, lean, length in ((0.9, 10, 65, 1.0), (1.25, 170, 60, 1.0), (1.6, 290, 50, 0.7), (1.9, 60, 45, 0.6)):
        with model.at(z=z, turn=turn, lean=lean):
            model.lathe(bark, [(0.08, 0), (0.055, length)], 3)
            with model.at(z=length - 0.02, lean=-40):
                model.lathe(bark, [(0.055, 0), (0, 0.8 * length)], 3)
    return model.mesh()


PROPS = (
    hearth, chimney_stack, torch_post, fountain_basin, arch_block, arch_wedge, arch_dais,
    caster_body, caster_head, caster_arm, caster_staff, flat_ring, flat_runes, tumbling_gem,
    rock, casing, sword_blade, dead_tree,
)  # fmt: skip
