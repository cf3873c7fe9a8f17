// Luxel's reflection probes, for any engine: GLSL 3.30 or ES 3.00. MIT licence.
//
// It follows luxel_probes.glsl, and this function of yours, which returns a bilinear fetch from the reflection probes'
// image, times its scale:
//
//     vec3 luxel_reflection_image(vec2 uv)
//
// The boxes are in the probes' table, at the address in the fourth float of texel 3:
//
//     0         How many probes there are, the side of a probe's largest level, and the image's width and height.
//     1 to 3    The rows that take a point of the scene into the space of the bake.
//     A probe   6 texels: its position, with its normal bias; its rotation; its box's two corners, measured from that
//               position; and how far it fades beyond each.
//
// Lagarde and Zanuttini, "Local Image-based Lighting with Parallax-corrected Cubemaps", 2012.
// Lagarde and de Rousiers, "Moving Frostbite to Physically Based Rendering", 2014, for distance-based roughness.

vec3 luxel_rotated(vec4 quaternion, vec3 v) {
    return v + 2.0 * cross(quaternion.xyz, cross(quaternion.xyz, v) + quaternion.w * v);
}

// A probe has six octahedral maps, for roughnesses from 0 to 1. The last holds irradiance / pi.
vec3 luxel_reflection_level(vec4 head, int probe, int level, vec3 direction) {
    vec2 at = direction.xz / (abs(direction.x) + abs(direction.y) + abs(direction.z));
    if (direction.y < 0.0) at = (1.0 - abs(at.yx)) * (2.0 * step(0.0, at) - 1.0);
    vec3 square = vec3(1.0 + 0.25 * float(level & 1), 0.25 + 0.25 * float(level >> 1), 0.25);
    if (level < 2) square = level == 0 ? vec3(0.0, 0.0, 1.0) : vec3(1.0, 0.0, 0.5);
    int columns = 2 * int(head.z) / (3 * int(head.y));
    vec2 corner = (vec2(1.5 * float(probe % columns), float(probe / columns)) + square.xy) * head.y;
    return luxel_reflection_image((corner + 0.5 + (0.5 * at + 0.5) * (square.z * head.y - 1.0)) / head.zw);
}

// The prefiltered radiance that a surface reflects, to be multiplied by its specular albedo. The vectors are in the
// space of the baked scene. `light` is what its lightmap or the probes give it, which is all that it can reflect where
// the bake has no reflection probes.
vec3 luxel_reflection(highp sampler2D table, vec3 position, vec3 normal, vec3 reflected, float roughness, vec3 light) {
    int first = int(luxel_texel(table, 3).w);
    if (first == 0) return light;
    vec4 head = luxel_texel(table, first);
    vec3 point, n, r;
    for (int i = 0; i < 3; i++) {
        vec4 row = luxel_texel(table, first + 1 + i);
        point[i] = dot(row, vec4(position, 1.0));
        n[i] = dot(row.xyz, normal);
        r[i] = dot(row.xyz, reflected);
    }
    n = normalize(n);
    r = normalize(r);

    vec3 sum = vec3(0.0), luminance = vec3(0.2126, 0.7152, 0.0722);
    float left = 1.0;
    for (int i = 0; i < int(head.x) && left > 0.0; i++) {
        int box = first + 4 + 6 * i;
        vec4 place = luxel_texel(table, box), rotation = luxel_texel(table, box + 1);
        vec4 inverse_rotation = vec4(-rotation.xyz, rotation.w);
        vec3 low = luxel_texel(table, box + 2).xyz, high = luxel_texel(table, box + 3).xyz;
        vec3 at = luxel_rotated(inverse_rotation, point - place.xyz);
        vec3 biased = at + luxel_rotated(inverse_rotation, n) * place.w;
        vec3 beyond =
            max((low - biased) / luxel_texel(table, box + 4).xyz, (biased - high) / luxel_texel(table, box + 5).xyz);
        float weight = clamp(1.0 - max(beyond.x, max(beyond.y, beyond.z)), 0.0, 1.0);
        if (i == int(head.x) - 1) weight = 1.0; // The last takes what is left.
        if (weight == 0.0) continue;

        // Box projection. The patch that the lobe covers looks narrower from the probe, if that is further from it.
        at = clamp(at, low, high);
        vec3 way = luxel_rotated(inverse_rotation, r);
        vec3 exits = abs(mix(low, high, step(0.0, way)) - at) / max(abs(way), 1e-6);
        float reach = min(exits.x, min(exits.y, exits.z));
        vec3 direction = luxel_rotated(rotation, at + way * reach) + 1e-6 * r;
        float blur = 5.0 * min(roughness * sqrt(reach / length(direction)), 1.0);
        int level = min(int(blur), 4);
        vec3 seen = mix(luxel_reflection_level(head, i, level, direction),
                        luxel_reflection_level(head, i, level + 1, direction), blur - float(level));

        // A surface that is darker than the probe's place reflects less: in proportion if it is rough, and if it is a
        // mirror, only where it is far darker, as in a cupboard.
        float brightness = dot(light, luminance) / max(dot(luxel_reflection_level(head, i, 5, n), luminance), 1e-20);
        sum += seen * (min(brightness * max(4.0 - 6.0 * roughness, 1.0), 1.0) * weight * left);
        left *= 1.0 - weight;
    }
    return sum;
}
