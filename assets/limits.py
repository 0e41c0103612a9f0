"""The most that content may ask for. Each is far above what the game's own files need."""

MAX_NUMBER = 1e6  # Of any length, speed, scale or other plain number, either side of zero.
MAX_SECONDS = 1e9
MAX_RATE = 1e9  # Births a second.
MAX_FLOAT32 = 3.4028234663852886e38  # Of viewing distances and table thresholds, which are only compared.
MIN_QUATERNION_LENGTH = 1e-3

MAX_PARTICLES = 10_000_000  # Alive at once in one emitter.
MAX_CURVE_KEYS = 256
MAX_COLORS = 256  # In an emitter's list of tints.
MAX_BEAM_SEGMENTS = 256
MIN_TURBULENCE_SIZE = 1e-3  # Metres.
MIN_PERIOD = 0.01  # Seconds, of a sway.
MAX_HOMING = 100
MAX_CHOICES = 256  # Scripts of a CallOne.
MAX_PARTS = 1024  # Of a Setup or a pose.
MAX_HOOKS = 10_000  # Of a script or a whole animation.
MAX_KEYS = 1024  # Placements, holding locations, types of a script table, and rows of one type.
MAX_FRAMES = 10_000  # Of an animation.
MAX_PART_FRAMES = 250_000  # Frames times parts, in one animation.
MAX_PACK_PART_FRAMES = 1_000_000  # The same over a whole pack, since a few keyframes can stand for many frames.
MAX_MOTIONS = 65_536  # Cycles, and links, of a motion table.
MAX_MOTION_CLIPS = 255  # Of one cycle or link.
MAX_STATICS = 100_000  # Of a scene.

MAX_SURFACES = 1024  # Of a mesh.
MAX_VERTICES = 200_000  # Of a mesh.
MAX_TRIANGLES = 200_000  # Of a mesh.
MAX_PACK_MODEL_VERTICES = 2_000_000  # Of a whole pack, since a line can stand for a model.
MAX_LEVELS = 32  # Of detail.
MAX_FLIPBOOK_SIDE = 256  # Columns or rows.
MAX_IMAGE_SIDE = 4096  # Pixels.

MAX_NAME_LENGTH = 1024
MAX_PACK_BYTES = 32 << 20
MAX_IMAGE_BYTES = 80 << 20  # Of a texture file or a DAT image record.
MAX_MODEL_BYTES = 32 << 20  # Of a model's own file. Those that it names may have MAX_IMAGE_BYTES in all.
MAX_MODEL_NODES = 4096
MAX_MODEL_TEXELS = 4 * 4096 * 4096  # Of all of its textures.
MAX_RECORD_BYTES = 8 << 20  # Of any other DAT record, and of all the records of a landblock together.
MAX_BSP_NODES = 200_000
MAX_DAMAGED_ROOMS = 64  # A landblock with more is refused as a whole.
