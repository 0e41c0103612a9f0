"""Shorthands for authors: rotations as an axis and an angle, and animations as a few keyframes."""

import math
from collections import defaultdict
from itertools import pairwise
from typing import Annotated

from msgspec import Meta
from msgspec.structs import replace

from acecs.assets import limits
from acecs.assets.base import Definition, Fault, Quat, Real, Vec3, check_count
from acecs.assets.definitions.hooks import Hook
from acecs.assets.definitions.objects import Animation, Frame, PartFrames, Pose

FrameNumber = Annotated[int, Meta(ge=0, le=limits.MAX_FRAMES - 1)]
PartNumber = Annotated[int, Meta(ge=0, le=limits.MAX_PARTS - 1)]


class AxisAngle(Definition, frozen=True, kw_only=True):
    """A turn about an axis, anticlockwise as seen from its tip."""

    degrees: Annotated[Real, "The angle."]
    axis: Annotated[Vec3, "Of any length."] = (0.0, 0.0, 1.0)

    def quaternion(self) -> Quat:
        length = math.hypot(*self.axis)
        if length == 0:
            raise Fault("an axis cannot be zero", "axis")
        half = math.radians(self.degrees) / 2
        x, y, z = (component / length * math.sin(half) for component in self.axis)
        return math.cos(half), x, y, z


class Keyframe(Definition, frozen=True, kw_only=True):
    """Where some or all of the parts are at one frame."""

    frame: Annotated[FrameNumber, "Counted from 0."]
    parts: Annotated[PartFrames | dict[PartNumber, Frame], "A list from part 0 on, or a table by part number."]


class WrittenAnimation(Definition, frozen=True, kw_only=True):
    """Poses, frame by frame or as keyframes. They have no frame rate of their own."""

    frames: Annotated[tuple[Pose, ...], Meta(max_length=limits.MAX_FRAMES), "Every pose, in order."] = ()
    keyframes: Annotated[
        tuple[Keyframe, ...], "In place of `frames`, in ascending order. Parts move evenly between them."
    ] = ()
    frame_count: Annotated[
        Annotated[int, Meta(ge=1, le=limits.MAX_FRAMES)] | None,
        "With `keyframes`; by default they end on the last one.",
    ] = None
    hooks: Annotated[tuple[tuple[FrameNumber, Hook], ...], "Hooks, each with the number of its `frame`."] = ()

    def animation(self) -> Animation:
        if self.frames and (self.keyframes or self.frame_count):
            raise Fault("cannot be given with `keyframes` or `frame_count`", "frames")
        poses = self.frames or self._interpolated()
        added: defaultdict[int, list[Hook]] = defaultdict(list)
        for index, (frame, hook) in enumerate(self.hooks):
            if frame >= len(poses):
                raise Fault(f"there are only {len(poses)} frames, counted from 0", "hooks", index, "frame")
            added[frame].append(hook)
        return Animation(frames=tuple(replace(pose, hooks=(*pose.hooks, *added[i])) for i, pose in enumerate(poses)))

    def _interpolated(self) -> tuple[Pose, ...]:
        for index, (earlier, later) in enumerate(pairwise(self.keyframes), 1):
            if later.frame <= earlier.frame:
                raise Fault("keyframes must be in ascending order", "keyframes", index, "frame")
        last = self.keyframes[-1].frame if self.keyframes else -1
        count = self.frame_count or last + 1
        if last > count:  # One just past the end closes a loop without showing its first pose twice.
            raise Fault(f"the last keyframe, {last}, lies beyond it", "frame_count")
        keys: defaultdict[int, list[tuple[int, Frame]]] = defaultdict(list)
        for keyframe in self.keyframes:
            parts = keyframe.parts
            for part, frame in parts.items() if isinstance(parts, dict) else enumerate(parts):
                keys[part].append((keyframe.frame, frame))
        part_count = max(keys, default=-1) + 1
        check_count(count * part_count, limits.MAX_PART_FRAMES, "frames times parts")
        if unkeyed := [part for part in range(part_count) if part not in keys]:
            raise Fault(f"part {unkeyed[0]} is in no keyframe; list every part in the first one", "keyframes")
        tracks = [_track(keys[part], count) for part in range(part_count)]
        return tuple(Pose(parts=tuple(track[frame] for track in tracks)) for frame in range(count))


def _track(keys: list[tuple[int, Frame]], count: int) -> list[Frame]:
    track = [keys[0][1]] * (keys[0][0] + 1)
    for (start, before), (end, after) in pairwise(keys):
        track += [_between(before, after, step / (end - start)) for step in range(1, end - start)]
        track.append(after)
    return track + track[-1:] * (count - len(track))


def _between(before: Frame, after: Frame, fraction: float) -> Frame:
    x, y, z = (a + (b - a) * fraction for a, b in zip(before.origin, after.origin, strict=True))
    return Frame(origin=(x, y, z), rotation=_slerp(before.rotation, after.rotation, fraction))


def _slerp(start: Quat, end: Quat, fraction: float) -> Quat:
    """Turn at a steady speed, the short way round."""
    start_length, end_length = math.hypot(*start), math.hypot(*end)
    cosine = sum(a * b for a, b in zip(start, end, strict=True)) / (start_length * end_length)
    angle = math.acos(min(abs(cosine), 1.0))
    from_start, from_end = 1 - fraction, fraction
    if angle > 1e-6:
        from_start, from_end = (math.sin(share * angle) / math.sin(angle) for share in (from_start, from_end))
    from_start, from_end = from_start / start_length, math.copysign(from_end / end_length, cosine)
    w, x, y, z = (a * from_start + b * from_end for a, b in zip(start, end, strict=True))
    return w, x, y, z
