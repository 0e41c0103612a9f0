"""Field types that tell a type checker both what a constructor takes and what a loaded definition holds.

`Mesh(size=0.3)` is right, and so is `assets.mesh(name).size[0]`. To a checker each of these is a descriptor that takes
more than it gives; at run time `AnyList[X]` is just `X`. A checker cannot match a default to a descriptor, so modules
of definitions turn those errors off.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from acecs.assets.base import Quat, Vec3


class Indexable[Item](Protocol):
    """A list, a tuple, a numpy array, or another library's vector."""

    def __len__(self) -> int: ...
    def __getitem__(self, index: int, /) -> Item: ...


if TYPE_CHECKING:

    class _Field[Held, Given]:
        def __get__(self, definition: object, owner: object = None) -> Held: ...
        def __set__(self, definition: object, value: Held | Given) -> None: ...

    Vector = _Field[Vec3, Indexable[float]]
    type AnyList[Held] = _Field[Held, Indexable[Any]]
    type OrNumber[Held] = _Field[Held, Indexable[Any] | float]
    type OrTable[Held] = _Field[Held, Mapping[Any, Any]]
    Turn = _Field[Quat, Indexable[float] | Mapping[str, Any] | float]
    type OrSwitch[Held] = _Field[Held, Mapping[str, Any] | bool]
else:

    class AnyList:
        def __class_getitem__(cls, held):
            return held

    OrNumber = OrTable = OrSwitch = AnyList
    Vector, Turn = Vec3, Quat
