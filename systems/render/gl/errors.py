"""Saying what is needed where OpenGL cannot be used."""

INSTALL_HINT = (
    "acecs draws with OpenGL 3.3. On Debian or Ubuntu: apt install libegl1 libegl-mesa0 libgl1-mesa-dri libglu1-mesa. "
    "On Windows, install the driver for your graphics card"
)


class GLError(RuntimeError):
    """OpenGL is missing, too old, or not current."""
