"""One module a particle feature. `feature.py`, in the folder above, says what one declares."""

from acecs.systems.particles.features import explode, opacity_jitter, spin, style, trajectory, wave

# In the order in which their stages run.
FEATURES = (
    explode.FEATURE,
    trajectory.FEATURE,
    wave.FEATURE,
    spin.FEATURE,
    style.FEATURE,
    opacity_jitter.FEATURE,
)
