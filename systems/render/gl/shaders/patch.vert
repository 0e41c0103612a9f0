#version 330 core
// Draws patches (pairs of triangles) in the order of the draw list. There are no vertex attributes: each vertex
// looks up its item, and through that its particle or part, its look and its geometry.
// Names in capitals that are not declared here are defined by device.py.

uniform usamplerBuffer items;      // instance, look
uniform usamplerBuffer starts;     // The first patch of each item; unused while every item is one patch.
uniform usamplerBuffer instances;  // Particles, then parts: three texels each.
uniform samplerBuffer rotations;   // Of the first particles, then of every part.
uniform samplerBuffer details;     // Styles of the first particles, then details of every part: two texels each.
uniform samplerBuffer scrolls;     // By mesh.
uniform isamplerBuffer looks;      // Look in tables.py.
uniform samplerBuffer vertices;    // VERTEX in geometry.py.

uniform int first_patch, end_patch, item_count, extra_patches;
uniform int particle_count, rotation_count, style_count;
uniform bool orthographic;
uniform mat4 clip;
uniform vec3 particle_shift;  // From the eye to the particles' origin. Parts come relative to the eye.
uniform vec3 right, up, forward;
uniform vec3 ambient, to_light, light_color;

out vec2 uv;
out vec3 from_eye;
out vec4 tint;
flat out vec4 tile;     // x, y, width, height
flat out vec4 factors;  // Source and destination, each as constant and slope.
flat out ivec2 page_and_traits;

const float EPSILON = 0.0002;

struct Instance {
    vec3 position, scale, color, stretch;
    mat3 axes;
    vec2 scroll;
    float translucency, luminosity, diffuse, frame, roll;
};

vec3 unit_or(vec3 v, vec3 otherwise) {
    float size = length(v);
    return size < EPSILON ? otherwise : v / size;
}

mat3 axes_of(vec4 wxyz) {
    float w = wxyz.x, x = wxyz.y, y = wxyz.z, z = wxyz.w;
    return mat3(1.0) + 2.0 * mat3(
        -y * y - z * z, x * y + w * z, x * z - w * y,
        x * y - w * z, -x * x - z * z, y * z + w * x,
        x * z + w * y, y * z - w * x, -x * x - y * y);
}

// Every item has at least one patch, which leaves few places to search: with only quads, one.
int item_of(int patch_index) {
    int low = max(patch_index - extra_patches, 0), high = min(patch_index, item_count - 1);
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (int(texelFetch(starts, middle).x) <= patch_index) low = middle;
        else high = middle - 1;
    }
    return low;
}

Instance fetch_instance(int index) {
    vec2 xy = uintBitsToFloat(texelFetch(instances, 3 * index).xy);
    vec2 z_and_scale = uintBitsToFloat(texelFetch(instances, 3 * index + 1).xy);
    uvec2 translucency_and_mesh = texelFetch(instances, 3 * index + 2).xy;
    Instance it = Instance(
        vec3(xy, z_and_scale.x), vec3(z_and_scale.y), vec3(1.0), vec3(0.0), mat3(1.0), vec2(0.0),
        clamp(uintBitsToFloat(translucency_and_mesh.x), 0.0, 1.0), 0.0, 1.0, 0.0, 0.0);

    int part = index - particle_count;
    if (part >= 0) {
        vec4 first = texelFetch(details, 2 * (style_count + part));
        vec4 second = texelFetch(details, 2 * (style_count + part) + 1);
        it.axes = axes_of(texelFetch(rotations, rotation_count + part));
        it.scale = first.xyz;
        it.luminosity = first.w;
        it.diffuse = second.x;
        it.scroll = second.zw;
        return it;
    }
    it.position += particle_shift;
    it.scroll = texelFetch(scrolls, int(translucency_and_mesh.y & 0xFFFFu)).xy;
    if (index < rotation_count) it.axes = axes_of(texelFetch(rotations, index));
    if (index < style_count) {
        vec4 first = texelFetch(details, 2 * index), second = texelFetch(details, 2 * index + 1);
        it.color = first.rgb;
        it.frame = first.w;
        it.stretch = second.xyz;
        it.roll = second.w;
    }
    return it;
}

