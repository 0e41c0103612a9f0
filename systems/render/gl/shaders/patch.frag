#version 330 core
// Writes colour times the source factor, with 1 minus the destination factor as its alpha. The one blend function
// (ONE, ONE_MINUS_SRC_ALPHA) then gives every row of rule D5.

uniform sampler2DArray atlas;
uniform bool orthographic;
uniform vec3 forward;
uniform vec3 fog_color;
uniform vec3 fog_ramp;  // Start, and thickening per metre.

in vec2 uv;
in vec3 from_eye;
in vec4 tint;
flat in vec4 tile;
flat in vec4 factors;
flat in ivec2 page_and_traits;

layout(location = 0) out vec4 result;

const float LEAST_TESTED_ALPHA = 199.5 / 255.0;  // Keeps a texel of 200 however it was rounded.

bool has(int trait) {
    return (page_and_traits.y & trait) != 0;
}

// The layout is that of atlas.py.
vec4 sample_level(vec2 at, int level) {
    ivec2 size = ivec2(tile.zw);
    int above = max(level - 1, 0);
    ivec2 corner = level == 0 ? ivec2(0) : ivec2(size.x + 2, size.y - (size.y >> above) + 3 * above);
    vec2 texel = tile.xy + vec2(corner + 1) + at * vec2(max(size >> level, 1));
    return textureLod(atlas, vec3(texel / vec2(textureSize(atlas, 0).xy), page_and_traits.x), 0.0);
}

vec4 sample_tile() {
    float footprint = max(length(dFdx(uv) * tile.zw), length(dFdy(uv) * tile.zw));
    float level = min(log2(max(footprint, 1.0)), floor(log2(max(tile.z, tile.w) + 0.5)));
    vec2 at = has(REPEAT) ? fract(uv) : clamp(uv, 0.0, 1.0);
    vec4 texel = sample_level(at, int(level));
    if (fract(level) > 0.0) texel = mix(texel, sample_level(at, int(level) + 1), fract(level));
    if (has(PREMULTIPLIED)) texel.rgb /= max(texel.a, 1e-6);
    return texel;
}

void main() {
    vec4 color = clamp(sample_tile() * tint, 0.0, 1.0);
    if (!gl_FrontFacing && !has(TWO_SIDED)) discard;
    if (has(ALPHA_TEST) && color.a < LEAST_TESTED_ALPHA) discard;
    if (has(FOG)) {
        float depth = orthographic ? dot(from_eye, forward) : length(from_eye);
        color.rgb = mix(color.rgb, fog_color, clamp((depth - fog_ramp.x) * fog_ramp.y, 0.0, 1.0));
    }
    vec2 source_and_destination = factors.xz + factors.yw * color.a;
    result = vec4(color.rgb * source_and_destination.x, 1.0 - source_and_destination.y);
}
