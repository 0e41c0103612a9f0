"""Bounds on running state (rule S7). Each is far above what real content needs."""

from acecs.assets.limits import MAX_PARTICLES

HOOKS_PER_TICK = 16_384  # On one entity, from its scripts; as many again from its animation.
LAPS_PER_TICK = 256  # Of one entity's animation.
QUEUED_SCRIPTS = 256  # On one entity.
EMITTERS = 1024  # On one entity.
CLIPS = 1024  # On one entity.
RAMPS_AND_TIMERS = 256  # On one entity.
LIVE_PER_EMITTER = MAX_PARTICLES
BIRTH_RATE = 10_000_000.0  # Of one emitter, a second.
UNREAD_EVENTS = 65_536
PARTICLES = 20_000_000  # The default budget of a World.
STRIP_SEGMENTS = 1_000_000  # In one frame.
MESHES = 65_535  # A mesh index is 16 bits in the buffers.
LAYERS = 65_536
ATTACHMENT_DEPTH = 64
STEP_SECONDS = 60.0  # The most that one step simulates.
PREWARM_SECONDS = 3600.0
MAGNITUDE = 1e9  # Of any position, scale or other number in a call.
MULTIPLIER = 1e3  # Of a size or rate.
TINT = 10.0  # Low enough to catch a colour written from 0 to 255.
STREAM_RADIUS = 32  # Landblocks.
HELD_MESSAGES = 4096
HELD_SECONDS = 60.0  # How long a message waits for its object.
GENERATIONS = 4  # Of child emitters below the one that was played.
LIVE_PER_CHILD = 1_000_000  # Particles of one child emitter, from all its parents together.
CHILD_FLOWS = 65_536  # Places at which children with a duration are running, in a World.
HEIGHT_SAMPLES = 4097 * 4097
TILES = 4096 * 4096  # Of one collider.
MESH_TRIANGLES = 4_000_000  # Of one collider.
