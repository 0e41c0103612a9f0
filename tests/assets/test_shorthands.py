"""Ranges, and the two-number vectors of flat emitters."""

import pytest

from acecs import ContentError, EmitterDef, Pack


def read(emitter):
    return Pack(emitters={"it": emitter}).get("emitter", "it")


@pytest.mark.parametrize(
    ("short", "long"),
    [
        ({"lifespan": [1, 2]}, {"lifespan": 1.5, "lifespan_jitter": 0.5}),
        ({"spin": [-90, 30], "orbit": [5, 5]}, {"spin": -30, "spin_jitter": 60, "orbit": 5}),
        ({"radial_speed": [1, 3]}, {"radial_speed": 2, "speed_jitter": 0.5}),
        ({"rate": [10, 30]}, {"rate": 15, "rate_jitter": 0.5}),  # Gaps of 1/30 to 1/10 s.
        ({"flat": True, "velocity": [1, 2]}, {"flat": True, "velocity": (1, 0, 2)}),
        ({"flat": True, "shape": "box", "box": [4, 3]}, {"flat": True, "shape": "box", "box": (4, 0, 3)}),
    ],
)
def test_it_means_the_long_form(short, long):
    assert read(short) == read(EmitterDef(**short)) == EmitterDef(**long)


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"lifespan": [2, 1]}, "lifespan: a range is"),
        ({"lifespan": [-1, 1]}, r"lifespan\[0\]"),
        ({"spin": [1, 2], "spin_jitter": 1}, "spin_jitter: cannot be given with a range"),
        ({"radial_speed": [1, 2], "velocity": [0, 0, 1]}, "would vary `velocity`"),
        ({"radial_speed": [-1, 1]}, "cannot be 0"),
        ({"rate": [0, 5]}, "above 0"),
        ({"acceleration": [0, -9]}, "acceleration: .* `flat = true`"),
    ],
)
def test_mistakes_are_named(fields, error):
    with pytest.raises(ContentError, match=error):
        read(fields)
