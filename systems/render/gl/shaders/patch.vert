#version 330 core
// Draws patches (pairs of triangles that share an edge) in the order of their records. Each vertex looks up its record,
// and through that its look. Without NEEDS_GENERAL, every record is one unlit quad that faces the screen.
// Names in capitals that are not declared here are defined by programs.py.

layout(location = 0) in int vertex_number;

uniform usamplerBuffer records;  // Record in records.py, after any list of their order.
uniform isamplerBuffer looks;    // Look in tables.py.
uniform vec4 uniforms[UNIFORM_VECTORS];  // Uniforms in viewpoint.py.
uniform ivec4 run;  // The first record, how many there are, their patches, and these flags:
const int HAS_LIST = 1, SCROLLS = 2;

out vec2 uv;
out vec3 from_eye;
out vec4 tint;
flat out ivec4 material;  // The tile's corner and size, each as two halves; traits; softness.
#if NEEDS_OUTPUTS
out vec4 outputs;  // Those that features declare.
#endif
#if NEEDS_MATERIAL
out vec3 surface_normal;
out vec3 scene_light;  // It is kept out of `tint`, since point lights are still to be added.
flat out vec4 finish;  // Intensity, rim, near_fade, and how much of point lights it takes.
flat out ivec3 more_material;  // The corner of the next frame's tile, the bits of how far it has faded in, and options.
#endif
#if NEEDS_DECAL
flat out mat3 to_decal;  // From a step in space to one in u, v and height, where its box reaches from -1 to 1.
out vec3 in_box;  // The same three, before any scrolling.
#endif

const vec4 WHITE = vec4(vec3(COLOR_STEPS), 65535.0);

ivec2 halves(int word) {
    return ivec2(word & 0xFFFF, (word >> 16) & 0xFFFF);
}

// The corner of a frame's tile, as two halves.
int tile_of(ivec4 tile, int frame) {
    int columns = halves(tile.w).x, frames = halves(tile.w).y + 1;
    frame -= frames * int((float(frame) + 0.5) / float(frames));
    int row = int((float(frame) + 0.5) / float(columns));
    ivec2 cell = ivec2(frame - row * columns, row) * halves(tile.z);
    return tile.x + cell.x + (cell.y << 16);
}

vec2 nudge = vec2(0.0);  // In clip space.

// Rule D10, for a quad with this middle and these sides. Pixels count from the top left, as a Surface's do.
void snap(vec3 middle, vec3 across, vec3 down) {
    const float WHOLE = 0.05, ROUNDING = 0.5 + 1.0 / 64.0;
    if (FORWARD.w == 0.0 || (material.z & NEAREST) == 0) return;
    vec2 scale = VIEWPORT.zw * vec2(0.5, -0.5) / CLIP_W.w;
    mat2x4 rows = mat2x4(CLIP_X * scale.x, CLIP_Y * scale.y);
    vec2 a = abs(vec4(across, 0.0) * rows), b = abs(vec4(down, 0.0) * rows), size = a + b;
    vec2 corner = vec4(middle, 1.0) * rows + (VIEWPORT.zw - size) / 2.0;
    if (min(a.y + b.x, a.x + b.y) < WHOLE && all(lessThan(abs(size - round(size)), vec2(WHOLE))))
        nudge = (floor(corner + ROUNDING) - corner) / scale;
}

#if NEEDS_GENERAL

uniform samplerBuffer vertices;  // Vertex in geometry.py.
uniform samplerBuffer extras;    // What Kind in records.py says.
uniform isamplerBuffer starts;   // The first patch of each record in its run; unused while each is one patch.
uniform samplerBuffer scrolls;   // By mesh.

const float EPSILON = 0.0002;

vec3 unit_or(vec3 v, vec3 otherwise) {
    float size = length(v);
    return size < EPSILON ? otherwise : v / size;
}

// Of a vector however short.
vec3 direction(vec3 v) {
    float size = max(max(abs(v.x), abs(v.y)), abs(v.z));
    return size > 1e-36 ? normalize(v / size) : vec3(0.0);
}

vec3 across(vec3 v, vec3 axis) {
    return unit_or(v - dot(v, axis) * axis, vec3(0.0));
}

// A camera with +Y down the screen sees effects from behind and in a mirror, so meshes are mirrored back to front.
vec3 flipped(vec3 v) {
    return v - 2.0 * UP.w * dot(v, FORWARD.xyz) * FORWARD.xyz;
}

