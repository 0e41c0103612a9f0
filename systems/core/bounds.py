"""Whether a thing can be seen (rule E14)."""

from acecs.components.tables.evaluation import Planes
from acecs.jit import Float3, f32, inline, magnitudes


@inline
def in_view(planes: Planes, position: Float3, radius: f32) -> bool:
    """The near and far planes are left to the renderer, since a 2D host's must lose nothing."""
    inside = planes.offset + planes.x * position.x + planes.y * position.y + planes.z * position.z
    return min(inside.x, inside.y, inside.z, inside.w) + radius >= 0.0


@inline
def bounding_radius(mesh_radius: f32, scale: f32, width: f32, stretch: Float3) -> f32:
    """Of a particle."""
    lengths = magnitudes(stretch)
    return mesh_radius * abs(scale) * max(abs(width), 1.0) + (lengths.x + lengths.y + lengths.z)
