"""Asheron's Call's object messages and sky, built on a World's public calls."""

from acecs.client.client import Client
from acecs.client.packets import PacketError
from acecs.client.sky import Sky

__all__ = ["Client", "PacketError", "Sky"]
