"""The rules for taking new definitions while entities stay.

What runs from rows that the new assets share is left alone, and so is what will end by itself. A lasting effect whose
definition has gone is *suspended*: an emitter as one that makes nothing, and a script as a timer that never ends.
"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from math import inf
from typing import Any, NamedTuple

import numpy as np

from acecs.assets import Assets
from acecs.components.default_script import DefaultScript
from acecs.components.emitter import Emitter, name_bit
from acecs.components.tables.content import Action
from acecs.components.tables.objects import COMPONENT, NO_TYPE, RETAIL_QUEUE
from acecs.jit import Table
from acecs.systems.objects.reloading import change_clip, change_setup, redefine_emitter, replay, wake_scripts
from acecs.world.binding import Binding
from acecs.world.compiled import MISSING, Edition, Kind
from acecs.world.entities import Entities
from acecs.world.script_facts import ScriptFacts, lasts, script_facts


class Reloader:
    def __init__(self, entities: Entities) -> None:
        self._entities = entities
        self._leaving: Edition | None = None

    def reload(self, assets: Assets) -> None:
        store = self._entities.engine.catalog.store
        self._leaving = store.edition
        store.change_assets(assets)
        self.recover()

    def recover(self) -> None:
        """Each rule looks only at what is still out of date, so a reload that was cut short is done again."""
        engine = self._entities.engine
        if self._leaving not in (None, engine.catalog.store.edition):
            update = _Update(self._entities, self._leaving)
            for binding in list(self._entities.bindings.values()):
                update.apply(binding)
            engine.collect_soon()
        self._leaving = None


class _Running(NamedTuple):
    """Rows of one object."""

    emitters: list[int]
    entries: list[int]
    timers: list[int]


def _chain(table: Table[Any], row: int) -> Iterator[int]:
    while row:
        yield row
        row = table[row].next


class _Update:
    """One reload's pass over the entities."""

    def __init__(self, entities: Entities, before: Edition) -> None:
        self._entities, self._before = entities, before
        self._state, self._catalog = entities.engine.state, entities.engine.catalog
        self._edition, self._owners = self._catalog.store.edition, self._catalog.store.owners
        self._known: dict[int, ScriptFacts] = {}
        self._suspended: dict[int, int] = {}

    def apply(self, binding: Binding) -> None:
        owner = self._state.objects[binding.row]
        self._update_setup(binding)
        self._update_clips(binding.row)
        self._update_default_script(binding)
        if owner.default_type != NO_TYPE:
            script = self._catalog.play_type(owner.script_table, owner.default_type, owner.default_intensity)
            owner.default_play = script or MISSING
        if owner.first_emitter or owner.first_lane or owner.first_delay:
            self._update_plays(binding)
            self._update_emitters(binding)
            self._update_calls(binding)
        self._start_missing_emitters(binding)

    def _is_old(self, kind: Kind, row: int) -> bool:
        return row > 0 and not self._edition.has(self._owners[kind][row])

    def _facts(self, script: int) -> ScriptFacts:
        if script not in self._known:
            self._known[script] = script_facts(self._catalog, script)
        return self._known[script]

    def _successor(self, script: int) -> int:
        return self._catalog.script(self._catalog.script_ids[script])

    def _running(self, binding: Binding, source: int | None = None) -> _Running:
        """Those of one source, or of all."""
        state, owner = self._state, self._state.objects[binding.row]
        lanes = [state.lanes[row] for row in _chain(state.lanes, owner.first_lane)]
        timers = [row for row in _chain(state.delays, owner.first_delay) if state.delays[row].action == Action.CALL]
        return _Running(
            [row for row in binding.emitter_rows() if source in (None, state.emitters[row].source)],
            [row for lane in lanes if source in (None, lane.source) for row in _chain(state.entries, lane.head)],
            [row for row in timers if source in (None, state.delays[row].context.source)],
        )

    def _goes_on(self, running: _Running) -> bool:
        emitters = (self._state.emitters[row] for row in running.emitters)
        return bool(running.entries or running.timers) or any(each.endless and not each.stopped for each in emitters)

    def _replay(
        self, row: int, source: int, script: int, running: _Running, *, suspended: int = 0, is_default: bool = False
    ) -> None:
        rows = (np.array(each, np.int64) for each in running)
        replay(self._state, row, source, script, suspended, is_default, *rows)

    def _update_setup(self, binding: Binding) -> None:
        if not binding.setup:
            return
        old = self._catalog.setups[self._state.objects[binding.row].setup]
        new = self._catalog.setup(*binding.setup, keep=False)
        if new.row == old.row:
            return
        self._state.counts.missing += new.missing
        was, now = old.definition, new.definition
        default = binding.components.get(DefaultScript)
        if now.default_script != was.default_script and getattr(default, "script", None) == was.default_script:
            self._change_default_script(binding, now.default_script)
        same_parts = (was.parts, was.placements) == (now.parts, now.placements)
        change_setup(self._state, binding.row, new.row, same_parts, old.motion == new.motion)

    def _change_default_script(self, binding: Binding, name: Any) -> None:
        """The components are swapped without stopping the retail queue, which other plays share."""
        if old := binding.components.get(DefaultScript):
            old.release()
            self._entities.remove(binding.entity, DefaultScript)
        is_lasting = self._facts(self._state.objects[binding.row].default_script).lasts
        running = self._of_default_script(binding) if is_lasting else _Running([], [], [])
        self._replay(binding.row, RETAIL_QUEUE, MISSING, running, is_default=True)
        if name:
            self._entities.show(binding, DefaultScript.already_playing(name, binding))

    def _update_clips(self, row: int) -> None:
        """A clip whose animation has gone plays on as it was."""
        clips = self._state.clips
        for clip in _chain(clips, self._state.objects[row].first_clip):
            if self._is_old(Kind.ANIMATION, clips[clip].first_frame):
                old = self._owners[Kind.ANIMATION][clips[clip].first_frame]
                if (new := self._catalog.animation(old.name)).frame_count:
                    change_clip(self._state, row, clip, *new, old.value.frame_count)

    def _of_default_script(self, binding: Binding) -> _Running:
        """The retail queue does not say where its rows came from, so they are told by their names."""
        state, catalog = self._state, self._catalog
        facts, running = self._facts(state.objects[binding.row].default_script), self._running(binding, RETAIL_QUEUE)
        return _Running(
            [row for row in running.emitters if catalog.emitter_ids[state.emitters[row].params] in facts.emitters],
            [row for row in running.entries if catalog.script_ids[state.entries[row].script] in facts.shape],
            [row for row in running.timers if catalog.script_ids.get(state.delays[row].script) in facts.shape],
        )

    def _update_default_script(self, binding: Binding) -> None:
        default, owner = binding.components.get(DefaultScript), self._state.objects[binding.row]
        if not isinstance(default, DefaultScript) or not default.script:
            return
        old, new = owner.default_script, self._catalog.script(default.script)
        if new == old:
            return
        self._state.counts.missing += new == MISSING
        was, now, running = self._facts(old), self._facts(new), self._of_default_script(binding)
        if (was.shape != now.shape and self._goes_on(running)) if was.lasts else (now.lasts or not old):
            self._replay(binding.row, RETAIL_QUEUE, new, running, is_default=True)
        elif new or owner.refire_after >= 0:
            owner.default_script = new

    def _update_plays(self, binding: Binding) -> None:
        """A play of the host's starts again if its scripts have changed, and not just its emitters."""
        state, everything = self._state, self._running(binding)
        sources = {state.emitters[row].source for row in everything.emitters}
        sources |= {state.entries[row].context.source for row in everything.entries}
        sources |= {state.delays[row].context.source for row in everything.timers}
        for old in sorted((each for each in sources if self._is_old(Kind.SCRIPT, each)), key=self._script_name):
            running = self._running(binding, old)
            if not (self._facts(old).lasts and self._goes_on(running)):
                continue
            new = self._successor(old)
            if self._facts(new).shape == self._facts(old).shape:
                self._change_source(binding.row, old, new, running)
            elif self._facts(new).lasts:
                self._replay(binding.row, old, new, running)
            elif not any(state.delays[row].duration == inf for row in running.timers):
                state.counts.missing += new == MISSING
                self._replay(binding.row, old, new, running, suspended=old)

    def _script_name(self, row: int) -> str:
        """For an order that does not depend on which rows were free."""
        return str(self._catalog.script_ids[row])

    def _change_source(self, row: int, old: int, new: int, running: _Running) -> None:
        state = self._state
        rows: list[Any] = [state.lanes[lane] for lane in _chain(state.lanes, state.objects[row].first_lane)]
        rows += [state.emitters[each] for each in _chain(state.emitters, state.objects[row].first_emitter)]
        rows += [state.entries[each].context for each in running.entries]
        rows += [state.delays[each].context for each in running.timers]
        for each in rows:
            if each.source == old:
                each.source = new

    def _update_emitters(self, binding: Binding) -> None:
        state, running = self._state, self._running(binding)
        for row in running.emitters:
            emitter = state.emitters[row]
            is_lasting = emitter.endless and not emitter.stopped
            if is_lasting and self._is_old(Kind.EMITTER, emitter.params) and not self._will_end(emitter.id, running):
                params = self._new_params(emitter.params, state.objects[binding.row].transient)
                if params != emitter.params:
                    redefine_emitter(state, row, params)

    def _will_end(self, id: int, running: _Running) -> bool:
        scripts: Iterable[int] = (
            *(self._state.entries[row].script for row in running.entries),
            *(self._state.delays[row].script for row in running.timers),
        )
        return any(id in facts.ended_ids and not facts.lasts for facts in map(self._facts, scripts if id else ()))

    def _new_params(self, old: int, is_transient: bool) -> int:
        """One that makes nothing would take a transient entity with it."""
        compiled = self._owners[Kind.EMITTER][old]
        new = self._catalog.emitter(compiled.name)
        params = self._state.content.params[max(new, 0)]
        if new > 0 and not (is_transient and params.endless and not lasts(params)):
            return new
        if compiled.key is None:  # It is suspended already.
            return old
        self._state.counts.missing += new == MISSING
        if old not in self._suspended:
            self._suspended[old] = self._catalog.suspended_emitter(old)
        return self._suspended[old]

    def _is_old_and_lasts(self, script: int) -> bool:
        return self._is_old(Kind.SCRIPT, script) and self._facts(script).lasts

    def _update_calls(self, binding: Binding) -> None:
        """Lasting scripts that are queued, or that timers wait to call, go on with their new rows."""
        state, running = self._state, self._running(binding)
        timers = [row for row in running.timers if self._is_old_and_lasts(state.delays[row].script)]
        entries = [row for row in running.entries if self._is_old_and_lasts(state.entries[row].script)]
        for timer in map(state.delays.__getitem__, timers):
            if self._facts(new := self._successor(timer.script)).lasts:
                timer.script, timer.duration = new, 0.0 if timer.duration == inf else timer.duration
            else:
                timer.duration = inf
        for row in entries:
            entry = state.entries[row]
            if self._facts(new := self._successor(entry.script)).lasts:
                entry.script, entry.hook = new, self._same_place(row, new)
            else:
                self._replay(
                    binding.row, entry.context.source, MISSING, _Running([], [row], []), suspended=entry.script
                )
        if timers or entries:
            wake_scripts(state, binding.row)

    def _same_place(self, row: int, new: int) -> int:
        """The hook of another script from which an entry goes on. A loop's call is last, so that is never passed."""
        content, entry, scripts = self._state.content, self._state.entries[row], self._owners[Kind.SCRIPT]
        first, done = content.scripts[new].first_hook, entry.hook - content.scripts[entry.script].first_hook
        if done and scripts[new].definition != scripts[entry.script].definition:
            times = content.hooks.array["time"][first : first + content.scripts[new].hook_count - 1].tolist()
            done = bisect_right(times, self._state.clock.now - entry.start)
        return first + done

    def _start_missing_emitters(self, binding: Binding) -> None:
        """Those of a component that were missing, or that were brief and now last."""
        component, params = binding.components.get(Emitter), self._state.content.params
        if not isinstance(component, Emitter) or not component.emitters:
            return
        mask = self._state.objects[binding.row].unstarted
        for index, name in enumerate(component.emitters):
            old, new = self._before.found[Kind.EMITTER].get(name), max(self._catalog.emitter(name), MISSING)
            if old and params[new].endless > params[old.row].endless and not self._runs(binding, new):
                mask |= name_bit(index)
        if mask:
            component._start_some(binding, mask)

    def _runs(self, binding: Binding, params: int) -> bool:
        return any(self._state.emitters[row].params == params for row in self._running(binding, COMPONENT).emitters)
