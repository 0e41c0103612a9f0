"""What a compiled script will do, as far as a reload has to know."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from acecs.assets import AssetId
from acecs.components.tables.content import Action, EmitterParams, HookRow
from acecs.world.catalog import Catalog
from acecs.world.compiled import Kind, reach

_CREATING, _ENDING = (Action.CREATE, Action.CREATE_BLOCKING), (Action.STOP, Action.DESTROY)


class ScriptFacts(NamedTuple):
    """Of a script and all that it calls."""

    lasts: bool  # It calls itself, or starts an endless emitter that it does not end.
    shape: dict[AssetId, object]  # If this is equal, only the emitters' own definitions can differ.
    emitters: frozenset[AssetId]
    ended_ids: frozenset[int]


def lasts(params: EmitterParams) -> bool:
    return params.endless and (params.rate > 0 or params.initial_particles > 0)


def script_facts(catalog: Catalog, row: int) -> ScriptFacts:
    content, owners = catalog.state.content, catalog.store.owners[Kind.SCRIPT]
    scripts = [each for each in reach([owners[row]] if row else []) if each.kind == Kind.SCRIPT and each.row]
    hooks = {each.row: _hooks_of(catalog, each.row) for each in scripts}
    endings = [(at, n, hook.id) for at, own in hooks.items() for n, hook in enumerate(own) if hook.action in _ENDING]
    shape: dict[AssetId, object] = {}
    emitters, is_lasting = set(), _has_cycle(hooks)
    for script in scripts:
        outcomes = []
        for place, hook in enumerate(hooks[script.row]):
            creates = hook.action in _CREATING and hook.target > 0
            is_endless = creates and lasts(content.params[hook.target])
            outcomes.append((hook.target > 0, is_endless))
            emitters.update([catalog.emitter_ids[hook.target]] if creates else [])
            if is_endless and not is_lasting:
                is_lasting = not any(id == hook.id != 0 and (at != script.row or n > place) for at, n, id in endings)
        shape[script.name] = script.definition, outcomes
    return ScriptFacts(is_lasting, shape, frozenset(emitters), frozenset(id for *_, id in endings if id))


def _hooks_of(catalog: Catalog, row: int) -> list[HookRow]:
    script, rows = catalog.state.content.scripts[row], catalog.state.content.hooks
    own = [rows[each] for each in range(script.first_hook, script.first_hook + script.hook_count)]
    return own + [rows[hook.first_choice + choice] for hook in own for choice in range(hook.choice_count)]


def _has_cycle(hooks: dict[int, list[HookRow]]) -> bool:
    calls = {row: [hook.target for hook in own if hook.action == Action.CALL] for row, own in hooks.items()}
    try:
        TopologicalSorter(calls).prepare()
    except CycleError:
        return True
    return False
