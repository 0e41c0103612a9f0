"""The animation or the motions that a body is to play."""

from contextlib import suppress
from typing import NamedTuple

from acecs.assets import AssetId, Assets, ContentError
from acecs.assets.definitions.commands import ACTION
from acecs.assets.definitions.motion_tables import MotionClip
from acecs.assets.motions import Motions, motion_command
from acecs.viewer.subject import Subject, motion_commands, motion_table_of
from acecs.world import World


class Moves(NamedTuple):
    animations: tuple[AssetId, ...] = ()
    commands: tuple[int, ...] = ()  # With none, the one animation loops.
    seconds: float = 0.0  # Until all of it has been seen once.
    loops: bool = False  # It stays in what was asked for, as with a walk, and unlike a cast.

    def start(self, world: World, body: int | None) -> None:
        for command in self.commands:
            world.play_motion(body, command)
        if self.animations and not self.commands:
            world.animate(body, *self.animations)


def moves_of(assets: Assets, subject: Subject, animation: AssetId | None) -> Moves:
    if animation is not None:
        return Moves((animation,), seconds=_seconds(assets, MotionClip(animation=animation)), loops=True)
    if not (commands := motion_commands(assets, subject)):
        return Moves()
    motions = Motions(motion_table_of(assets, subject))
    posture, clips, *_ = motions.start()
    for command in commands:
        if change := motions.request(posture, command):
            posture, clips = change.posture, clips[:-1] + change.clips if change.clips else clips  # Rule M6.
    loops = commands[-1] == motion_command(subject.motions[-1]) and not commands[-1] & ACTION
    seconds = sum(_seconds(assets, clip) for clip in (clips if loops else clips[:-1]))
    return Moves(tuple(clip.animation for clip in clips), tuple(commands), seconds, loops)


def _seconds(assets: Assets, clip: MotionClip) -> float:
    with suppress(ContentError, ZeroDivisionError):  # The World reports a missing animation.
        frames = range(len(assets.animation(clip.animation).frames))
        return len(frames[max(clip.low, 0) : clip.high + 1 if clip.high >= 0 else None]) / abs(clip.rate)
    return 0.0