// Rule D2.
vec3 sight_of(vec3 point) {
    return flipped(FORWARD.w != 0.0 ? FORWARD.xyz : unit_or(point, vec3(0.0, 0.0, 1.0)));
}

mat3 axes_of(vec4 wxyz) {
    float w = wxyz.x, x = wxyz.y, y = wxyz.z, z = wxyz.w;
    return mat3(1.0) + 2.0 * mat3(
        -y * y - z * z, x * y + w * z, x * z - w * y,
        x * y - w * z, -x * x - z * z, y * z + w * x,
        x * z + w * y, y * z - w * x, -x * x - y * y);
}

// Rule D4.
mat3 face(int facing, mat3 axes, vec3 sight) {
    if (facing == FACING_SCREEN) return mat3(RIGHT.xyz, flipped(FORWARD.xyz), UP.xyz);
    if (facing == FACING_FIXED) return axes;
    if (facing == FACING_GROUND || facing == FACING_DECAL) return mat3(1.0, 0.0, 0.0, 0.0, 0.0, -1.0, 0.0, 1.0, 0.0);
    if (facing == FACING_VIEWER) {
        vec3 x = unit_or(cross(sight, vec3(0.0, 0.0, 1.0)), vec3(0.0, -1.0, 0.0));
        return mat3(x, sight, cross(x, sight));
    }
    vec3 kept = facing == FACING_KEEP_X ? axes[0] : facing == FACING_KEEP_Y ? axes[1] : axes[2];
    vec3 w = across(sight, kept);
    if (w == vec3(0.0)) return axes;
    if (facing == FACING_KEEP_X) return mat3(kept, cross(w, kept), w);
    if (facing == FACING_KEEP_Y) return mat3(w, kept, cross(w, kept));
    return mat3(cross(w, kept), w, kept);
}

mat3 rolled(mat3 axes, float angle) {
    float c = cos(angle), s = sin(angle);
    return mat3(c * axes[0] + s * axes[2], axes[1], c * axes[2] - s * axes[0]);
}

// Every record has at least one patch, which leaves few places to search: with only quads, one.
int record_of(int patch_index) {
    int low = max(patch_index - (run.z - run.y), 0), high = min(patch_index, run.y - 1);
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (texelFetch(starts, run.x + middle).x <= patch_index) low = middle;
        else high = middle - 1;
    }
    return low;
}

// These two set `from_eye` and `uv`, and return the normal.

vec3 place_mesh(int kind, uvec4 place, float scale, int look, int facing, int vertex, inout vec2 shading) {
    vec4 first = texelFetch(extras, kind == KIND_PLAIN ? 0 : int(place.w));
    vec4 second = texelFetch(extras, kind >= KIND_TURNED ? int(place.w) + 1 : 0);
    mat3 axes = kind >= KIND_TURNED ? axes_of(first) : mat3(1.0);
    vec3 stretch = kind == KIND_STRETCHED && NEEDS_DECAL == 0 ? first.xyz : vec3(0.0), scales = vec3(scale);
    float roll = kind == KIND_PLAIN ? uintBitsToFloat(place.w) : kind == KIND_TURNED ? second.x : 0.0;
    float width = kind == KIND_STRETCHED ? first.w : kind == KIND_TURNED ? second.y : 1.0;
    scales.x *= width;
#if NEEDS_OUTPUTS
    scales.z *= HEIGHT;
    bool is_mirrored = (width < 0.0) != (HEIGHT < 0.0);
#else
    bool is_mirrored = width < 0.0;
#endif
    if (is_mirrored) material.z ^= INSIDE_OUT;
    if (kind == KIND_PART) {
        scales = second.xyz;
        shading = vec2(shading.x > 0.0 ? shading.x : second.w, shading.y * scale);
    }

    vec4 position_and_u = texelFetch(vertices, VERTEX_TEXELS * vertex);
    vec4 normal_and_v = texelFetch(vertices, VERTEX_TEXELS * vertex + 1);
#if NEEDS_MATERIAL
    tint *= texelFetch(vertices, VERTEX_TEXELS * vertex + 2);
#endif
    vec3 position = uintBitsToFloat(place.xyz), local = scales * position_and_u.xyz;
    vec3 sight = sight_of(position + axes * (scales * intBitsToFloat(texelFetch(looks, look + 3).xyz)));
    vec3 along = across(direction(stretch), sight);
    float growth = 0.0;
    if (along == vec3(0.0)) {
        axes = rolled(face(facing, axes, sight), roll);
    } else {
        vec2 middle_and_per_height = intBitsToFloat(texelFetch(looks, look + 4).xy);
        axes = mat3(cross(sight, along), sight, along);
        growth = dot(stretch, along) * middle_and_per_height.y;
        local.z += growth * (position_and_u.z - middle_and_per_height.x);
    }
    from_eye = position + flipped(axes * local);
    uv = vec2(position_and_u.w, normal_and_v.w);
    vec2 size = intBitsToFloat(texelFetch(looks, look + 1).xy);  // Zero unless it is a quad.
    vec3 rightward = axes[0] * scales.x * size.x, downward = -axes[2] * (scales.z + growth) * size.y;
#if NEEDS_DECAL
    to_decal = inverse(mat3(flipped(rightward), flipped(downward), flipped(axes[1]) * scales.y * abs(position_and_u.y)));
    in_box = vec3(uv, sign(position_and_u.y));
#else
    if (size.x > 0.0) snap(from_eye + rightward * (0.5 - uv.x) + downward * (0.5 - uv.y), rightward, downward);
#endif
    // Scaling a normal by the other two scales is the inverse transpose without a division.
    return flipped(axes * (normal_and_v.xyz * scales.yzx * scales.zxy)) * (is_mirrored ? -1.0 : 1.0);
}

