"""Finding cycles of script calls that would hang the game, which has no guard like our rule S7."""

from collections.abc import Iterator, Mapping
from ctypes import c_float
from graphlib import CycleError, TopologicalSorter

from acecs.assets.base import EPSILON, AssetId
from acecs.assets.definitions.hooks import CallPES
from acecs.assets.definitions.objects import Script
from acecs.assets.ids import describe, format_id

_SHOWN = 8  # Scripts of one cycle.


def runaway_cycles(scripts: Mapping[AssetId, Script]) -> Iterator[str]:
    """Describe them. A callee waits for its caller's end (rule S5), so only scripts of no length can make one."""
    instant = {id: script for id, script in scripts.items() if all(hook.time < EPSILON for hook in script.hooks)}
    calls = {
        id: [hook for hook in script.hooks if isinstance(hook, CallPES) and hook.script in instant]
        for id, script in instant.items()
    }
    at_once = {id: [hook.script for hook in each if c_float(hook.pause).value < EPSILON] for id, each in calls.items()}
    try:
        TopologicalSorter(at_once).prepare()
    except CycleError as error:
        cycle = error.args[1][::-1]
        path = " calls ".join(map(format_id, cycle[:_SHOWN])) + ", and so on" * (len(cycle) > _SHOWN)
        yield f"{path}: this cycle takes no time, and would hang the game; give a call a `time` or a `pause`"
        return
    callers: dict[AssetId, set[AssetId]] = {id: set() for id in calls}
    for id, each in calls.items():
        for hook in each:
            callers[hook.script].add(id)
    for id, each in calls.items():
        if len(each) > 1:
            leading_back = _reached(id, callers)
            if sum(hook.script in leading_back for hook in each) > 1:
                yield (
                    f"{describe('script', id)}: more than one of its calls leads back to it, so they would multiply "
                    "until the game hangs; keep one"
                )


def _reached(start: AssetId, links: Mapping[AssetId, set[AssetId]]) -> set[AssetId]:
    queue, seen = [start], {start}
    for id in queue:
        queue += links[id] - seen
        seen |= links[id]
    return seen
