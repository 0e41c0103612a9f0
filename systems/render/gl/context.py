"""Finding the host's OpenGL context, and saying what is needed where there is none."""

import sys
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pyglet.gl.base import Context

INSTALL_HINT = (
    "acecs draws with OpenGL 3.3. On Debian or Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri libglu1-mesa. "
    "On Windows, install the driver for your graphics card"
)


class GLError(RuntimeError):
    """OpenGL is missing, too old, or not current."""


def current_context() -> "Context":
    """The current pyglet context, which must offer OpenGL 3.3."""
    # Importing pyglet.gl would open a hidden window and freeze pyglet's options, which are the host's to set.
    context: Context | None = getattr(sys.modules.get("pyglet.gl"), "current_context", None)
    if context is None:
        raise GLError(f"no OpenGL context is current: open a pyglet or arcade window first. {INSTALL_HINT}")
    info = context.get_info()
    if not info.have_version(3, 3):
        raise GLError(f"this OpenGL is version {info.get_version_string()}. {INSTALL_HINT}")
    return context
