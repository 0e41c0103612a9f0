"""Sorts records into bands of rows, which threads then draw."""

from acecs.jit import float3, inline, kernel, parallel_kernel, prefetch, reserve, routine
from acecs.jit.packing import copy_rows
from acecs.systems.core.jobs import NO_JOB, claim, next_job, offer, sign_in, sign_out, wait_for
from acecs.systems.render.blending import Pass
from acecs.systems.render.records import Kind, Record, frame_of, has_outputs, kind_of, look_of
from acecs.systems.render.software.formats import put_back
from acecs.systems.render.software.lanes import LANES
from acecs.systems.render.software.placing import is_decal, place_mesh, quad_of, reach_of, snap, tint_of
from acecs.systems.render.software.sampling import tile_of
from acecs.systems.render.software.shading import has
from acecs.systems.render.software.sprites import draw_sprite, is_sprite
from acecs.systems.render.software.tables import BAND_ROWS, NOTHING_BEHIND, TILE_WIDTH, Band, Brush, Canvas, Target
from acecs.systems.render.software.triangles import draw_patches, first_from
from acecs.systems.render.tables import Look, Need, Trait

_RECORD_COST = 40.0  # In pixels, besides its own.
_AHEAD = 4  # Records, to fetch before they are wanted.


@inline
def _row(canvas: Canvas, place: int) -> int:
    return canvas.order[place] if canvas.has_list else place


@inline
def _count_records(canvas: Canvas) -> float:
    """Find each record's span, and count those of each band in `ends`. Returns about how many pixels they have."""
    target, work = canvas.target, 0.0
    for place in range(canvas.count):
        record, span = canvas.records[_row(canvas, place)], canvas.spans[place]
        y, reach = reach_of(canvas, record, canvas.looks[look_of(record)])
        margin = reach + 0.6  # It may be snapped.
        top, bottom = first_from(y - margin, target.height), first_from(y + margin, target.height)
        span.first, span.stop = top // BAND_ROWS, (bottom + BAND_ROWS - 1) // BAND_ROWS if top < bottom else 0
        for number in range(span.first, span.stop):
            canvas.ends[number] += 1
        work += _RECORD_COST + (bottom - top) * (bottom - top) / 2
    return work


