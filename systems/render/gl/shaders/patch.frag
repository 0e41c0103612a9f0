#version 330 core
// Writes colour times the source factor, with 1 minus the destination factor as its alpha. The one blend function
// (ONE, ONE_MINUS_SRC_ALPHA) then gives every row of rule D5. The screen blend needs such a factor for each channel.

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
vec4 sample_level(vec2 at, ivec2 size, int level) {
    int above = max(level - 1, 0);
    ivec2 corner = level == 0 ? ivec2(0) : ivec2(size.x + 2, size.y - (size.y >> above) + 3 * above);
    vec2 span = vec2(max(size >> level, 1)), within = at * span;
    if (has(NEAREST)) within = min(floor(within), span - 1.0) + 0.5;
    vec2 texel = vec2(ivec2(material.x & 0xFFFF, material.x >> 16) + corner + 1) + within;
    return textureLod(atlas, vec3(texel / vec2(textureSize(atlas, 0).xy), (material.z >> 16) & 0xFF), 0.0);
}

vec4 sample_tile() {
    ivec2 size = ivec2(material.y & 0xFFFF, material.y >> 16);
    vec2 across = dFdx(uv) * vec2(size), down = dFdy(uv) * vec2(size);
    float longest = float(max(size.x, size.y));
    float level = 0.5 * log2(clamp(max(dot(across, across), dot(down, down)), 1.0, 1e30));
    level = has(NEAREST) ? 0.0 : min(level, float((floatBitsToInt(longest) >> 23) - 127));
    vec2 at = has(REPEAT) ? fract(uv) : clamp(uv, 0.0, 1.0);
    vec4 texel = sample_level(at, size, int(level));
    if (fract(level) > 0.0) texel = mix(texel, sample_level(at, size, int(level) + 1), fract(level));
    if (has(STORED_TIMES_ALPHA)) texel.rgb /= max(texel.a, 1e-6);
    return texel;
}

#if NEEDS_SOFT
uniform sampler2D scene_depth;

// From 0 where this touches what is in the depth buffer to 1 at its softness in front of it.
float clearance() {
    float softness = intBitsToFloat(material.w);
    float stored = (texelFetch(scene_depth, ivec2(gl_FragCoord.xy), 0).x - gl_DepthRange.near) / gl_DepthRange.diff;
    if (softness == 0.0 || stored == DEPTHS.y) return 1.0;  // Nothing has been drawn there.
    float z = mix(DEPTHS.x, 1.0, stored);
    vec3 ray = FORWARD.w != 0.0 ? FORWARD.xyz : from_eye / dot(from_eye, FORWARD.xyz);
    vec4 surface = z * CLIP_W - CLIP_Z;  // The plane of all points with that depth.
    return clamp(abs(dot(surface, vec4(from_eye, 1.0)) / dot(surface.xyz, ray)) / softness, 0.0, 1.0);
}
#endif

void main() {
    vec4 texel = sample_tile();
    float left = EROSION > 0.0 ? clamp((texel.a - EROSION) / EROSION_EDGE + 1.0 - EROSION, 0.0, 1.0) : 1.0;
    if (left == 0.0) discard;
    float opacity = tint.a * left;
    vec4 color = clamp(texel * vec4(tint.rgb, opacity), 0.0, 1.0);
#if NEEDS_GENERAL
    if (gl_FrontFacing == has(INSIDE_OUT) && !has(TWO_SIDED)) discard;
    if (has(ALPHA_TEST) && color.a < LEAST_TESTED_ALPHA) discard;
#endif
    if (has(FOG)) {
        float depth = FORWARD.w != 0.0 ? dot(from_eye, FORWARD.xyz) : length(from_eye);
        vec3 fog = FOG_COLOR.rgb * (has(PREMULTIPLIED) ? texel.a : 1.0);
        color.rgb = mix(color.rgb, fog, clamp((depth - FOG_RAMP.x) * FOG_RAMP.y, 0.0, 1.0));
    }
    float source = has(PREMULTIPLIED) ? opacity : has(SOURCE_ALPHA) ? color.a : has(SOURCE_INVERSE) ? 1.0 - color.a : 1.0;
    float covered = has(COVERS_ALL) ? 1.0 : has(COVERS_ALPHA) ? color.a : has(COVERS_INVERSE) ? 1.0 - color.a : 0.0;
    result = vec4(color.rgb * source, covered);
#if NEEDS_SOFT
    result *= clearance();
#endif
#if NEEDS_SCREEN
    coverage = has(COVERS_COLOR) ? result : result.aaaa;
    result.a = max(max(coverage.r, coverage.g), coverage.b);
#endif
}
