"""What someone asked to see: an asset, a room, or something played on a body."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from acecs.assets import AssetId, Assets, ContentError, Kind, MissingAsset, asset_id, format_id, play_script
from acecs.assets.definitions.commands import STANCE
from acecs.assets.definitions.motion_tables import MotionTable
from acecs.assets.ids import KINDS, LAST_LANDBLOCK, describe
from acecs.assets.motions import Motions, command_name, motion_command, performance
from acecs.assets.repertoire import repertoire

PLAYABLE: tuple[Kind, ...] = ("setup", "scene", "script", "emitter")
PLAYABLE_ON_A_BODY: tuple[Kind, ...] = ("script", "emitter", "animation")
_BODIES: tuple[Kind, ...] = ("setup", "mesh")


@dataclass(frozen=True, slots=True)
class Subject:
    """With the same assets, the same subject always gives the same particles."""

    id: AssetId | None = None
    on: AssetId | None = None  # The Setup that plays it.
    type: str | None = None  # A PlayScript type, from that Setup's script table.
    intensity: float = 1.0
    motions: tuple[str, ...] = ()
    stance: str | None = None
    motion_table: AssetId | None = None  # In place of the Setup's, as a server may send.
    seed: int = 0
    moving: bool | None = None  # Carry it round a circle. None does so for trails.
    flat: bool | None = None  # See it as a 2D game does. None does so for flat emitters.
    time_of_day: float | None = None  # Show the game's sky, this far through a day.
    day_group: int = 0

    def __str__(self) -> str:
        played = [] if self.id is None else [format_id(self.id)]
        played += [] if self.type is None else [f"{self.type} {self.intensity:g}"]
        return ", ".join([*played, *self.motions]) + ("" if self.on is None else f" on {format_id(self.on)}")


def playable(assets: Assets, kinds: Sequence[Kind] = PLAYABLE) -> list[AssetId]:
    """Everything that can be looked at, each once."""
    return list(dict.fromkeys(effect for kind in kinds for effect in assets.ids(kind)))


def room_of(assets: Assets, id: AssetId) -> int | None:
    """The id as a room's, or None if it is no room."""
    id = asset_id(id)
    if isinstance(id, str) or id <= LAST_LANDBLOCK:
        return None
    return id if id in assets.landblock(id >> 16).rooms else None


def find(assets: Assets, subject: Subject) -> tuple[Kind, AssetId]:
    """The kind of a subject's id. A room gives its landblock. Raises ContentError if it is unknown or damaged."""
    assert subject.id is not None
    kinds = PLAYABLE_ON_A_BODY if subject.on is not None else (*PLAYABLE, "mesh")
    try:
        kind, found = assets.find(subject.id, kinds)
    except MissingAsset:
        if subject.on is None and (room := room_of(assets, subject.id)):
            return "scene", room >> 16
        raise MissingAsset(_why_not_playable(assets, subject.id, subject.on is not None)) from None
    assets.definition(kind, found)  # Someone asked for this by name, so damage is an error and not a skip.
    return kind, found


def _why_not_playable(assets: Assets, written: AssetId, on_a_body: bool) -> str:
    id = asset_id(written)
    if kind := next((kind for kind in KINDS if assets.has(kind, id)), None):
        if on_a_body:
            return f"--on plays a script, an emitter or an animation, not the {describe(kind, id)}"
        cause = "needs a body to move: add --on SETUP" if kind == "animation" else "cannot be played by itself"
        return f"the {describe(kind, id)} {cause}"
    if isinstance(id, int) and id > LAST_LANDBLOCK and (rooms := assets.landblock(id >> 16).rooms):
        block, span = format_id(id >> 16), f"{format_id(min(rooms))} to {format_id(max(rooms))}"
        return f"landblock {block} has no room {format_id(id)}; its rooms are {span}, and {block} is its outdoors"
    return assets.missing_message(KINDS, id, str(written))


