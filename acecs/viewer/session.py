"""What the viewer is playing, and its controls. It knows nothing of windows."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from acecs import Trace
from acecs.assets import Assets, ContentError
from acecs.viewer.framing import Framing, Marker, measure
from acecs.viewer.places import within_walk
from acecs.viewer.playback import Playback
from acecs.viewer.preview import REPLAY_AFTER, Preview, plan
from acecs.viewer.subject import Subject, or_first, siblings
from acecs.viewer.watcher import Watcher

STEP = 1 / 30
SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0, 2.0, 4.0)
_LONGEST_FRAME = 0.25  # A stall, such as dragging the window, must not skip the effect.
_SHORTEST_TIMELINE = 8.0
_LONGEST_TIMELINE = 128.0  # A reload replays from the start, so this bounds the wait.
_MOST_MARKERS = 2000


class Session:
    """`load` reads the sources, and is called again whenever they are saved."""

    def __init__(self, load: Callable[[], Assets], subject: Subject) -> None:
        self._load = load
        self.paused = False
        self.speed = 1.0
        self.problem = ""  # Why the sources or the chosen effect cannot be used. The last good version plays on.
        self.markers: set[Marker] = set()
        self.timeline = _SHORTEST_TIMELINE  # The seconds that it spans. It doubles as play runs past its end.
        assets = load()
        self.framing, self.playback = self._open(assets, or_first(assets, subject))
        self._cursor = self.subject  # It moves on past an effect that cannot be played.
        self._watcher = Watcher(assets.files)

    def _open(self, assets: Assets, subject: Subject) -> tuple[Framing, Playback]:
        preview = plan(assets, subject)
        framing = measure(preview)
        period = framing.seconds + REPLAY_AFTER if framing.finite and preview.subject.on is not None else None
        place = preview.place and within_walk(assets, preview.place)
        self.markers = set(sorted(framing.markers)[:_MOST_MARKERS])
        return framing, Playback(replace(preview, place=place, replay=True, period=period), self._note, rewinds=True)

    def _note(self, trace: Trace) -> None:
        if trace.hook is not None and trace.time < _LONGEST_TIMELINE and len(self.markers) < _MOST_MARKERS:
            self.markers.add(Marker.of(trace))

    def _switch(self, assets: Assets, subject: Subject) -> None:
        previous = self.playback
        self.framing, self.playback = self._open(assets, subject)
        previous.close()
        self.problem, self.timeline = "", _SHORTEST_TIMELINE

    @property
    def preview(self) -> Preview:
        return self.playback.preview

    @property
    def subject(self) -> Subject:
        return self.preview.subject

    @property
    def time(self) -> float:
        return self.playback.time

    def update(self, dt: float) -> None:
        if self._watcher.saved(or_neighbour=bool(self.problem)):  # The cure may be a texture that was missing.
            self.reload()
        if not self.paused:
            self.seek(self.time + min(dt, _LONGEST_FRAME) * self.speed)

    def seek(self, time: float) -> None:
        self.playback.seek(max(time, 0.0))
        while self.timeline < min(time, _LONGEST_TIMELINE):
            self.timeline *= 2

    def restart(self) -> None:
        self.timeline = _SHORTEST_TIMELINE
        self.seek(0.0)

    def step(self, steps: int) -> None:
        self.paused = True
        self.seek(self.time + steps * STEP)

    def change_speed(self, notches: int) -> None:
        self.speed = SPEEDS[min(max(SPEEDS.index(self.speed) + notches, 0), len(SPEEDS) - 1)]

    def browse(self, offset: int) -> None:
        """Go to the next or previous effect in the sources, or motion or script type of the body."""
        assets = self.preview.assets
        subjects = siblings(assets, self.subject) or [self._cursor]
        names = [str(subject) for subject in subjects]
        place = names.index(str(self._cursor)) if str(self._cursor) in names else -1
        self._cursor = subjects[(place + offset) % len(subjects)]
        try:
            self._switch(assets, self._cursor)
        except (ContentError, ValueError) as error:
            self.problem = str(error)

    def toggle_moving(self) -> None:
        """Start again, carried round a circle if it stood still, and the other way about."""
        self._change(replace(self.subject, moving=not self.preview.travel))

    def toggle_flat(self) -> None:
        """Start again, in 2D if it was in 3D, and the other way about."""
        self._change(replace(self.subject, flat=not self.preview.flat))

    def _change(self, subject: Subject) -> None:
        problem = self.problem
        self._switch(self.preview.assets, subject)
        self.problem = problem

    def reload(self) -> None:
        """Read the sources again, and come back to the same moment, or to an early one that is quick to reach.

        `World.reload` would not do: it starts lasting effects again, and does not replay a burst.
        """
        time = min(self.time, _LONGEST_TIMELINE if self.paused else _SHORTEST_TIMELINE)
        previous = self.preview.assets
        try:
            with ExitStack() as unless_played:
                self._switch(unless_played.enter_context(self._load()), self.subject)
                unless_played.pop_all()
        except (ContentError, OSError, ValueError) as error:
            self.problem = str(error)
            return
        previous.close()
        self.seek(time)
        self._watcher.watch(self.preview.assets.files)

    def close(self) -> None:
        self._watcher.close()
        self.playback.close()
        self.preview.assets.close()
