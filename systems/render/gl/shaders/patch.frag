#version 330 core
// Writes colour times the source factor, with 1 minus the destination factor as its alpha. The one blend function
// (ONE, ONE_MINUS_SRC_ALPHA) then gives every row of rule D5. Screen and multiply need such a factor for each channel.

uniform sampler2DArray atlas;
uniform vec4 uniforms[UNIFORM_VECTORS];

in vec2 uv;
in vec3 from_eye;
in vec4 tint;
flat in ivec4 material;
#if NEEDS_OUTPUTS
in vec4 outputs;  // programs.py names each, as its feature does but in capitals.
#else
const vec4 outputs = DEFAULT_OUTPUTS;
#endif
#if NEEDS_MATERIAL
in vec3 surface_normal;
in vec3 scene_light;
flat in vec4 finish;
flat in ivec3 more_material;
#endif

#if NEEDS_SCREEN
layout(location = 0, index = 0) out vec4 result;
layout(location = 0, index = 1) out vec4 coverage;
#else
layout(location = 0) out vec4 result;
#endif

const float LEAST_TESTED_ALPHA = 199.5 / 255.0;  // Keeps a texel of 200 however it was rounded.
const float EROSION_EDGE = 0.1;  // In alpha.

bool has(int trait) {
    return (material.z & trait) != 0;
}

// The layout is that of atlas.py.
vec4 sample_level(int tile, vec2 at, ivec2 size, int level) {
    int above = max(level - 1, 0);
    ivec2 corner = level == 0 ? ivec2(0) : ivec2(size.x + 2, size.y - (size.y >> above) + 3 * above);
    vec2 span = vec2(max(size >> level, 1)), within = at * span;
    if (has(NEAREST)) within = min(floor(within), span - 1.0) + 0.5;
    vec2 texel = vec2(ivec2(tile & 0xFFFF, tile >> 16) + corner + 1) + within;
    return textureLod(atlas, vec3(texel / vec2(textureSize(atlas, 0).xy), (material.z >> 16) & 0xFF), 0.0);
}

vec4 sample_levels(int tile, vec2 at, ivec2 size, float level) {
    vec4 texel = sample_level(tile, at, size, int(level));
    return fract(level) > 0.0 ? mix(texel, sample_level(tile, at, size, int(level) + 1), fract(level)) : texel;
}

vec4 sample_tile(vec2 uv) {
    ivec2 size = ivec2(material.y & 0xFFFF, material.y >> 16);
    vec2 across = dFdx(uv) * vec2(size), down = dFdy(uv) * vec2(size);
    float longest = float(max(size.x, size.y));
    float level = 0.5 * log2(clamp(max(dot(across, across), dot(down, down)), 1.0, 1e30));
    level = has(NEAREST) ? 0.0 : min(level, float((floatBitsToInt(longest) >> 23) - 127));
    vec2 at = has(REPEAT) ? fract(uv) : clamp(uv, 0.0, 1.0);
    vec4 texel = sample_levels(material.x, at, size, level);
#if NEEDS_MATERIAL
    if (more_material.y != 0)
        texel = mix(texel, sample_levels(more_material.x, at, size, level), intBitsToFloat(more_material.y));
#endif
    if (has(STORED_TIMES_ALPHA)) texel.rgb /= max(texel.a, 1e-6);
    return texel;
}

#if NEEDS_GENERAL || NEEDS_LINEAR
// What is brighter than white keeps its hue, and is as many times brighter.
vec3 in_target_space(vec3 color) {
    if (SCENE.x == 0.0) return color;
    float excess = max(max(color.r, color.g), max(color.b, 1.0));
    color /= excess;
    return excess * mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), step(0.04045, color));
}
#else
#define in_target_space(color) (color)
#endif

#if NEEDS_SOFT
uniform sampler2D scene_depth;

const float NOTHING_BEHIND = 1e9;

