"""Other engines on the benchmark's work, each written as its own users would write it for speed."""

from importlib import import_module
from importlib.util import find_spec

from acecs.bench.fountain import Contender, Look

# By the package needed. Those of plain particles only move them; the other does a frame's work on styled ones.
PLAIN_PEERS = {"numpy": "vectorised", "warp": "warp_cpu", "panda3d": "panda", "esper": "entities"}
STYLED_PEERS = {"warp": "warp_frame"}


def peers_for(look: Look) -> dict[str, str]:
    return PLAIN_PEERS if look.plain else STYLED_PEERS


def is_installed(peer: str) -> bool:
    return find_spec(peer) is not None


def make_peer(peer: str, emitters: int, per_emitter: int, look: Look) -> Contender:
    kind = import_module(f"{__name__}.{peers_for(look)[peer]}").Peer
    contender: Contender = kind(emitters, per_emitter) if look.plain else kind(emitters, per_emitter, look)
    return contender
