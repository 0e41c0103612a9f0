"""What the viewer is playing, and its controls. It knows nothing of windows."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from acecs import Trace
from acecs.assets import AssetId, Assets, ContentError
from acecs.viewer.framing import Framing, Marker, measure
from acecs.viewer.playback import Playback, Subject, playable
from acecs.viewer.watcher import Watcher

STEP = 1 / 30
SPEEDS = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0, 2.0, 4.0)
_LONGEST_FRAME = 0.25  # A stall, such as dragging the window, must not skip the effect.
_SHORTEST_TIMELINE = 8.0
_LONGEST_TIMELINE = 128.0  # Going back replays from the start, so this bounds the wait.
_MOST_MARKERS = 2000


class Session:
    """`load` reads the sources, and is called again whenever they are saved."""

    def __init__(self, load: Callable[[], Assets], effect: AssetId | None = None, seed: int = 0) -> None:
        self._load = load
        self.paused = False
        self.speed = 1.0
        self.problem = ""  # Why the sources or the chosen effect cannot be used. The last good version plays on.
        self.markers: set[Marker] = set()
        self.timeline = _SHORTEST_TIMELINE  # The seconds that it spans. It doubles as play runs past its end.
        assets = load()
        if effect is None:
            effect = next(iter(playable(assets)), None)
            if effect is None:
                raise ContentError("the sources hold no scene, setup, script or emitter to view")
        self._cursor = assets.find(effect)[1]  # It moves on past an effect that cannot be played.
        self.framing, self.playback = self._open(Subject(assets, self._cursor, seed, replay=True))
        self._watcher = Watcher(assets.files)

    def _open(self, subject: Subject) -> tuple[Framing, Playback]:
        found = measure(subject)
        playback = Playback(found.subject, self._note)
        self.markers = set(sorted(found.markers)[:_MOST_MARKERS])
        return found, playback

    def _note(self, trace: Trace) -> None:
        if trace.hook is not None and trace.time < _LONGEST_TIMELINE and len(self.markers) < _MOST_MARKERS:
            self.markers.add(Marker.of(trace))

    def _switch(self, subject: Subject) -> None:
        previous = self.playback
        self.framing, self.playback = self._open(subject)
        previous.close()
        self.problem, self.timeline = "", _SHORTEST_TIMELINE

    @property
    def subject(self) -> Subject:
        return self.framing.subject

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
        """Go to the next or previous effect in the sources."""
        effects = playable(self.subject.assets) or [self._cursor]
        place = effects.index(self._cursor) if self._cursor in effects else -1
        self._cursor = effects[(place + offset) % len(effects)]
        try:
            self._switch(replace(self.subject, id=self._cursor, moving=None))
        except ContentError as error:
            self.problem = str(error)

    def toggle_moving(self) -> None:
        """Start again, carried round a circle if it stood still, and the other way about."""
        problem = self.problem
        self._switch(replace(self.subject, moving=not self.subject.travel))
        self.problem = problem

    def reload(self) -> None:
        """Read the sources again, and come back to the same moment, or to an early one that is quick to reach."""
        time = min(self.time, _LONGEST_TIMELINE if self.paused else _SHORTEST_TIMELINE)
        previous = self.subject.assets
        try:
            with ExitStack() as unless_played:
                self._switch(replace(self.subject, assets=unless_played.enter_context(self._load())))
                unless_played.pop_all()
        except (ContentError, OSError) as error:
            self.problem = str(error)
            return
        previous.close()
        self.seek(time)
        self._watcher.watch(self.subject.assets.files)

    def close(self) -> None:
        self._watcher.close()
        self.playback.close()
        self.subject.assets.close()