// It goes a metre along the view.
vec3 ray() {
    return FORWARD.w != 0.0 ? FORWARD.xyz : from_eye / dot(from_eye, FORWARD.xyz);
}

// How many rays beyond this fragment the depth of a pixel is.
float gap_to(ivec2 pixel) {
    float stored = (texelFetch(scene_depth, pixel, 0).x - gl_DepthRange.near) / gl_DepthRange.diff;
    if (stored == DEPTHS.y) return NOTHING_BEHIND;
    vec4 surface = mix(DEPTHS.x, 1.0, stored) * CLIP_W - CLIP_Z;  // The plane of all points with that depth.
    return -dot(surface, vec4(from_eye, 1.0)) / dot(surface.xyz, ray());
}

// From 0 where this touches what is in the depth buffer to 1 at its softness in front of it.
float clearance() {
    float softness = intBitsToFloat(material.w);
    return softness == 0.0 ? 1.0 : min(abs(gap_to(ivec2(gl_FragCoord.xy))) / softness, 1.0);
}
#endif

#if NEEDS_DECAL
flat in mat3 to_decal;
in vec3 in_box;

// Moves from the far side of the box to what the depth buffer holds. Returns how much of the decal lies there.
float project(inout vec3 point, inout vec2 at, out vec3 normal) {
    vec3 onward = ray() * gap_to(ivec2(gl_FragCoord.xy)), moved = to_decal * onward;
    point += onward;
    at += moved.xy;
    normal = cross(dFdx(point), dFdy(point));
    normal *= dot(normal, ray()) > 0.0 ? -1.0 : 1.0;
    vec3 inside = in_box + moved;
    if (any(greaterThan(abs(inside.xy - 0.5), vec2(0.5)))) return 0.0;
    float level = normal.z / max(length(normal), 1e-30);  // A wall would only get streaks.
    return smoothstep(0.15, 0.4, level) * (1.0 - smoothstep(0.7, 1.0, abs(inside.z)));
}
#endif

#if NEEDS_MATERIAL
uniform vec4 lights[2 * MOST_LIGHTS];  // NearestLights in point_lights.py.

// Rule D7.
vec3 light_at(vec3 point, vec3 normal) {
    bool is_capped = (more_material.z & CAPS_LIGHT) != 0;
    vec3 sum = scene_light;
    for (int i = 0; i < (finish.w > 0.0 ? int(SCENE.z) : 0); i++) {
        vec3 to_light = (lights[2 * i].xyz - point) / lights[2 * i].w;
        float squared = dot(to_light, to_light), reach = max(1.0 - squared, 0.0);
        float strength = lights[2 * i + 1].w * reach * reach * max(dot(normal, to_light), 0.0) * inversesqrt(squared + 1e-12);
        sum += lights[2 * i + 1].rgb * finish.w * (is_capped ? min(strength, 1.0) : strength);
    }
    return is_capped ? min(sum, 1.0) : sum;
}
#endif

#if NEEDS_DISTORT
uniform sampler2D scene_color;

const float BEND = 0.1;  // Of the texture's side, for a full red or green.
const float BENT_COVER = 8.0;  // Times alpha. Where a bent picture is mixed with the straight one, it looks double.

// `to_uv` takes a step in pixels to one in the texture.
vec4 bent(vec2 red_green, float alpha, mat2 to_uv) {
    vec2 shift = (red_green * 255.0 - 128.0) / 127.0 * vec2(BEND, -BEND) * alpha * finish.x;
    vec2 pixel = gl_FragCoord.xy + (abs(determinant(to_uv)) > 1e-20 ? inverse(to_uv) * shift : vec2(0.0));
    pixel = clamp(pixel, max(VIEWPORT.xy, 0.0) + 0.5, VIEWPORT.xy + VIEWPORT.zw - 0.5);
#if NEEDS_SOFT
    if (gap_to(ivec2(pixel)) < 0.0) return vec4(0.0);  // What is in front of it does not leak in.
#endif
    return vec4(textureLod(scene_color, pixel / vec2(textureSize(scene_color, 0)), 0.0).rgb, 1.0) * min(alpha * BENT_COVER, 1.0);
}
#endif

