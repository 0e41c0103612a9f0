"""Adding records to a copy of a DAT file, and replacing them there (rules X1 and X3 to X8)."""

import struct
import time
from bisect import bisect_left
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from acecs.assets.base import UINT32_MAX, ContentError, Fault
from acecs.assets.dat.container import (
    CHILDREN_AND_COUNT,
    ENTRIES_AT,
    LEAF_MARKS,
    MOST_ENTRIES,
    NODE_BYTES,
    DatFile,
)

_JOURNAL_AT, _JOURNAL_MARK = 0x100, b"PL\0\0"
_FILE_SIZE_AT, _ROOT_AT = 0x148, 0x160
_LARGEST_FILE = (1 << 31) - 1  # Bit 31 of a link marks a free block.
_NEW_VERSION = 2
_COPY_BYTES = 1 << 20
_ENTRY = struct.Struct("<2H5I")
_U32 = struct.Struct("<I")


class _Entry(NamedTuple):
    flags: int
    version: int
    id: int
    offset: int
    size: int
    time: int
    iteration: int


@dataclass
class _Node:
    entries: list[_Entry]
    children: list[int]  # Empty in a leaf.
    blocks: list[int] = field(default_factory=list)  # Empty until it is first written.

    def place_of(self, id: int) -> int:
        return bisect_left(self.entries, id, key=lambda entry: entry.id)


def write_copy(original: DatFile, records: Mapping[int, bytes], path: Path) -> None:
    """Copy a file a piece at a time, and put these records in the copy. Raises `ContentError`."""
    _check_whole(original)
    iteration = (original.iteration() or 0) & UINT32_MAX
    known = {id for id in records if original.find(id)}  # This also shows that the way to each is undamaged.
    with path.open("wb") as copy:
        for offset in range(0, original.file_size, _COPY_BYTES):
            copy.write(original.disk.read(offset, _COPY_BYTES))
        copy.flush()
        with closing(DatFile(path)) as reader:
            editor = _Editor(copy, reader)
            try:
                for id, data in sorted(records.items()):
                    entry = _Entry(0, _NEW_VERSION, id, editor.append(data)[0], len(data), int(time.time()), iteration)
                    (editor.replace if id in known else editor.insert)(entry)
            except Fault as fault:
                raise ContentError(f"{original.path}: {fault}") from None
            editor.write_header()


def _check_whole(file: DatFile) -> None:
    journal = file.disk.read(_JOURNAL_AT, 5)
    if journal[0] and journal[1:] == _JOURNAL_MARK:
        raise ContentError(
            f"{file.path}: the game was interrupted while writing it, and would finish that write over the patch; "
            "run the game once, or use another copy"
        )
    if (size := file.known_version.size) != file.file_size:
        raise ContentError(f"{file.path}: it has {size:,} bytes, but its header says {file.file_size:,}")


class _Editor:
    def __init__(self, file: BinaryIO, reader: DatFile) -> None:
        self._file, self._reader = file, reader
        self._payload = reader.block_size - 4
        self._end, self._root = reader.file_size, reader.root

    def append(self, data: bytes) -> list[int]:
        """Write a new chain at the end of the file, and return its blocks."""
        size = self._reader.block_size
        stop = self._end + size * -(-len(data) // self._payload)
        if stop > _LARGEST_FILE:
            raise Fault("the patched file would pass the format's limit of 2 GiB")
        blocks, self._end = list(range(self._end, stop, size)), stop
        for block, link in zip(blocks, [*blocks[1:], 0], strict=True):
            self._write(block, _U32.pack(link).ljust(size, b"\0"))
        self._fill(blocks, data)
        return blocks

    def replace(self, entry: _Entry) -> None:
        node = self._read(self._root)
        while (place := node.place_of(entry.id)) == len(node.entries) or node.entries[place].id != entry.id:
            node = self._read(node.children[place])
        old = node.entries[place]
        node.entries[place] = entry._replace(version=old.version, iteration=old.iteration)
        self._store(node)

    def insert(self, entry: _Entry) -> None:
        node = self._read(self._root)
        if len(node.entries) == MOST_ENTRIES:
            node = _Node([], [self._root])
            self._root = self._store(node)
        while node.children:
            child = self._read(node.children[node.place_of(entry.id)])
            if len(child.entries) == MOST_ENTRIES:
                self._split(node, child)
            else:
                node = child
        node.entries.insert(node.place_of(entry.id), entry)
        self._store(node)

    def write_header(self) -> None:
        self._write(_FILE_SIZE_AT, _U32.pack(self._end))
        self._write(_ROOT_AT, _U32.pack(self._root))

    def _split(self, parent: _Node, full: _Node) -> None:
        half, place = MOST_ENTRIES // 2, parent.children.index(full.blocks[0])
        parent.entries.insert(place, full.entries[half])
        parent.children.insert(place + 1, self._store(_Node(full.entries[half + 1 :], full.children[half + 1 :])))
        self._store(_Node(full.entries[:half], full.children[: half + 1], full.blocks))
        self._store(parent)

    def _read(self, offset: int) -> _Node:
        self._file.flush()
        blocks = self._reader.blocks(offset, NODE_BYTES)
        data = b"".join(blocks.values())
        *children, count = CHILDREN_AND_COUNT.unpack_from(data)
        entries = list(map(_Entry._make, _ENTRY.iter_unpack(data[ENTRIES_AT:])))[:count]
        return _Node(entries, [] if children[0] in LEAF_MARKS else children[: count + 1], list(blocks))

    def _store(self, node: _Node) -> int:
        unused = [0] * (MOST_ENTRIES + 1 - len(node.children))
        head = CHILDREN_AND_COUNT.pack(*node.children, *unused, len(node.entries))
        data = (head + b"".join(_ENTRY.pack(*entry) for entry in node.entries)).ljust(NODE_BYTES, b"\0")
        if node.blocks:
            self._fill(node.blocks, data)
        else:
            node.blocks = self.append(data)
        return node.blocks[0]

    def _fill(self, blocks: list[int], data: bytes) -> None:
        for block, start in zip(blocks, range(0, len(data), self._payload), strict=True):
            self._write(block + 4, data[start : start + self._payload])

    def _write(self, offset: int, data: bytes) -> None:
        self._file.seek(offset)
        self._file.write(data)
