"""All that calls OpenGL."""