void main() {
    vec3 point = from_eye;
    vec2 at = uv;
    float shown = 1.0;  // Scales all that it does.
#if NEEDS_DECAL
    vec3 normal;
    shown = project(point, at, normal);
#elif NEEDS_MATERIAL
    vec3 normal = surface_normal;
#endif
#if NEEDS_DISTORT
    mat2 to_uv = mat2(dFdx(at), dFdy(at));
#endif
    vec4 texel = sample_tile(at);
    float left = EROSION > 0.0 ? clamp((texel.a - EROSION) / EROSION_EDGE + 1.0 - EROSION, 0.0, 1.0) : 1.0;
    if (left == 0.0 || shown == 0.0) discard;
    float opacity = tint.a * left, intensity = 1.0;
    vec3 shade = tint.rgb;
#if NEEDS_MATERIAL
    normal /= max(length(normal), 1e-30);
    float facing = dot(normal, FORWARD.w != 0.0 ? FORWARD.xyz : normalize(point)), edge = 1.0 - abs(facing);
    float rim = 1.0 + finish.y * edge * edge;
    shade *= light_at(point, has(TWO_SIDED) && facing > 0.0 ? -normal : normal);
    opacity = min(opacity * rim, 1.0 / max(texel.a, 1e-6));
    intensity = finish.x * rim;
    if (finish.z > 0.0 && FORWARD.w == 0.0) shown *= clamp(2.0 * length(point) / finish.z - 1.0, 0.0, 1.0);
#endif
    float held = has(PREMULTIPLIED) ? texel.a : 1.0;  // The alpha that its colours hold.
    vec4 color = vec4(texel.rgb * shade, texel.a * opacity);
#if NEEDS_GENERAL || NEEDS_LINEAR
    color.rgb = in_target_space(color.rgb / max(held, 1e-3)) * max(held, 1e-3) * intensity;
#endif
#if NEEDS_GENERAL
    if (gl_FrontFacing == has(INSIDE_OUT) && !has(TWO_SIDED)) discard;
    if (has(ALPHA_TEST) && color.a < LEAST_TESTED_ALPHA) discard;
#endif
    if (has(FOG)) {
        float depth = FORWARD.w != 0.0 ? dot(point, FORWARD.xyz) : length(point);
        float thickness = clamp((depth - FOG_RAMP.x) * FOG_RAMP.y, 0.0, 1.0);
        // What hides nothing lets the fog behind it show already, so it only fades.
        if (has(COVERS_ALL | COVERS_ALPHA | COVERS_INVERSE)) color.rgb = mix(color.rgb, in_target_space(FOG_COLOR.rgb) * held, thickness);
        else shown *= 1.0 - thickness;
    }
#if NEEDS_SOFT
    shown *= clearance();
#endif
#if NEEDS_DISTORT
    result = bent(texel.rg, color.a * shown, to_uv);
#else
    float source = has(PREMULTIPLIED) ? opacity : has(SOURCE_ALPHA) ? color.a : has(SOURCE_INVERSE) ? 1.0 - color.a : 1.0;
    float covered = has(COVERS_ALL) ? 1.0 : has(COVERS_ALPHA) ? color.a : has(COVERS_INVERSE) ? 1.0 - color.a : 0.0;
    result = vec4(color.rgb * source, covered) * shown;
#endif
#if NEEDS_SCREEN
    coverage = has(COVERS_COLOR) ? min(result, 1.0) : result.aaaa;
    if (has(MULTIPLIES)) {
        coverage.rgb = max(1.0 - color.rgb, 0.0) * color.a * shown;
        result.rgb = vec3(0.0);
    }
    result.a = max(max(coverage.r, coverage.g), coverage.b);
#endif
}
