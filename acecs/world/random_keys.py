"""The keys from which entities with no guid draw their random numbers (rule C8)."""

import zlib
from collections.abc import Hashable
from functools import lru_cache

from acecs.assets.base import Vec3
from acecs.components.tables.state import State

_MEMORY_TICKS = 1800  # A minute. After that, nobody sees that two effects in one place are twins.


@lru_cache(1024)
def _number_for(asset: Hashable) -> int:
    return asset if isinstance(asset, int) else zlib.crc32(ascii(asset).encode())


class RandomKeys:
    def __init__(self, state: State) -> None:
        self._state = state
        self._recent: dict[tuple[Hashable, Vec3], tuple[int, int]] = {}  # How many spawns, and the tick of the last.
        self._prune_at = 1024

    def next(self, asset: Hashable, position: Vec3) -> int:
        """A number for the asset, and for how many spawns of it there have lately been at that very place."""
        tick, identity = self._state.tick, (asset, position)
        count, last = self._recent.get(identity, (0, tick))
        count = count + 1 if tick - last < _MEMORY_TICKS else 1
        self._recent[identity] = count, tick
        if len(self._recent) > self._prune_at:
            self._recent = {key: seen for key, seen in self._recent.items() if tick - seen[1] < _MEMORY_TICKS}
            self._prune_at = 2 * len(self._recent) + 1024
        return _number_for(asset) << 31 | count & 0x7FFFFFFF
