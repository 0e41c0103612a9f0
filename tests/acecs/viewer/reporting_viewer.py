"""Runs the viewer on a pack. For each line on stdin it prints its state, and saves its window as window.png."""

import json
import queue
import sys
import threading
from contextlib import closing
from dataclasses import asdict

import pyglet

from acecs.assets import load
from acecs.viewer.session import Session
from acecs.viewer.subject import Subject
from acecs.viewer.window import ViewerWindow


def report(_dt):
    if questions.empty():
        return
    questions.get()
    viewer.window.switch_to()
    viewer.on_draw()
    pyglet.image.get_buffer_manager().get_color_buffer().save("window.png")
    state = {name: getattr(session, name) for name in ("time", "paused", "speed", "problem", "timeline")}
    print(
        json.dumps({**state, **asdict(viewer.camera), "id": session.subject.id, "eye": viewer.camera.eye.tolist()}),
        flush=True,
    )


def listen():
    for line in sys.stdin:
        questions.put(line)


questions = queue.Queue()
threading.Thread(target=listen, daemon=True).start()
with closing(Session(lambda: load(sys.argv[1]), Subject(sys.argv[2]))) as session:
    viewer = ViewerWindow(session, (640, 480))
    viewer.window.set_location(0, 0)
    pyglet.clock.schedule_interval(report, 0.02)
    viewer.run()
