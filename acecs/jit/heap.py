"""Having the system take back the memory of tables that have shrunk."""

import ctypes
import sys
from collections.abc import Iterable

from acecs.jit.images import is_wasteful, shrink
from acecs.jit.layout import Struct, Table

_WORTH_TRIMMING = 1 << 23  # Bytes. Trimming goes through the host's whole heap.
# glibc keeps freed blocks of up to 32 MB for as long as any later one is in use. No other C library has this call.
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def give_back(members: Iterable[Struct]) -> None:
    """`shrink`, and see that the process gets smaller by it."""
    tables = [each for each in members if isinstance(each, Table) and is_wasteful(each)]
    size = sum(table.capacity * table.row_size for table in tables)
    shrink(tables)
    if _malloc_trim and size >= _WORTH_TRIMMING:
        _malloc_trim(ctypes.c_size_t(0))
