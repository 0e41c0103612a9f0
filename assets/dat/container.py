"""A DAT file as a store of records: its header, block chains and B-tree directory."""

import mmap
import struct
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from acecs.assets import limits
from acecs.assets.base import UINT32_MAX, ContentError, Fault
from acecs.assets.packs.validators import check_count

PORTAL, CELL, LANGUAGE = 1, 2, 3
ITERATION_ID = 0xFFFF0001

_MAGIC = b"BT\0\0"
_HEADER_AT, _OLD_HEADER_AT, _HEADER_END = 0x140, 0x12C, 0x190
_HEADER = struct.Struct("<4x4I12xI")
_HIGH_RESOLUTION = 0x69466948
_BLOCK_SIZES = range(32, (1 << 20) + 1)
_U32 = struct.Struct("<I")
_FREE_BLOCK = 0x80000000

_NODE_BYTES, _ENTRIES_AT, _MOST_ENTRIES = 1716, 252, 61
_CHILDREN_AND_COUNT = struct.Struct("<63I")
_ENTRY = struct.Struct("<H2x3I8x")
_LEAF_MARKS = (0, 0xCDCDCDCD)  # The game's, and that of nodes rewritten by editors.
_MAX_DEPTH = 32
_CACHED_NODES = 512
_COMPRESSED = 1


class NotOurDat(ContentError):
    """A file that a folder may hold beside the portal and cell files."""


class Entry(NamedTuple):
    flags: int
    id: int
    offset: int
    size: int


class _Node(NamedTuple):
    ids: list[int]
    entries: list[Entry]
    children: tuple[int, ...]  # Empty in a leaf.


