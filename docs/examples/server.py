"""A server with no GL: it plays a script table's effects only to learn when blows land and sounds play."""

import struct

import acecs
from acecs import Pack, Script, ScriptTable, Setup, TableRow, hooks

swing = Script(hooks=(hooks.Sound(wave="whoosh"), hooks.Attack(time=0.4, radius=1.5)))
pack = Pack(
    scripts={"swing": swing},
    script_tables={"moves": ScriptTable(types={acecs.PlayScript.Launch: (TableRow(script="swing"),)})},
    setups={"guard": Setup(script_table="moves")},
)

with acecs.World(acecs.load(pack)) as world:
    world.spawn("guard", (10, 20, 0), guid=0x50000001)
    world.feed(struct.pack("<IIIf", 0xF755, 0x50000001, acecs.PlayScript.Launch, 1.0))
    for _ in range(20):
        world.step(1 / 20)  # With no call to `buffers` or `particles`, no particle is ever evaluated.
        for event in world.events():
            match event:
                case acecs.SoundEvent(wave=wave):
                    print(f"{event.time:.1f} s: {wave} at {event.position}")
                case acecs.AttackEvent(radius=radius):
                    print(f"{event.time:.1f} s: {event.guid:#x} strikes within {radius} m")
