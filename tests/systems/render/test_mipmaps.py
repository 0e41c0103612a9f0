import numpy as np
import pytest
from PIL import Image

from acecs.systems.render.mipmaps import tiles_of


@pytest.mark.parametrize("repeat", [False, True])
@pytest.mark.parametrize("size", [(1, 1), (16, 16), (32, 4), (1, 9), (31, 7)])
def test_each_level_of_each_cell_is_pillows_box_filter_of_the_last_inside_a_border(size, repeat):
    width, height = size
    sheet = np.random.default_rng(1).integers(0, 256, (2 * height, 3 * width, 4), np.uint8)
    tiles = tiles_of(sheet, size, (3, 2), repeat=repeat, premultiply=True)
    for row, column in np.ndindex(2, 3):
        tile = np.hsplit(np.vsplit(tiles, 2)[row], 3)[column]
        image, x, y = Image.fromarray(np.hsplit(np.vsplit(sheet, 2)[row], 3)[column]).convert("RGBa"), 0, 0
        for level in range(max(size).bit_length()):
            w, h = max(width >> level, 1), max(height >> level, 1)
            bordered = tile[y : y + h + 2, x : x + w + 2]
            inside = bordered[1:-1, 1:-1]
            assert np.abs(inside - np.asarray(image.resize((w, h), Image.Resampling.BOX), int)).max() <= 1
            assert np.array_equal(bordered, np.pad(inside, ((1, 1), (1, 1), (0, 0)), "wrap" if repeat else "edge"))
            image = Image.frombytes("RGBa", (w, h), inside.tobytes())
            x, y = width + 2, height - (height >> level) + 3 * level
