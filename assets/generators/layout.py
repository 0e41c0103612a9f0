"""Where things stand in the village. The scene and the light that is painted on its ground both follow this."""

import math
from typing import NamedTuple


class Place(NamedTuple):
    setup: str
    x: float
    y: float
    degrees: float = 0.0
    z: float = 0.0

    def holding(self, setup: str, x: float, y: float, z: float = 0.0) -> Place:
        """A place given in this one's own frame."""
        cos, sin = math.cos(math.radians(self.degrees)), math.sin(math.radians(self.degrees))
        return Place(setup, self.x + cos * x - sin * y, self.y + sin * x + cos * y, self.degrees, self.z + z)


INN_WIDTH, INN_DEPTH, INN_CEILING, INN_FLOOR = 7.0, 3.6, 3.1, 0.2
GROUND = (-16.0, 16.0, -13.0, 15.0)  # The west, east, south and north edges of the painted ground.
GRASS, GROUND_LIGHT = "#48684c", "#505884"

# A building's origin is the middle of its front wall, which looks south.
INN = Place("inn", -6.9, -1.2, 3)
COTTAGES = (Place("cottage", 2.2, 9.5, -28), Place("farmhouse", -3.9, 19.0, 14), Place("cottage", 19.0, 14.0, -62))
PORTAL = Place("portal", 7.5, -3.0, -18)
FOUNTAIN = Place("fountain", -0.3, -2.2)
CASTER = Place("caster", 1.7, -7.4, -106)
TORCHES = (
    INN.holding("torch", -3.1, -2.0),
    INN.holding("torch", 3.95, -1.5),
    Place("torch", 5.6, 4.6),
    Place("torch", 10.3, -3.4),
)
PLACES = (
    Place("landscape", 0, 0),
    INN,
    INN.holding("fireplace", 0, INN_DEPTH - 0.2, INN_FLOOR),
    INN.holding("chimney", 1.3, 1.6, 6.35),
    *COTTAGES,
    COTTAGES[0].holding("chimney", 0.9, 3.4, 3.3),
    PORTAL,
    FOUNTAIN,
    CASTER,
    *TORCHES,
    Place("fireflies", 8.5, -6.5),
    Place("fireflies", -8.0, -8.0),
    Place("birds", -2, 30, z=13),
)

SQUARE_RADIUS = 3.7  # Of the paving round the fountain.
LANES = (
    ((-0.3, -2.2), (-0.2, -7.0), (-1.6, -10.0), (-1.2, -14.0)),
    ((-0.3, -2.2), (-3.0, -3.6), (-7.0, -2.8), (-7.0, -1.0)),
    ((-0.3, -2.2), (2.5, -5.2), (6.2, -5.9), (7.5, -3.0)),
    ((-0.3, -2.2), (1.0, 3.0), (2.0, 9.5)),
    ((1.0, 3.0), (6.0, 3.2), (13.0, 7.5)),
    ((1.0, 3.0), (-2.0, 8.0), (-3.6, 15.0)),
)