@kernel
def bin_records(canvas: Canvas) -> float:
    """Returns about how many pixels there are to draw."""
    target, uniforms, ends = canvas.target, canvas.view.uniforms, canvas.ends
    canvas.middle = float3(target.width / 2, target.height / 2, 0.0)
    canvas.to_x, canvas.to_y = uniforms.clip_x.xyz * canvas.middle.x, uniforms.clip_y.xyz * -canvas.middle.y
    reserve(canvas.spans, canvas.count)
    reserve(ends, (target.height + BAND_ROWS - 1) // BAND_ROWS)
    ends.count = (target.height + BAND_ROWS - 1) // BAND_ROWS
    for number in range(ends.count):
        ends[number] = 0
    work, total = _count_records(canvas), 0
    for number in range(ends.count):
        ends[number], total = total, total + ends[number]
    reserve(canvas.binned, total)
    for place in range(canvas.count):
        for number in range(canvas.spans[place].first, canvas.spans[place].stop):
            canvas.binned[ends[number]] = _row(canvas, place)
            ends[number] += 1
    return work


@inline
def _is_staged(target: Target) -> bool:
    return target.is_transparent or not target.is_native or target.width < LANES


@inline
def _stage_pitch(target: Target) -> int:
    return (target.width + TILE_WIDTH - 1) // TILE_WIDTH * TILE_WIDTH


@inline
def _make_room(target: Target, band: Band) -> None:
    pitch = _stage_pitch(target)
    reserve(band.depths, BAND_ROWS * pitch)
    if _is_staged(target):
        reserve(band.stage, BAND_ROWS * pitch)
        reserve(band.before, BAND_ROWS * pitch)
        reserve(band.fetched, pitch // TILE_WIDTH)


@inline
def _begin(target: Target, band: Band, number: int, has_depths: bool) -> None:
    band.top, band.rows = number * BAND_ROWS, min(BAND_ROWS, target.height - number * BAND_ROWS)
    band.width, band.room = target.width, max(target.width, LANES)
    band.is_staged, band.has_depths = _is_staged(target), has_depths
    band.target_bytes.data = band.target_words.data = target.start + band.top * target.pitch
    band.target_bytes.capacity = (band.rows - 1) * target.pitch + target.width * target.pixel_size
    band.target_words.capacity = band.target_bytes.capacity >> 2
    drawn = band.stage if band.is_staged else band.target_words
    band.pixels.data, band.pixels.capacity = drawn.data, drawn.capacity
    band.pitch = _stage_pitch(target) if band.is_staged else target.pitch >> 2
    for tile in range(band.pitch // TILE_WIDTH if band.is_staged else 0):
        band.fetched[tile] = 0
    for index in range(band.rows * band.room if has_depths else 0):
        band.depths[index] = NOTHING_BEHIND


@inline
def _load_brush(canvas: Canvas, band: Band, record: Record, look: Look) -> Brush:
    brush = band.brush
    brush.tile = tile_of(canvas.textures, look, frame_of(record))
    brush.traits, brush.width, brush.height, brush.soft = look.traits, look.width, look.height, look.soft
    brush.has_finish = look.needs & Need.MATERIAL.value != 0
    brush.writes_depth = band.has_depths and look.stage != Pass.BLENDED.value
    if canvas.scrolls.capacity and (canvas.scrolls[2 * look.mesh] != 0 or canvas.scrolls[2 * look.mesh + 1] != 0):
        brush.traits |= Trait.REPEAT.value
    return brush


@inline
def _is_in_pass(canvas: Canvas, brush: Brush, record: Record, look: Look) -> bool:
    """A 2D game has no ground for a decal to fall on."""
    if has(brush, Trait.DISTORTS.value):
        return canvas.is_distorting
    return brush.writes_depth if canvas.is_distorting else not is_decal(record, look)


@routine
def _draw_record(canvas: Canvas, band: Band, record: Record) -> None:
    look = canvas.looks[look_of(record)]
    brush = _load_brush(canvas, band, record, look)
    if (brush.has_finish or canvas.is_distorting) and not _is_in_pass(canvas, brush, record, look):
        return
    if kind_of(record) != Kind.STRIP.value:
        place_mesh(canvas, record, look, band.placement)
        if look.size.x > 0:
            if has(brush, Trait.NEAREST.value):
                snap(canvas, look, band.placement)
            corner, across, down = quad_of(canvas, look, band.placement)
            if is_sprite(band, tint_of(record), corner, across, down) and not has_outputs(record):
                draw_sprite(canvas, band, tint_of(record), corner, across, down)
                return
    draw_patches(canvas, band, record, look)


@inline
def _draw_band(canvas: Canvas, band: Band, number: int) -> None:
    start, stop = canvas.ends[number - 1] if number else 0, canvas.ends[number]
    if start == stop:
        return
    first = canvas.looks[look_of(canvas.records[canvas.binned[start]])]
    _begin(canvas.target, band, number, first.stage != Pass.BLENDED.value)  # Those that write depth come first.
    for place in range(start, stop):
        prefetch(canvas.records, canvas.binned[min(place + _AHEAD, stop - 1)], 0)
        _draw_record(canvas, band, canvas.records[canvas.binned[place]])
    if canvas.depths.capacity and band.has_depths and not canvas.is_distorting:
        for y in range(band.rows):
            copy_rows(canvas.depths, (band.top + y) * band.width, band.depths, y * band.room, band.width)
    if band.is_staged:
        put_back(canvas.target, band)


@parallel_kernel
def draw_bands(canvas: Canvas, worker: int) -> None:
    if worker == 0:
        for each in range(canvas.bands.count):
            _make_room(canvas.target, canvas.bands[each])
        offer(canvas.queue, canvas.ends.count)
    if sign_in(canvas.queue, worker):
        number = claim(canvas.queue)
        while number != NO_JOB:
            _draw_band(canvas, canvas.bands[worker], number)
            number = next_job(canvas.queue)
        sign_out(canvas.queue, worker)
    if worker == 0:
        wait_for(canvas.queue)
