"""Motion tables: which animations an object plays for each command."""

# mypy: disable-error-code="assignment, arg-type, return-value"

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, field

from acecs.assets import limits
from acecs.assets.base import INT32_MAX, ZERO, AssetId, Definition, Real, Spelling, Unsigned
from acecs.assets.definitions.commands import MotionCommand
from acecs.assets.definitions.spellings import AnyList, OrTable, Vector

Command = Annotated[Unsigned, MotionCommand]
_FrameNumber = Annotated[int, Meta(ge=-INT32_MAX - 1, le=INT32_MAX)]
_MOTIONS = Meta(max_length=limits.MAX_MOTIONS)
_Velocity = Annotated[Vector, "Metres a second in the object's own axes, for root motion."]
_Omega = Annotated[Vector, "Radians a second about the object's own axes, for root motion."]


class MotionClip(Definition, frozen=True, kw_only=True):
    """A stretch of an animation."""

    animation: Annotated[AssetId, "The animation to play."]
    low: Annotated[_FrameNumber, "Its first frame."] = 0
    high: Annotated[_FrameNumber, "Its last frame; negative for the animation's last."] = -1
    rate: Annotated[Real, "Frames a second. Negative plays backwards, and 0 holds a pose."] = 30.0


class _Motion(Definition, frozen=True, kw_only=True):
    stance: Annotated[Command, "The stance in which it is used."] = MotionCommand.NonCombat.value
    clips: Annotated[
        AnyList[tuple[MotionClip, ...]],
        Meta(max_length=limits.MAX_MOTION_CLIPS),
        Spelling.ONE_OR_MANY,
        "Played in turn.",
    ] = ()


class MotionCycle(_Motion, frozen=True, kw_only=True):
    """What plays for as long as a state is held. Its last clip loops."""

    state: Annotated[Command, "The state that is held."] = MotionCommand.Ready.value
    from_rest: Annotated[bool, "The state can be entered only from the stance's resting state."] = False
    velocity: _Velocity = ZERO
    omega: _Omega = ZERO

    if TYPE_CHECKING:  # mypy forgets that an inherited field is a descriptor.
        clips: AnyList[tuple[MotionClip, ...]] = ()


class MotionLink(_Motion, frozen=True, kw_only=True):
    """What plays once on the way to a state or a stance, or as an action."""

    state: Annotated[Command, "The state that it starts from; 0 is any."] = MotionCommand.Ready.value
    to: Annotated[Command, "The state, stance or action that was asked for."]

    if TYPE_CHECKING:  # mypy forgets that an inherited field is a descriptor.
        clips: AnyList[tuple[MotionClip, ...]] = ()


class MotionModifier(Definition, frozen=True, kw_only=True):
    """A turn or a sidestep that adds to whatever state is held."""

    command: Annotated[Command, "Such as TurnRight or SideStepRight."]
    stance: Annotated[Command, "The stance in which it is used; 0 is any."] = 0
    velocity: _Velocity = ZERO
    omega: _Omega = ZERO


class MotionTable(Definition, frozen=True, kw_only=True):
    """The animations of an object's stances, states and actions."""

    stance: Annotated[Command, "The stance that an object starts in."] = MotionCommand.NonCombat.value
    rests: Annotated[
        OrTable[dict[Command, Command]],
        Meta(max_length=limits.MAX_KEYS),
        "Each stance, and the state in which it rests.",
    ] = field(default_factory=lambda: {MotionCommand.NonCombat.value: MotionCommand.Ready.value})
    cycles: Annotated[AnyList[tuple[MotionCycle, ...]], _MOTIONS, "What plays while each state is held."] = ()
    links: Annotated[AnyList[tuple[MotionLink, ...]], _MOTIONS, "What plays between states, and for actions."] = ()
    modifiers: Annotated[AnyList[tuple[MotionModifier, ...]], _MOTIONS, "What moves it on top of any state."] = ()
