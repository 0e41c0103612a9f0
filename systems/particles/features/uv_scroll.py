"""`uv_scroll`: gives the renderers the age of each particle whose texture scrolls."""

from acecs.components.tables.evaluation import Block
from acecs.components.tables.particles import Pool
from acecs.components.tables.state import State
from acecs.jit import padded
from acecs.systems.particles.feature import Definition, Feature, Stage


def _scrolls(source: Definition) -> bool:
    return any(any(material.uv_scroll) for mesh in source.shown_meshes for material in mesh.surfaces or [mesh])


FEATURE = Feature("uv_scroll", _scrolls)
times = FEATURE.output("scroll_time", default=0.0)


@FEATURE.stage(Stage.COLOR)
def _note_age(state: State, pool: Pool, block: Block) -> None:
    for i in padded(block.count):
        times(block)[i].value = block.work[i].age
