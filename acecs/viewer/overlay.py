"""What the viewer draws over the effect: status, timeline, parts and anchors, messages and help."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pyglet

from acecs.assets import format_id
from acecs.viewer.camera import Camera, Floats
from acecs.viewer.session import Session

type Ink = tuple[int, int, int, int]

HELP = (
    ("Drag", "orbit, or look around"),
    ("Right or Shift drag", "pan"),
    ("Wheel", "zoom"),
    ("W A S D, Q E", "walk, sink and rise"),
    ("F, Tab", "frame it, a scene's next view"),
    ("V", "2D or 3D"),
    ("Space", "pause"),
    ("Left, Right", "step back, forward"),
    ("Down, Up", "slower, faster"),
    ("R", "restart"),
    ("Drag the timeline", "scrub"),
    ("N, P", "next, previous effect"),
    ("T", "move it, as for a trail"),
    ("O", "parts, anchors, counts"),
    ("M, G, B", "part meshes, grid, background"),
    ("C", "screenshot"),
    ("H", "this help"),
    ("Esc", "quit"),
)
TIMELINE_HEIGHT = 36
_MARGIN = 16
_MOST_POINTS, _MOST_CAPTIONS = 400, 40
_INK, _DIM, _PANEL = (232, 234, 240, 255), (160, 166, 180, 255), (10, 11, 16, 215)
_PART, _ANCHOR, _WRONG = (110, 200, 255, 255), (255, 196, 90, 255), (120, 22, 28, 235)
_SHADE, _TARGET = (10, 11, 16, 170), (255, 120, 200, 255)
_MARKER_COLORS = {
    "CreateParticle": _ANCHOR,
    "CreateBlockingParticle": _ANCHOR,
    "StopParticle": (255, 105, 105, 255),
    "DestroyParticle": (255, 105, 105, 255),
    "CallPES": (190, 140, 255, 255),
    "CallOne": (190, 140, 255, 255),
}


def timeline_fraction(x: float, width: float) -> float:
    return min(max((x - _MARGIN) / max(width - 2 * _MARGIN, 1), 0.0), 1.0)


class Overlay:
    """Redrawn from scratch every frame. Labels and shapes are slow to make, so those that repeat are kept.

    Its lengths are in points, each of `scale` pixels.
    """

    def __init__(self) -> None:
        self.details = False
        self.help = False
        self.shaded = False  # Its light text needs something dark behind it.
        self.notice = ""
        self.pointer: tuple[float, float] | None = None
        self._scale = 1.0
        self._batch = pyglet.graphics.Batch()
        self._layers = [pyglet.graphics.Group(order) for order in range(5)]
        self._kept: dict[Hashable, Any] = {}
        self._stale: dict[Hashable, Any] = {}

    def draw(self, session: Session, camera: Camera, width: float, height: float, scale: float) -> None:
        self._stale, self._kept, self._scale = self._kept, {}, scale
        width, height = round(width), round(height)
        if self.shaded:
            self._box(0, height - 58, width, 58, _SHADE)
            self._box(0, 0, width, TIMELINE_HEIGHT + 8, _SHADE)
        state = " · paused" * session.paused + f" · {session.speed:g}x" * (session.speed != 1)
        self._text(str(session.subject), _MARGIN, height - 28, size=14)
        self._text(f"{session.time:.2f} s{state}", _MARGIN, height - 48, _DIM)
        self._text(self.notice or "H for help", width - _MARGIN, height - 26, _DIM, anchor_x="right")
        self._draw_timeline(session, width)
        if self.details:
            self._draw_details(session, camera, width, height)
        if session.problem:
            self._draw_problem(session.problem, width)
        if self.help:
            self._draw_help(width, height)
        for drawing in self._stale.values():
            drawing.delete()
        self._batch.draw()

    def _draw_timeline(self, session: Session, width: int) -> None:
        span, seconds = width - 2 * _MARGIN, session.timeline
        self._box(_MARGIN, 16, span, 2, (255, 255, 255, 60))
        markers = {marker: _MARGIN + round(span * marker.time / seconds) for marker in sorted(session.markers)}
        for marker, x in markers.items():
            if marker.time <= seconds:
                color = _MARKER_COLORS.get(marker.name, _PART)
                self._box(x - 1, 17 if color is _ANCHOR else 8, 2, 9, color)  # Births above the line, the rest below.
        self._box(_MARGIN + round(span * min(session.time / seconds, 1)) - 1, 7, 3, 20, _INK)
        self._text(f"{seconds:g} s", width - _MARGIN, 28, _DIM, size=9, anchor_x="right")
        if self.pointer and self.pointer[1] < TIMELINE_HEIGHT:
            near = [
                f"{marker.name} {marker.time:.2f} s" for marker, x in markers.items() if abs(x - self.pointer[0]) < 5
            ]
            side = "left" if self.pointer[0] < width / 2 else "right"
            self._text(", ".join(near[:4]), round(self.pointer[0]), TIMELINE_HEIGHT + 6, size=9, anchor_x=side)

    def _draw_details(self, session: Session, camera: Camera, width: int, height: int) -> None:
        world = session.playback.world
        stats = world.stats
        self._box(0, height - 176, 170, 118, _SHADE)
        for row, name in enumerate(("entities", "scripts", "emitters", "particles", "dropped", "missing")):
            self._text(f"{name}: {getattr(stats, name):,}", _MARGIN, height - 76 - 18 * row, _DIM)
        parts, emitters = world.parts(), world.emitters()
        anchors = np.array([emitter.anchor for emitter in emitters], np.float64).reshape(-1, 3)
        targets = np.reshape([session.preview.target(session.time)] * session.preview.has_target, (-1, 3))
        kinds: list[tuple[Floats, Ink, int, Callable[[int], str]]] = [
            (parts.position, _PART, 9, lambda i: f"part {parts.index[i]}"),
            (anchors, _ANCHOR, 5, lambda i: f"{format_id(emitters[i].asset)}: {emitters[i].live}"),
            (targets, _TARGET, 7, lambda _: "target"),
        ]
        taken: set[tuple[int, int]] = set()
        for points, color, side, caption in kinds:
            pixels = camera.to_screen(points, width, height)
            seen = np.flatnonzero(((pixels >= 0) & (pixels < (width, height))).all(axis=1))
            nearest = seen[np.argsort(np.linalg.norm(points[seen] - camera.eye, axis=1))][:_MOST_POINTS]
            for rank, index in enumerate(nearest.tolist()):
                x, y = pixels[index].astype(int).tolist()
                self._box(x - 6, y - 6, 13, 13, _PANEL)
                self._box(x - side // 2, y - side // 2, side, side, color, layer=1 + (color is _ANCHOR))
                if rank < _MOST_CAPTIONS:
                    column, line = x // 100, y // 14
                    while taken & {(column - 1, line), (column, line), (column + 1, line)}:
                        line -= 1
                    taken.add((column, line))
                    label = self._text(caption(index), x + 12, 14 * line + 3, color, size=9)
                    self._box(x + 9, 14 * line, round(label.content_width / self._scale) + 6, 14, _PANEL)

    def _draw_problem(self, problem: str, width: int) -> None:
        bottom = TIMELINE_HEIGHT + 28
        wrap = round(max(width - 4 * _MARGIN, 50) * self._scale)
        label = self._text(problem[:1000], 2 * _MARGIN, bottom + 10, anchor_y="bottom", multiline=True, width=wrap)
        self._box(_MARGIN, bottom, width - 2 * _MARGIN, round(label.content_height / self._scale) + 20, _WRONG)

    def _draw_help(self, width: int, height: int) -> None:
        x, top = width // 2, height // 2 + 11 * len(HELP)
        self._box(x - 230, top - 22 * len(HELP) - 20, 480, 22 * len(HELP) + 32, _PANEL, layer=3)
        for row, (control, action) in enumerate(HELP, 1):
            self._text(control, x - 16, top - 22 * row, _ANCHOR, layer=4, anchor_x="right")
            self._text(action, x, top - 22 * row, layer=4)

    def _keep(self, make: Callable[..., Any], *arguments: Hashable, layer: int, **options: Hashable) -> Any:
        key = (make, arguments, layer, *options.items())
        if key not in self._kept:
            drawing = self._stale.pop(key, None)
            self._kept[key] = drawing or make(*arguments, **options, batch=self._batch, group=self._layers[layer])
        return self._kept[key]

    def _text(self, text: str, x: int, y: int, color: Ink = _INK, size: int = 11, layer: int = 1, **more: Any) -> Any:
        place, font_size = self._in_pixels(x, y), size * self._scale
        return self._keep(pyglet.text.Label, text, *place, layer=layer, color=color, font_size=font_size, **more)

    def _box(self, x: int, y: int, width: int, height: int, color: Ink, layer: int = 0) -> None:
        self._keep(pyglet.shapes.Rectangle, *self._in_pixels(x, y, width, height), color, layer=layer)

    def _in_pixels(self, *lengths: int) -> list[int]:
        return [round(length * self._scale) for length in lengths]