def checked(assets: Assets, subject: Subject) -> Subject:
    """The subject with its ids and names in their usual form. Raises ContentError or ValueError with the cause."""
    if subject.time_of_day is not None:
        from acecs.client.daylight import Almanac

        Almanac(assets).daylight(subject.day_group, subject.time_of_day)
    if subject.on is None and (subject.type is not None or subject.motions):
        if subject.id is None:
            raise ValueError("--type and --motion need a body: add --on SETUP")
        subject = replace(subject, id=None, on=subject.id)
    if (subject.stance or subject.motion_table) and not subject.motions:
        raise ValueError(f"{'--stance' if subject.stance else '--motion-table'} is for --motion")
    if subject.on is not None:
        _, body = assets.find(subject.on, _BODIES)
        assets.setup(body)
        subject = replace(subject, on=body)
    if subject.id is not None:
        if find(assets, subject)[0] == "animation" and subject.motions:
            raise ValueError("a body plays either an animation or --motion, not both")
        subject = replace(subject, id=asset_id(subject.id))
    elif subject.type is None and not subject.motions:
        raise ValueError("give the id of an effect, or --on SETUP with --type or --motion")
    typed_script(assets, subject)
    motion_commands(assets, subject)
    return replace(subject, motions=tuple(command_name(motion_command(each)) for each in subject.motions))


def typed_script(assets: Assets, subject: Subject) -> AssetId | None:
    """The script that the body's table gives for `type` and `intensity` (rule S9)."""
    if subject.type is None or subject.on is None:
        return None
    body, table = describe("setup", subject.on), assets.setup(subject.on).script_table
    if not table:
        raise ValueError(f"the {body} has no script table, so it cannot play --type")
    scripts, kind = assets.script_table(table), play_script(subject.type)
    rows, row = scripts.types.get(kind), scripts.row_for(kind, subject.intensity)
    if row and row.script:
        return row.script
    if rows and not row:
        highest = max(row.threshold for row in rows)
        raise ValueError(f"the {body} has {subject.type} only up to an intensity of {highest:g}")
    raise ValueError(f"the {body} has no script for {subject.type}; see `acecs list --on {format_id(subject.on)}`")


def motion_table_of(assets: Assets, subject: Subject) -> MotionTable:
    assert subject.on is not None
    if table := subject.motion_table or assets.setup(subject.on).motion_table:
        return assets.motion_table(table)
    raise ValueError(f"the {describe('setup', subject.on)} has no motion table; give it one with --motion-table")


def motion_commands(assets: Assets, subject: Subject) -> list[int]:
    """What to send to the body, all at once, to show each of `motions` whole and in turn."""
    if not subject.motions or subject.on is None:
        return []
    table, commands = motion_table_of(assets, subject), []
    for motion in subject.motions:
        more = performance(table, motion, subject.stance)
        commands += more if more[0] & STANCE else [table.stance, *more]
    return commands


def siblings(assets: Assets, subject: Subject) -> list[Subject]:
    """What browsing goes through: the body's other motions or script types, or else the sources' other effects."""
    plain = replace(subject, moving=None)
    if subject.id is not None or subject.on is None or not (subject.motions or subject.type is not None):
        ids = playable(assets, PLAYABLE if subject.on is None else PLAYABLE_ON_A_BODY)
        return [replace(plain, id=id) for id in ids]
    if subject.type is not None:
        rows = repertoire(assets, subject.on).script_types
        return [replace(plain, type=row.type, intensity=row.intensity) for row in rows]
    offered = Motions(motion_table_of(assets, subject)).offered()
    stance = subject.stance and motion_command(subject.stance)
    commands = dict.fromkeys(command for held, command, _ in offered if stance in (None, held))
    return [replace(plain, motions=(command_name(command),)) for command in commands]


def or_first(assets: Assets, subject: Subject) -> Subject:
    """The subject, or if it names nothing to play, the first effect in the sources."""
    if subject.id is not None or subject.type is not None or subject.motions:
        return subject
    if not (effects := siblings(assets, subject)):
        raise ContentError("the sources hold no scene, setup, script or emitter to view")
    for effect in effects:
        with suppress(ContentError):  # A damaged one should not keep the viewer from opening.
            assets.definition(*find(assets, effect))
            return replace(subject, id=effect.id)
    return replace(subject, id=effects[0].id)
