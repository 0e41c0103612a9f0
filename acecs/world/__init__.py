"""The World. Its calls, in `api/`, check their arguments and go through the gate to the collaborators here."""

from acecs.jit import KERNELS, Kernel, compile_all
from acecs.world.api.playing import Playing
from acecs.world.api.posing import Posing
from acecs.world.api.reading import Reading
from acecs.world.api.spawning import Spawning
from acecs.world.api.viewing import Viewing
from acecs.world.poser import Clip

__all__ = ["Clip", "World", "warm_up"]


class World(Spawning, Playing, Posing, Viewing, Reading):
    """Entities and their effects. Like esper, it is used from one thread.

    A bad call raises at once and changes nothing, and a call on a closed World raises `RuntimeError`. Unless it is
    `strict`, missing or damaged content never raises: it is skipped, counted in `stats.missing` and logged once. `None`
    in place of an entity makes any call do nothing.
    """

    __slots__ = ()


def all_kernels() -> list[Kernel]:
    """Import here every module that has kernels and that a World does not import by itself."""
    import acecs.systems.render  # noqa: F401  # The renderer's kernels, which need no GL.

    return KERNELS


def warm_up() -> None:
    """Compile every kernel, or load it from the cache, so that none does in mid-game."""
    compile_all(all_kernels())
