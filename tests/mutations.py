"""Ways to damage files and tables."""

import copy
import math
import tomllib

from hypothesis import settings
from hypothesis import strategies as st

from acecs.assets.packs.pack import SECTIONS
from tests.assets.samples import ADDITIONS, EVERYTHING, MORE

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)
WORDS = st.sampled_from(["00000000", "ffffffff", "0000c07f", "0000807f", "cdcdcdcd", "ffffff7f", "01000000", ""])
EDITS = st.lists(
    st.tuples(st.floats(0, 1), WORDS.map(bytes.fromhex) | st.binary(min_size=4, max_size=4)), min_size=1, max_size=3
)
TYPOS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([b"-9", b" 0 ", b"//", b"\nf ", b"1e99", b"nan"])),
    min_size=1,
    max_size=3,
)
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 0, 2**64, 1e-300, math.nan, math.inf, "", "ring", "0x0", "../x.png", "a\0.png"])
    | st.floats()
    | st.integers()
    | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.sampled_from(["type", "0", "degrees"]), inner),
    max_leaves=4,
)


def sections_of(path):
    return {name: section for name, section in tomllib.loads(path.read_text()).items() if name in SECTIONS.values()}


WRITTEN = {path.parent: sections_of(path) for path in (EVERYTHING, ADDITIONS)}  # By folder.
for path in MORE:
    for name, section in sections_of(path).items():
        WRITTEN.setdefault(path.parent, {}).setdefault(name, {}).update(section)


def mutated(data, edits):
    data = bytearray(data)
    for fraction, word in edits:
        at = int(fraction * len(data)) // 4 * 4
        data[at : at + 4] = word
    return bytes(data)


def places(value, place=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*place, key)
            yield from places(item, (*place, key))


def value_at(table, place):
    for key in place:
        table = table[key]
    return table


def with_value(table, place, value):
    table = copy.deepcopy(table)
    value_at(table, place[:-1])[place[-1]] = value
    return table


def any_value_changed(table):
    return st.builds(with_value, st.just(table), st.sampled_from(list(places(table))), VALUES)
