"""What a particle feature declares: who uses it, its columns, its parameters, its random draws and its stages."""

import zlib
from collections.abc import Callable, Iterable
from enum import Enum, IntEnum, auto
from itertools import count
from typing import Any, NamedTuple

from acecs.assets import Assets, EmitterDef, Mesh
from acecs.components.tables.particles import Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Table, column, inline, routine, u64
from acecs.systems.core.rng import Draw, branch

_bits, _column_slots, _parameter_slots = count(), count(), count()


class Stage(Enum):
    """When a feature's function runs. Those of one stage run in the order of `FEATURES`."""

    # These take (state, pool, birth, key).
    SHAPE = auto()  # It may change the birth's `offset`, `outward` and `heading`.
    BIRTH = auto()  # It fills the feature's columns, and may change the birth's `start` and `velocity`.
    BORN = auto()  # The particle is in its pool. Of the birth, only `emitter`, `params` and `index` are set.
    # These take (state, pool, flights, count), as steered particles are aimed, and may run on any thread.
    FORCE = auto()  # It may add to each flight's `acceleration`.
    PATH = auto()  # It may bend each flight's parabola, or end it early.
    # These take (state, pool, block, target), and may run on any thread.
    TIMING = auto()  # It may change the block's times, from which positions are then worked out.
    LOOK = auto()  # It may change the target's rows.


class Definition(NamedTuple):
    """An emitter's definition, as it is being compiled."""

    emitter: EmitterDef
    mesh: Mesh
    assets: Assets


class Feature:
    """One thing that some particles do. Those with the same features share pools, so no other pays for it.

    `needs` are the features that come with it. `draws` numbers its own random draws, which no other feature can
    disturb; without them, its stages get the birth's own key, for the draws of `Draw`. One that `only_tints`
    changes no rotation, stretch or width, so the renderer need not read them.
    """

    def __init__(
        self,
        name: str,
        wanted: Callable[[Definition], object],
        *,
        needs: Iterable[Feature] = (),
        draws: type[IntEnum] | None = None,
        writes_rotations: bool = False,
        writes_styles: bool = False,
        only_tints: bool = False,
        hides_sprites: bool = False,
    ) -> None:
        if draws and not all(0 <= draw < len(Draw) for draw in draws):
            raise ValueError(f"{name}: draws are numbered from 0 to {len(Draw) - 1}")
        self.name, self.wanted = name, wanted
        self.writes_rotations, self.writes_styles = writes_rotations, writes_styles
        self.only_tints, self.hides_sprites = only_tints, hides_sprites
        self.bit = self.mask = 1 << next(_bits)
        for needed in needs:
            self.mask |= needed.mask
        self.stream = zlib.crc32(name.encode()) if draws else 0
        self.columns: dict[int, Any] = {}
        self.parameter_tables: dict[int, Any] = {}
        self.other_tables: dict[int, Any] = {}
        self.stages: dict[Stage, Callable[..., None]] = {}
        self.compile: Callable[[State, int, Definition], None] = lambda *_: None

    @property
    def needs_pools(self) -> bool:
        """One that acts only at birth leaves nothing to tell its particles from others."""
        return bool(self.columns or self.hides_sprites or self.stages.keys() - {Stage.SHAPE, Stage.BIRTH, Stage.BORN})

    def column[T](self, row: type[T]) -> Callable[[Pool], Table[T]]:
        """A value for each particle: `values(pool)[index]`. Reserving and copying it follow from this."""
        slot = next(_column_slots)
        self.columns[slot] = row
        return column("columns", slot, row)

    def parameters[T](self, row: type[T]) -> Callable[[State], Table[T]]:
        """A value for each emitter definition, zero unless `compiler` writes it: `values(state)[emitter.params]`."""
        slot = next(_parameter_slots)
        self.parameter_tables[slot] = row
        return column("content.feature_params", slot, row)

    def table[T](self, row: type[T]) -> Callable[[State], Table[T]]:
        """Content of any length, which `compiler` extends: `rows(state)[number]`."""
        slot = next(_parameter_slots)
        self.other_tables[slot] = row
        return column("content.feature_params", slot, row)

    def compiler(self, function: Callable[[State, int, Definition], None]) -> None:
        """Decorates what writes the parameters of a definition that uses it, given its row."""
        self.compile = function

    def stage[F: Callable[..., Any]](self, stage: Stage) -> Callable[[F], F]:
        def declare(function: F) -> F:
            compiled = self.stages[stage] = routine(function)
            return compiled

        return declare


def birth_stage(features: Iterable[Feature], stage: Stage) -> Callable[[State, Pool, Birth, int], None]:
    """One function that runs a stage of birth for each feature in a mask."""

    def link(earlier: Any, bit: int, stream: int, function: Any) -> Any:
        @inline
        def run(state: State, pool: Pool, birth: Birth, mask: int) -> None:
            earlier(state, pool, birth, mask)
            if mask & bit:
                key: u64 = branch(birth.key, stream) if stream else birth.key
                function(state, pool, birth, key)

        return run

    chain = _no_birth_stage
    for feature in features:
        if stage in feature.stages:
            chain = link(chain, feature.bit, feature.stream, feature.stages[stage])
    return chain


def block_stage(features: Iterable[Feature], stage: Stage) -> Callable[[State, Pool, Any, Any], None]:
    """One function that runs a stage of evaluation, or of steering, for each feature of a pool."""

    def link(earlier: Any, bit: int, function: Any) -> Any:
        @inline
        def run(state: State, pool: Pool, block: Any, target: Any) -> None:
            earlier(state, pool, block, target)
            if pool.features & bit:
                function(state, pool, block, target)

        return run

    chain = _no_block_stage
    for feature in features:
        if stage in feature.stages:
            chain = link(chain, feature.bit, feature.stages[stage])
    return chain


def mask_of(features: Iterable[Feature], *stages: Stage) -> int:
    """Those that have any of these stages."""
    return sum(feature.bit for feature in features if feature.stages.keys() & stages)


@inline
def _no_birth_stage(state: State, pool: Pool, birth: Birth, mask: int) -> None:
    pass


@inline
def _no_block_stage(state: State, pool: Pool, block: Any, target: Any) -> None:
    pass
