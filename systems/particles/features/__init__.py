"""One module a particle feature. `feature.py`, in the folder above, says what one declares."""

from acecs.systems.particles.features import (
    align,
    appearance,
    colors,
    explode,
    flat,
    line_shape,
    mesh_shape,
    opacity_jitter,
    speed,
    spin,
    spiral,
    style,
    trajectory,
    tumble,
    wave,
    width,
)

# In the order in which their stages run.
FEATURES = (
    line_shape.FEATURE,
    mesh_shape.FEATURE,
    flat.FEATURE,
    explode.FEATURE,
    trajectory.FEATURE,
    wave.FEATURE,
    spin.FEATURE,
    spiral.FEATURE,
    speed.FEATURE,
    style.FEATURE,
    opacity_jitter.FEATURE,
    colors.FEATURE,
    appearance.FEATURE,
    width.FEATURE,
    speed.STRETCH,
    align.FEATURE,
    tumble.FEATURE,
)
