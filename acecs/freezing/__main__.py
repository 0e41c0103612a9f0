"""Writes the kernels that a frozen game carries into the folder given."""

import sys
from pathlib import Path

from acecs.jit.compiler import write_portable
from acecs.world import all_kernels

write_portable(all_kernels(), Path(sys.argv[1]))