vec3 place_strip(uvec4 place, int corner) {
    vec4 first = texelFetch(extras, int(place.w)), second = texelFetch(extras, int(place.w) + 1);  // Tangents, with u.
    vec3 start = uintBitsToFloat(place.xyz), end = texelFetch(extras, int(place.w) + 2).xyz;
    vec3 near = cross(direction(first.xyz), sight_of(start));
    vec3 far = cross(direction(second.xyz), sight_of(end));
    near = unit_or(near, unit_or(far, UP.xyz));
    far = unit_or(far, near);
    far *= dot(near, far) < 0.0 ? -length(second.xyz) : length(second.xyz);  // Or it would twist to a point.
    near *= length(first.xyz);

    // On the inside of a sharp turn, the ends stop where they would cross.
    bool at_end = corner == 1 || corner == 2;
    vec3 sight = sight_of((start + end) / 2.0), normal = cross(sight, end - start);
    float turn = dot(cross(near, far), sight), share = corner < 2 ? -1.0 : 1.0;
    if (abs(turn) > 1e-4 * length(near) * length(far)) {
        vec2 crossing = vec2(dot(normal, far), dot(normal, near)) / turn;
        if (crossing.x * crossing.y >= 0.0 && (crossing.x + crossing.y) * share > 0.0)
            share *= min(abs(at_end ? crossing.y : crossing.x), 1.0);
    }
    if (at_end) tint = texelFetch(extras, int(place.w) + 3) / WHITE;
    from_eye = (at_end ? end : start) + flipped(at_end ? far : near) * share;
    uv = vec2(at_end ? second.w : first.w, 0.5 - 0.5 * share);
    material.z |= TWO_SIDED;
    return -flipped(sight_of(at_end ? end : start));
}

// Rule D7.
vec3 light_on(vec3 normal, vec2 shading) {
    if ((material.z & TWO_SIDED) != 0 && dot(normal, FORWARD.w != 0.0 ? FORWARD.xyz : from_eye) > 0.0) normal = -normal;
    float lit = max(dot(normal, TO_LIGHT.xyz), 0.0) / max(length(normal), 1e-20) * shading.y;
    return clamp(shading.x + AMBIENT.rgb + lit * LIGHT_COLOR.rgb, 0.0, 1.0);
}

#endif

#if NEEDS_MATERIAL
// Decals, and what distorts, lie among the other records, but have passes of their own.
bool is_in_this_pass(int kind, int codes) {
    bool is_decal = codes >> 24 == FACING_DECAL && kind != KIND_STRIP;
    return is_decal == bool(NEEDS_DECAL) && ((codes & DISTORTS) != 0) == bool(NEEDS_DISTORT);
}

float frame_mix_of(vec4 outputs) {
    return FRAME_MIX;
}

