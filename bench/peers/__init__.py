"""Other engines on the benchmark's work, each written as its own users would write it for speed."""

from importlib import import_module
from importlib.util import find_spec

from acecs.bench.fountain import Contender

PEERS = {"numpy": "vectorised", "warp": "warp_cpu", "panda3d": "panda", "esper": "entities"}  # By the package needed.


def is_installed(peer: str) -> bool:
    return find_spec(peer) is not None


def make_peer(peer: str, emitters: int, per_emitter: int) -> Contender:
    contender: Contender = import_module(f"{__name__}.{PEERS[peer]}").Peer(emitters, per_emitter)
    return contender