vec3 across(vec3 v, vec3 axis) {
    return unit_or(v - dot(v, axis) * axis, vec3(0.0));
}

// Rule D4. `sight` is the direction from the viewer.
mat3 face(int facing, mat3 axes, vec3 sight) {
    if (facing == FACING_SCREEN) return mat3(right, forward, up);
    if (facing == FACING_FIXED) return axes;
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

void main() {
    int patch_index = first_patch + gl_InstanceID * PATCHES_PER_INSTANCE + gl_VertexID / PATCH_VERTICES;
    if (patch_index >= end_patch) {
        gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
        return;
    }
    int item = item_of(patch_index);
    ivec2 instance_and_look = ivec2(texelFetch(items, item).xy);
    Instance it = fetch_instance(instance_and_look.x);

    int look = LOOK_TEXELS * instance_and_look.y;
    ivec4 codes = texelFetch(looks, look);  // first patch, facing, traits, page
    vec4 color = intBitsToFloat(texelFetch(looks, look + 1));
    factors = intBitsToFloat(texelFetch(looks, look + 2));
    vec4 shading = intBitsToFloat(texelFetch(looks, look + 3));  // luminosity, diffuse, middle, per height
    vec3 sort_center = intBitsToFloat(texelFetch(looks, look + 4).xyz);
    tile = vec4(texelFetch(looks, look + 5));
    ivec4 flipbook = texelFetch(looks, look + 6);  // strides, columns, frames

    int within = extra_patches == 0 ? 0 : patch_index - int(texelFetch(starts, item).x);
    int vertex = 2 * ((codes.x + within) * PATCH_VERTICES + gl_VertexID % PATCH_VERTICES);
    vec4 position_and_u = texelFetch(vertices, vertex), normal_and_v = texelFetch(vertices, vertex + 1);

    vec3 local = it.scale * position_and_u.xyz;
    vec3 center = it.position + it.axes * (it.scale * sort_center);
    vec3 sight = orthographic ? forward : unit_or(center, vec3(0.0, 0.0, 1.0));  // Rule D2.
    vec3 along = across(it.stretch, sight);
    mat3 axes;
    if (along == vec3(0.0)) {
        axes = face(codes.y, it.axes, sight);
        if (it.roll != 0.0) axes = rolled(axes, it.roll);
    } else {
        axes = mat3(cross(sight, along), sight, along);
        local.z += dot(it.stretch, along) * (position_and_u.z - shading.z) * shading.w;
    }
    from_eye = it.position + axes * local;
    gl_Position = clip * vec4(from_eye, 1.0);

    // Rule D7. Scaling a normal by the other two scales is the inverse transpose without a division.
    vec3 normal = axes * (normal_and_v.xyz * it.scale.yzx * it.scale.zxy);
    if ((codes.z & TWO_SIDED) != 0 && dot(normal, orthographic ? forward : from_eye) > 0.0) normal = -normal;
    float lit = max(dot(normal, to_light), 0.0) / max(length(normal), 1e-20) * shading.y * it.diffuse;
    float emissive = shading.x > 0.0 ? shading.x : it.luminosity;
    vec3 light = clamp(emissive + ambient + lit * light_color, 0.0, 1.0);
    tint = color * vec4(it.color * light, 1.0 - it.translucency);

    int frame = int(it.frame) % flipbook.w;
    tile.xy += vec2(ivec2(frame % flipbook.z, frame / flipbook.z) * flipbook.xy);
    uv = vec2(position_and_u.w, normal_and_v.w) + it.scroll;
    page_and_traits = ivec2(codes.w, codes.z | (it.scroll == vec2(0.0) ? 0 : REPEAT));
}
