"""A DAT file as a store of records: its header, block chains and B-tree directory."""

import struct
import time
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from acecs.assets import limits
from acecs.assets.base import UINT32_MAX, ContentError, Fault, UnreadableNow, check_count
from acecs.assets.dat.disk import OpenFile, Version

PORTAL, CELL, LANGUAGE = 1, 2, 3
ITERATION_ID = 0xFFFF0001

_MAGIC = b"BT\0\0"
_HEADER_AT, _OLD_HEADER_AT, _HEADER_END = 0x140, 0x12C, 0x190
_HEADER = struct.Struct("<4x4I12xI")
_HIGH_RESOLUTION = 0x69466948
_BLOCK_SIZES = range(32, (1 << 20) + 1)
_U32 = struct.Struct("<I")
_FREE_BLOCK = 0x80000000

NODE_BYTES, ENTRIES_AT, MOST_ENTRIES = 1716, 252, 61
CHILDREN_AND_COUNT = struct.Struct("<63I")
_ENTRY = struct.Struct("<H2x3I8x")
LEAF_MARKS = (0, 0xCDCDCDCD)  # The game's, and that of nodes rewritten by editors.
_MAX_DEPTH = 32
_CACHED_NODES = 512
_COMPRESSED = 1
_READ_AHEAD = 1 << 16  # Bytes. A record's blocks are often adjacent.
_CLOCK_STEP_NS = 20_000_000  # A file's times move in steps, so two writes this close together may leave the same ones.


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
    """Only the nodes and records that are asked for are read. Do so inside `with Unchanged(files)`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.disk = OpenFile(path)
        try:
            self._first_version = self.disk.version()
            self._start(self._first_version)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.disk.close()

    @property
    def is_unsettled(self) -> bool:
        """Whether damage may be the passing work of a program that is writing the file."""
        return self.known_version != self._first_version or self.known_version.size < self.file_size

    def refresh(self) -> Version:
        """Catch up with the file, if it has been overwritten. Raises `UnreadableNow` until it is whole again."""
        version = self.disk.version()
        if version != self.known_version or self._is_fresh:
            try:
                self._start(version)
            except ContentError as error:
                raise UnreadableNow(f"{error} (it has changed since it was opened)") from None
        return version

    def _start(self, version: Version) -> None:
        is_fresh = 0 <= time.time_ns() - max(version.modified_ns, version.changed_ns) < _CLOCK_STEP_NS
        self._is_fresh = True  # So that a failure below is not forgotten.
        self._nodes: dict[int, _Node] = {}
        self._size = version.size
        self._read_header(self.disk.read(0, _HEADER_END))
        if version != self._first_version and version.size < self.file_size:
            raise ContentError(f"{self.path}: it is truncated to {version.size:,} of {self.file_size:,} bytes")
        try:
            self._node(self.root)
        except Fault as fault:
            raise ContentError(f"{self.path}: {fault}") from None
        self.known_version, self._is_fresh = version, is_fresh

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
            data = b"".join(self.blocks(entry.offset, entry.size).values())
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
        self.block_size, self.file_size, kind, self.subset, self.root = fields
        if kind != getattr(self, "kind", kind):
            raise ContentError(f"{self.path}: it is now another kind of DAT file")
        self.kind: int = kind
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
        nodes = self._nodes  # Another thread may start a new cache, for a new version of the file.
        if node := nodes.get(offset):
            return node
        try:
            data = b"".join(self.blocks(offset, NODE_BYTES).values())
        except Fault as fault:
            raise Fault(f"the directory is damaged: {fault}") from None
        *children, count = CHILDREN_AND_COUNT.unpack_from(data)
        if count > MOST_ENTRIES:
            raise Fault(f"the directory node at {offset:#x} claims {count:,} entries")
        entries = list(map(Entry._make, _ENTRY.iter_unpack(data[ENTRIES_AT : ENTRIES_AT + count * _ENTRY.size])))
        ids = [entry.id for entry in entries]
        if ids != sorted(set(ids)):
            raise Fault(f"the directory node at {offset:#x} is out of order")
        if len(nodes) >= _CACHED_NODES:
            nodes.clear()
        node = nodes[offset] = _Node(ids, entries, () if children[0] in LEAF_MARKS else tuple(children[: count + 1]))
        return node

    def blocks(self, offset: int, size: int) -> dict[int, bytes]:
        """The payloads of a chain of `size` bytes, by the offsets of their blocks. Raises `Fault`."""
        if size > self._size:
            raise Fault(f"{size:,} bytes is more than the whole file{self._truncation()}")
        payload = self.block_size - 4
        blocks: dict[int, bytes] = {}
        ahead, ahead_from = b"", 0
        for remaining in range(size, 0, -payload):
            if offset < _HEADER_END or offset & _FREE_BLOCK:
                raise Fault(f"its chain of blocks breaks off with {remaining:,} bytes to go")
            if offset in blocks:
                raise Fault("its chain of blocks loops")
            start, length = offset - ahead_from, 4 + min(remaining, payload)
            if not 0 <= start <= len(ahead) - length:
                if_adjacent = remaining + 4 * -(-remaining // payload)
                ahead, ahead_from, start = self.disk.read(offset, max(min(if_adjacent, _READ_AHEAD), length)), offset, 0
                if len(ahead) < length:
                    raise Fault(f"the block at {offset:#x} lies beyond the end of the file{self._truncation()}")
            blocks[offset] = ahead[start + 4 : start + length]
            (offset,) = _U32.unpack_from(ahead, start)
        return blocks

    def _truncation(self) -> str:
        size = self._size
        return f", which is truncated to {size:,} of {self.file_size:,} bytes" if size < self.file_size else ""


class Unchanged:
    """A `with` block whose reads all see one version of each file, or else raises `UnreadableNow`.

    That is the version when the block begins, unless `versions` are given.
    """

    def __init__(self, files: Sequence[DatFile], versions: Sequence[Version] = ()) -> None:
        self._files, self._versions = files, versions

    def __enter__(self) -> None:
        versions = [file.refresh() for file in self._files]
        self._versions = self._versions or versions

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and not isinstance(error, Exception):
            return
        for file, version in zip(self._files, self._versions, strict=True):
            if file.disk.version() != version:
                raise UnreadableNow(f"{file.path}: the file changed while it was being read") from None
        if type(error) is ContentError and any(file.is_unsettled for file in self._files):
            raise UnreadableNow(*error.args) from None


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