// `last` has the outputs of a particle, or of the end of a segment that gave the frame.
void set_finish(int kind, int look, int next_tile, vec4 last, vec2 shading) {
    ivec2 intensity_and_options = texelFetch(looks, look + 4).zw;
    vec4 scroll_rim_and_fade = intBitsToFloat(texelFetch(looks, look + 5));
    uv += scroll_rim_and_fade.xy * (kind == KIND_PART ? SCENE.y : SCROLL_TIME);
    finish = vec4(intBitsToFloat(intensity_and_options.x), scroll_rim_and_fade.zw, max(1.0 - shading.x, 0.0) * shading.y);
    float mixed = (intensity_and_options.y & BLENDS_FRAMES) != 0 ? frame_mix_of(last) : 0.0;
    more_material = ivec3(next_tile, floatBitsToInt(mixed), intensity_and_options.y);
}
#endif

void main() {
    int wanted = gl_InstanceID * PATCHES_PER_INSTANCE + (vertex_number >> 2), corner = vertex_number & 3;
    int patch_index = min(wanted, run.z - 1);
#if NEEDS_GENERAL
    int record = run.x + record_of(patch_index);
#else
    int record = run.x + patch_index;
#endif
    int row = (run.w & HAS_LIST) != 0 ? int(texelFetch(records, record >> 2)[record & 3]) : record;
    uvec4 place = texelFetch(records, 2 * row), rest = texelFetch(records, 2 * row + 1);
    tint = vec4(halves(int(rest.x)), halves(int(rest.y))) / WHITE;
    int look = LOOK_TEXELS * int(rest.z >> 16 | (rest.w & 15u) << 16), frame = int(rest.z & 0xFFFFu);
    float scale = uintBitsToFloat(rest.w & ~255u);

    ivec4 tile = texelFetch(looks, look), codes = texelFetch(looks, look + 1);
    material = ivec4(tile_of(tile, frame), tile.y, codes.z, 0);

#if NEEDS_GENERAL
    int kind = int(rest.w >> 4 & 7u), within = run.y == run.z ? 0 : patch_index - texelFetch(starts, record).x;
    ivec4 more = texelFetch(looks, look + 2);  // Luminosity, diffuse, softness and mesh.
    vec2 shading = intBitsToFloat(more.xy);
#if NEEDS_OUTPUTS
    int texel = int(place.w) + kind + int(kind == KIND_STRIP && (corner == 1 || corner == 2));
    outputs = (int(rest.w >> 4) & HAS_OUTPUTS) != 0 ? texelFetch(extras, texel) : DEFAULT_OUTPUTS;
#endif
    vec3 normal;
    if (kind == KIND_STRIP) normal = place_strip(place, corner);
    else normal = place_mesh(kind, place, scale, look, codes.z >> 24, 4 * (codes.w + within) + corner, shading);
#if NEEDS_MATERIAL
    surface_normal = normal;
    scene_light = light_on(normal, shading);
    bool has_two_ends = kind == KIND_STRIP && (int(rest.w >> 4) & HAS_OUTPUTS) != 0;
    vec4 last = has_two_ends ? texelFetch(extras, int(place.w) + KIND_STRIP + 1) : outputs;
    set_finish(kind, look, tile_of(tile, frame + 1), last, shading);
    if (!is_in_this_pass(kind, codes.z)) wanted = run.z;
#else
    tint.rgb *= light_on(normal, shading);
#endif
    material.w = codes.z >> 24 == FACING_DECAL ? 0 : more.z;
    if ((run.w & SCROLLS) != 0) {
        vec2 scroll = texelFetch(scrolls, more.w).xy;
        uv += scroll;
        if (scroll != vec2(0.0)) material.z |= REPEAT;
    }
#else
    uv = vec2(corner == 1 || corner == 2, corner < 2);
    vec2 size = intBitsToFloat(codes.xy) * scale;
    float roll = uintBitsToFloat(place.w), c = cos(roll), s = sin(roll);
    vec3 rightward = (RIGHT.xyz * c + UP.xyz * s) * size.x, downward = (RIGHT.xyz * s - UP.xyz * c) * size.y;
    from_eye = uintBitsToFloat(place.xyz) + (rightward * (uv.x - 0.5) + downward * (uv.y - 0.5));
    snap(uintBitsToFloat(place.xyz), rightward, downward);
#endif
    gl_Position = wanted < run.z ? vec4(from_eye, 1.0) * mat4(CLIP_X, CLIP_Y, CLIP_Z, CLIP_W) : vec4(2.0, 2.0, 2.0, 1.0);
    gl_Position.xy += nudge;
}