class DatFile:
    """A read-only memory map. Only the nodes and records that are asked for are touched."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            header = file.read(_HEADER_END)
            self._read_header(header)
            self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._nodes: dict[int, _Node] = {}
        try:
            self._node(self.root)
        except Fault as fault:
            self.close()
            raise ContentError(f"{path}: {fault}") from None

    def close(self) -> None:
        self._map.close()

    def error(self, id: int, cause: object) -> ContentError:
        return ContentError(f"{self.path}: record 0x{id:08X}: {cause}")

    def iteration(self) -> int | None:
        """How many patches the file has had, if it says."""
        entry = self.find(ITERATION_ID)
        return None if entry is None else int.from_bytes(self.read(entry)[:4], "little", signed=True)

    def find(self, id: int) -> Entry | None:
        offset = self.root
        try:
            for _ in range(_MAX_DEPTH):
                node = self._node(offset)
                index = bisect_left(node.ids, id)
                if index < len(node.ids) and node.ids[index] == id:
                    return node.entries[index]
                if not node.children:
                    return None
                offset = node.children[index]
        except Fault as fault:
            raise self.error(id, fault) from None
        raise self.error(id, "the directory loops")

    def entries(
        self, first: int = 0, last: int = UINT32_MAX, on_damage: Callable[[ContentError], object] | None = None
    ) -> Iterator[Entry]:
        """The entries from `first` to `last`, in order. A damaged node raises, or goes to `on_damage` and is passed."""
        seen: set[int] = set()

        def walk(offset: int, above: int, below: int, depth: int) -> Iterator[Entry]:
            try:
                if offset in seen or depth > _MAX_DEPTH:
                    raise Fault("the directory loops")
                seen.add(offset)
                ids, entries, children = self._node(offset)
                if ids and not above < ids[0] <= ids[-1] < below:
                    raise Fault(f"the directory node at {offset:#x} is out of order")
            except Fault as fault:
                span = f"0x{max(above + 1, first):08X} to 0x{min(below - 1, last):08X}"
                error = ContentError(f"{self.path}: records {span}: {fault}")
                if on_damage is None:
                    raise error from None
                on_damage(error)
                return
            start, stop = bisect_left(ids, first), bisect_right(ids, last)
            if not children:
                yield from entries[start:stop]
                return
            bounds = [above, *ids, below]
            for index in range(start, stop + 1):
                yield from walk(children[index], bounds[index], bounds[index + 1], depth + 1)
                if index < stop:
                    yield entries[index]

        return walk(self.root, -1, UINT32_MAX + 1, 1)

    def read(self, entry: Entry, limit: int = limits.MAX_RECORD_BYTES) -> bytes:
        """A record's bytes, which may be no more than `limit`."""
        try:
            check_count(entry.size, limit, "bytes")
            data = self._chain(entry.offset, entry.size)
            return _inflate(data, limit) if entry.flags & _COMPRESSED else data
        except Fault as fault:
            raise self.error(entry.id, fault) from None

    def _read_header(self, header: bytes) -> None:
        if len(header) < _HEADER_END or not header.startswith(_MAGIC, _HEADER_AT):
            if len(header) == _HEADER_END and header.startswith(_MAGIC, _OLD_HEADER_AT):
                raise ContentError(
                    f"{self.path}: this is a pre-2005 (before Throne of Destiny) DAT file; "
                    "use client_portal.dat and client_cell_1.dat"
                )
            raise NotOurDat(f"{self.path}: not a DAT file, and not named as a pack (.toml or .json)")
        fields: tuple[int, ...] = _HEADER.unpack_from(header, _HEADER_AT)
        self.block_size, self.file_size, self.kind, self.subset, self.root = fields
        if self.kind == LANGUAGE:
            raise NotOurDat(f"{self.path}: this is the language file, which holds no effects; use client_portal.dat")
        if self.kind == PORTAL and self.subset == _HIGH_RESOLUTION:
            raise NotOurDat(
                f"{self.path}: this is the high-resolution file, which holds only images; use client_portal.dat"
            )
        if self.kind not in (PORTAL, CELL):
            raise ContentError(f"{self.path}: the header is damaged: {self.kind} is not a kind of DAT file")
        if self.block_size not in _BLOCK_SIZES:
            raise ContentError(f"{self.path}: the header is damaged: blocks cannot be {self.block_size} bytes")

    def _node(self, offset: int) -> _Node:
        if node := self._nodes.get(offset):
            return node
        try:
            data = self._chain(offset, _NODE_BYTES)
        except Fault as fault:
            raise Fault(f"the directory is damaged: {fault}") from None
        *children, count = _CHILDREN_AND_COUNT.unpack_from(data)
        if count > _MOST_ENTRIES:
            raise Fault(f"the directory node at {offset:#x} claims {count:,} entries")
        entries = list(map(Entry._make, _ENTRY.iter_unpack(data[_ENTRIES_AT : _ENTRIES_AT + count * _ENTRY.size])))
        ids = [entry.id for entry in entries]
        if ids != sorted(set(ids)):
            raise Fault(f"the directory node at {offset:#x} is out of order")
        if len(self._nodes) >= _CACHED_NODES:
            self._nodes.clear()
        node = self._nodes[offset] = _Node(
            ids, entries, () if children[0] in _LEAF_MARKS else tuple(children[: count + 1])
        )
        return node

    def _chain(self, offset: int, size: int) -> bytes:
        view = self._map
        if view.closed:
            raise Fault("the file has been closed")
        # Touching a mapped page that has since been cut from the file would kill the process.
        end = min(len(view), view.size())
        if size > end:
            raise Fault(f"{size:,} bytes is more than the whole file{self._truncation(end)}")
        payload = self.block_size - 4
        blocks: dict[int, bytes] = {}
        for remaining in range(size, 0, -payload):
            stop = offset + 4 + min(remaining, payload)
            if offset < _HEADER_END or offset & _FREE_BLOCK:
                raise Fault(f"its chain of blocks breaks off with {remaining:,} bytes to go")
            if stop > end:
                raise Fault(f"the block at {offset:#x} lies beyond the end of the file{self._truncation(end)}")
            if offset in blocks:
                raise Fault("its chain of blocks loops")
            blocks[offset] = view[offset + 4 : stop]
            (offset,) = _U32.unpack_from(view, offset)
        return b"".join(blocks.values())

    def _truncation(self, end: int) -> str:
        return f", which is truncated to {end:,} of {self.file_size:,} bytes" if end < self.file_size else ""


def _inflate(data: bytes, limit: int) -> bytes:
    size = int.from_bytes(data[:4], "little")
    check_count(size, limit, "bytes uncompressed")
    stream = zlib.decompressobj()
    try:
        inflated = stream.decompress(data[4:], size + 1)
    except zlib.error as error:
        raise Fault(f"its compressed data is damaged: {error}") from None
    if len(inflated) != size or not stream.eof:
        raise Fault(f"its compressed data does not hold the {size:,} bytes that it claims")
    return inflated
