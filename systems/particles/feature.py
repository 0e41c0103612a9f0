"""What a particle feature declares: who uses it, its columns, its parameters, its random draws and its stages."""

import zlib
from collections.abc import Callable, Iterable
from enum import Enum, IntEnum, auto
from itertools import count
from typing import Any, NamedTuple

from acecs.assets import Assets, EmitterDef, Mesh
from acecs.components.tables.evaluation import OUTPUTS, Block, OutputValue
from acecs.components.tables.particles import FIRST_FEATURE_SLOT, Birth, Pool
from acecs.components.tables.state import State
from acecs.jit import Columnar, Table, column, f32, i32, inline, nth, routine, u32, u64, vectorized
from acecs.systems.core.rng import Draw, branch

_bits, _column_slots, _parameter_slots = count(), count(FIRST_FEATURE_SLOT), count()


class Stage(Enum):
    """When a feature's function runs. Those of one stage run in the order of `FEATURES`."""

    # These take (state, pool, birth, key).
    SHAPE = auto()  # It may change the birth's `offset`, `outward` and `heading`.
    BIRTH = auto()  # It fills the feature's columns, and may change the birth's `start` and `velocity`.
    BORN = auto()  # The particle is in its pool. Of the birth, only `emitter`, `params` and `index` are set.
    # The rest take (state, pool, block). They are `vectorized`, and may run on any thread.
    FORCE = auto()  # Steered particles are being aimed. It may add to each path's `acceleration`.
    PATH = auto()  # It may bend each path's parabola, or end it early.
    TIMING = auto()  # It may change `reach` and `fall`, from which positions are then worked out.
    FORM = auto()  # It may change anything that culling depends on: position, scale, roll, stretch, width, rotation.
    COLOR = auto()  # It may change colour, opacity, frame and outputs. A block that is out of view skips it.


_AT_BIRTH = Stage.SHAPE, Stage.BIRTH, Stage.BORN


class Output(NamedTuple):
    """A number for each particle, which readback gives by this name, and the shaders by it in capitals."""

    name: str
    default: float


DECLARED_OUTPUTS: list[Output] = []


class Definition(NamedTuple):
    """An emitter's definition, as it is being compiled."""

    emitter: EmitterDef
    mesh: Mesh
    assets: Assets

    @property
    def shown_meshes(self) -> list[Mesh]:
        """Those of its levels of detail, or else its own. Levels that name a DAT id are left out."""
        names = [level.mesh for level in self.mesh.levels if level.mesh]
        return [self.assets.mesh(name) for name in names if isinstance(name, str)] if names else [self.mesh]


class Feature:
    """One thing that some particles do. Those with the same features share pools, so no other pays for it.

    `needs` are the features that come with it. `draws` numbers its own random draws, which no other feature can
    disturb; without them, its stages get the birth's own key, for the draws of `Draw`. One that `keeps_shape`
    gives no rotation, stretch or width in its FORM stage, so the renderer need not read them.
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
        keeps_shape: bool = False,
        hides_sprites: bool = False,
        has_own_pools: bool = False,
    ) -> None:
        if draws and not all(0 <= draw < len(Draw) for draw in draws):
            raise ValueError(f"{name}: draws are numbered from 0 to {len(Draw) - 1}")
        self.name, self.wanted = name, wanted
        self.writes_rotations, self.writes_styles = writes_rotations, writes_styles
        self.keeps_shape, self.hides_sprites = keeps_shape, hides_sprites
        self._has_own_pools = has_own_pools or hides_sprites
        self.bit = self.mask = 1 << next(_bits)
        for needed in needs:
            self.mask |= needed.mask
        self.stream = zlib.crc32(name.encode()) if draws else 0
        self.outputs = 0  # A mask.
        self.columns: dict[int, Any] = {}
        self.parameter_tables: dict[int, Any] = {}
        self.other_tables: dict[int, Any] = {}
        self.stages: dict[Stage, Callable[..., None]] = {}
        self.compile: Callable[[State, int, Definition], None] = lambda *_: None

    @property
    def needs_pools(self) -> bool:
        """One that acts only at birth leaves nothing to tell its particles from others."""
        return bool(self.columns or self._has_own_pools or self.stages.keys() - set(_AT_BIRTH))

    def column[T](self, row: type[T]) -> Callable[[Pool], Table[T]]:
        """A value for each particle: `values(pool)[index]`. Reserving and copying it follow from this."""
        if row not in (f32, i32, u32) and not issubclass(row, Columnar):
            raise TypeError(f"{self.name}: a column is a Columnar struct or a number of four bytes")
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

    def output(self, name: str, default: float) -> Callable[[Block], OutputValue]:
        """A number that its COLOR stage writes, `values(block)[i].value`, and that other particles have the default of.

        Reserving it, reading it back and sending it to the shaders, for sprites and strips, follow from this.
        """
        number = len(DECLARED_OUTPUTS)
        if number == OUTPUTS:
            raise ValueError(f"{self.name}: features have room for {OUTPUTS} outputs in all")
        DECLARED_OUTPUTS.append(Output(name, default))
        self.outputs |= 1 << number
        self.writes_styles = True

        @inline
        def values(block: Block) -> OutputValue:
            column: OutputValue = nth(block.rows.output_0, number)
            return column

        return values

    def compiler(self, function: Callable[[State, int, Definition], None]) -> None:
        """Decorates what writes the parameters of a definition that uses it, given its row."""
        self.compile = function

    def stage[F: Callable[..., Any]](self, stage: Stage) -> Callable[[F], F]:
        def declare(function: F) -> F:
            compiled = self.stages[stage] = (routine if stage in _AT_BIRTH else vectorized)(function)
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


def block_stage(features: Iterable[Feature], stage: Stage) -> Callable[[State, Pool, Any], None]:
    """One function that runs a stage of evaluation, or of steering, for each feature of a pool."""

    def link(earlier: Any, bit: int, function: Any) -> Any:
        @inline
        def run(state: State, pool: Pool, block: Any) -> None:
            earlier(state, pool, block)
            if pool.features & bit:
                function(state, pool, block)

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
def _no_block_stage(state: State, pool: Pool, block: Any) -> None:
    pass
