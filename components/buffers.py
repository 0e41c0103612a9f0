"""The arrays that a World hands to whatever draws it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from acecs.assets import AssetId, Assets
from acecs.components.mesh_sources import MeshSources


@dataclass(frozen=True, slots=True)
class Buffers:
    """One frame's particles: read-only views, valid until the next step.

    They are in effect space (metres, +Z up). The host's position of a particle is `basis @ (origin + position)`.
    Particles that need more than `instances` come first, so the other arrays cover a prefix of it.
    """

    instances: NDArray[np.void]  # 24 bytes: position 3 x f4, scale f4, translucency f4, mesh u2, layer u2.
    rotations: NDArray[np.float32]  # (r, 4) as w, x, y, z. Later instances have the identity.
    styles: NDArray[np.void]  # 32 bytes: color 3 x f4, frame f4, stretch 3 x f4 (metres), roll f4 (radians).
    origin: tuple[float, float, float]
    basis: NDArray[np.float64]  # (3, 3); the identity unless the World has `up="y"` or `units_per_meter`.
    widths: NDArray[np.float32]  # One for each style: a factor along the mesh's X.
    outputs: NDArray[np.void]  # One for each style, or none if no particle has any: an f4 by name, such as `erosion`.


class Strips(NamedTuple):
    """A copy of one frame's ribbons, tails and beams, as straight segments. Its space is as for `Buffers`.

    A segment has a `start` and an `end`, and a `mesh`, `layer`, `order`, `birth`, `tie` and `frame`. Each end has a
    `position`, `u`, `tangent`, `width`, `color` and `outputs`. A strip's segments follow one another from its head.
    """

    segments: NDArray[np.void]
    origin: tuple[float, float, float]
    basis: NDArray[np.float64]


@dataclass(frozen=True, slots=True)
class Parts:
    """Copies of the world frame and ramped values of entities' parts, one row a part."""

    entity: NDArray[np.int64]
    index: NDArray[np.int32]  # Among its entity's parts.
    mesh: NDArray[np.int32]  # An index into `World.meshes`; -1 for none.
    layer: NDArray[np.int32]
    position: NDArray[np.float64]  # (n, 3)
    rotation: NDArray[np.float64]  # (n, 4) as w, x, y, z.
    scale: NDArray[np.float64]  # (n, 3): the entity's scale times the part's own.
    translucency: NDArray[np.float32]
    luminosity: NDArray[np.float32]
    diffuse: NDArray[np.float32]
    no_draw: NDArray[np.bool_]
    uv_offset: NDArray[np.float32]  # (n, 2)

    def __len__(self) -> int:
        return len(self.entity)


class Drawable(Protocol):
    """What a renderer needs of a World."""

    @property
    def assets(self) -> Assets: ...

    @property
    def mesh_sources(self) -> MeshSources: ...

    @property
    def meshes(self) -> Sequence[AssetId | None]:
        """The asset behind each mesh index; None is the default `Mesh()`. It never gets shorter."""

    @property
    def time(self) -> float: ...

    @property
    def basis(self) -> NDArray[np.float64]: ...

    @property
    def _threads(self) -> int: ...

    def _lend_state(self, function: Callable[..., None], *arguments: Any) -> None: ...

    def uv_offsets(self) -> NDArray[np.float32]:
        """How far the texture of each of `meshes` has scrolled, as (n, 2)."""

    def report_missing(self, asset: AssetId | None, cause: str) -> None:
        """Count content that cannot be used, and log it once."""
