"""The rules for taking new definitions while entities stay."""

from acecs.assets import Assets
from acecs.components.default_script import DefaultScript
from acecs.components.emitter import Emitter
from acecs.components.tables.objects import COMPONENT, EMITTED, RETAIL_QUEUE
from acecs.systems.objects.reloading import change_setup, redefine_emitter, replay
from acecs.world.binding import Binding
from acecs.world.entities import Entities


def reload(entities: Entities, assets: Assets) -> None:
    """What an entity's Setup and components name is tried again, so mending a misspelling brings its effect back."""
    catalog = entities.engine.catalog
    found_before = catalog.added_emitters()
    catalog.change_assets(assets)
    for binding in list(entities.bindings.values()):
        _reload_setup(entities, binding)
        _restart_emitters(binding)
        _start_missing_emitters(binding, found_before)
        _replay_scripts(binding)


def _reload_setup(entities: Entities, binding: Binding) -> None:
    catalog, owner = binding.engine.catalog, binding.state.objects[binding.row]
    if not binding.setup:
        return
    old, new = catalog.setup_definitions[owner.setup], catalog.setup(*binding.setup)
    binding.state.counts.missing += new.missing
    change_setup(binding.state, binding.row, new.row)
    default, script = binding.components.get(DefaultScript), new.definition.default_script
    if script != old.default_script and getattr(default, "script", None) == old.default_script:
        entities.remove(binding.entity, DefaultScript)
        entities.add(binding.entity, [DefaultScript(script)] if script else [])


def _restart_emitters(binding: Binding) -> None:
    state, catalog = binding.state, binding.engine.catalog
    for row in binding.emitter_rows():
        emitter = state.emitters[row]
        if emitter.serial and emitter.source in (COMPONENT, EMITTED) and emitter.endless and not emitter.stopped:
            redefine_emitter(state, row, catalog.emitter(catalog.emitter_ids[emitter.params]))


def _start_missing_emitters(binding: Binding, found_before: set[object]) -> None:
    component, catalog = binding.components.get(Emitter), binding.engine.catalog
    if isinstance(component, Emitter) and component.emitters:
        rows = (binding.state.emitters[row] for row in binding.emitter_rows())
        running = {catalog.emitter_ids[row.params] for row in rows if row.source == COMPONENT}
        for name in component.emitters:
            # Look every name up, so that the next reload knows it was found and does not repeat a finished burst.
            if catalog.emitter(name) > 0 and name not in found_before and name not in running:
                component._start_one(binding, name)


def _replay_scripts(binding: Binding) -> None:
    state, catalog = binding.state, binding.engine.catalog
    owner = state.objects[binding.row]
    emitters = [state.emitters[row] for row in binding.emitter_rows()]
    lasting = {emitter.source for emitter in emitters if emitter.endless and not emitter.stopped}
    lane, delay = owner.first_lane, owner.first_delay
    while lane:
        lasting.add(state.lanes[lane].source)
        lane = state.lanes[lane].next
    while delay:
        lasting |= {state.delays[delay].context.source} if state.delays[delay].script else set()
        delay = state.delays[delay].next
    default = binding.components.get(DefaultScript)
    is_lasting = RETAIL_QUEUE in lasting or owner.refire_after >= 0 or not owner.default_script
    if isinstance(default, DefaultScript) and default.script and is_lasting:
        replay(state, binding.row, RETAIL_QUEUE, catalog.script(default.script))
    for source in sorted(lasting - {RETAIL_QUEUE, COMPONENT, EMITTED}):
        replay(state, binding.row, source, catalog.script(catalog.script_ids[source]))
