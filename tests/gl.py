"""Fixtures for real OpenGL. Where there is none they skip, or fail if ACECS_REQUIRE_GL=1."""

import os
import shutil
import subprocess
import sys

import pytest


def unavailable(reason):
    if os.environ.get("ACECS_REQUIRE_GL") == "1":
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture
def gl():
    """`pyglet.gl`, with a hidden context current: headless EGL on Linux. Every GL error raises."""
    import pyglet

    from acecs.systems.render import GLError
    from acecs.systems.render.gl.windows import use_hidden_context

    try:
        if "pyglet.gl" not in sys.modules:
            pyglet.options.headless = sys.platform == "linux"
            pyglet.options.shadow_window = sys.platform == "win32"
            import pyglet.gl  # Loading it here keeps its error checks, which our commands turn off.
        use_hidden_context()
    except (GLError, ImportError, AttributeError) as error:
        unavailable(f"no OpenGL: {error}")
    gl = sys.modules["pyglet.gl"]
    yield gl
    use_hidden_context()
    assert gl.glGetError() == gl.GL_NO_ERROR  # The renderer's own calls are not checked as they are made.


@pytest.fixture
def xvfb(gl):
    """The environment for a process that is to open windows on a private X server."""
    if missing := [tool for tool in ("Xvfb", "xdotool") if not shutil.which(tool)]:
        unavailable(f"not installed: {', '.join(missing)}")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            if not number:
                unavailable("Xvfb did not start")
            yield {**os.environ, "DISPLAY": f":{number}"}
        finally:
            server.terminate()
