"""Numbers for the sprites that plays are given, and a mesh for each emitter that shows one."""

from acecs.components.sprites import Sprite, SpriteSource
from acecs.systems.objects.control import show_sprite
from acecs.systems.particles.features import strip
from acecs.world.catalog import Catalog
from acecs.world.compiled import Compiled, Kind

_BYTES_PER_DEFINITION = 1 << 16  # A large sprite brings the next collection nearer.


class Sprites:
    """Both are content, so they go at the first collection that finds no emitter, script or snapshot using them."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._store, self._state = catalog, catalog.store, catalog.state
        self._by_image: dict[Sprite, Compiled] = {}
        self._meshes: dict[tuple[int, int], Compiled] = {}  # By the sprite's number and the index of the base mesh.

    def number(self, sprite: Sprite) -> int:
        store = self._store
        if compiled := self._by_image.get(sprite):
            store.hold(compiled)
            return compiled.row
        compiled = Compiled(Kind.SPRITE, None, None)
        store.add(compiled, 1 + len(sprite.rgba) // _BYTES_PER_DEFINITION)
        compiled.definition = sprite
        store.number_sprite(compiled)
        compiled.label(self._by_image, sprite, compiled)
        return compiled.row

    def give_meshes(self) -> None:
        """To the emitters that have started with a sprite. Kernels cannot make one, and nothing has been drawn yet."""
        state, waiting = self._state, self._state.new_sprites
        while waiting.count:
            row = waiting.rows[waiting.count - 1]
            emitter = state.emitters[row]
            params = state.content.params[emitter.params]
            mesh, length, width = self._mesh(emitter.sprite, params.mesh), 0.0, 0.0
            if params.features & strip.FEATURE.bit and (source := self._store.edition.mesh_sources[mesh]):
                length, width = strip.measure(source.definition)
            show_sprite(state, row, mesh, length, width)

    def _mesh(self, number: int, base: int) -> int:
        store, sources = self._store, self._store.edition.mesh_sources
        if not (source := sources[base]):
            return base  # That of a suspended emitter, which shows nothing.
        if mesh := self._meshes.get((number, base)):
            store.hold(mesh)
        else:
            mesh, sprite = Compiled(Kind.MESH, source.name, None), store.owners[Kind.SPRITE][number]
            mesh.uses, mesh.value = {sprite, store.owners[Kind.MESH][base]}, SpriteSource(sprite.definition, source)
            if not self._catalog.number_mesh(mesh):
                self._state.counts.missing += 1
                return base
            mesh.label(self._meshes, (number, base), mesh)
        if sources[mesh.row] is not mesh.value:  # A restore may have gone back to an edition that lacks it.
            sources[mesh.row] = mesh.value
        return mesh.row
