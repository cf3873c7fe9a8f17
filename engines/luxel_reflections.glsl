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
// Krivanek and Colbert, "Real-time Shading with Filtered Importance Sampling", 2008.
// Dupuy and Benyoub, "Sampling Visible GGX Normals with Spherical Caps", 2023.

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

// A probe's box, along its own axes and from its position.
struct LuxelBox {
    int probe;
    vec4 rotation;
    vec3 low, high;
};

// Box projection: what a ray meets, blurred as by GGX's alpha. A wall that is nearer to the ray's start than to the
// probe is less blurred.
vec3 luxel_reflection_ray(vec4 head, LuxelBox box, vec3 start, vec3 way, float alpha) {
    vec3 exits = abs(mix(box.low, box.high, step(0.0, way)) - start) / max(abs(way), 1e-6);
    float reach = min(exits.x, min(exits.y, exits.z));
    vec3 hit = luxel_rotated(box.rotation, start + way * (reach + 1e-6));
    float blur = 5.0 * sqrt(min(alpha * reach / length(hit), 1.0));
    int level = min(int(blur), 4);
    return mix(luxel_reflection_level(head, box.probe, level, hit),
               luxel_reflection_level(head, box.probe, level + 1, hit), blur - float(level));
}

// Eight rays through GGX's visible normals, each blurred over its share of the lobe. One ray would put all of a wide
// lobe on one wall, and half of it below the horizon.
vec3 luxel_reflection_lobe(vec4 head, LuxelBox box, vec3 start, vec3 normal, vec3 to_view, float alpha) {
    const float GOLDEN_ANGLE = 2.399963, SHARE = 0.21;
    vec3 across = normalize(cross(normal, vec3(0.31, 0.89, 0.33))); // No wall is likely to face that way.
    mat3 frame = mat3(cross(across, normal), across, normal);
    vec3 v = to_view * frame;
    v.z = max(v.z, 0.02);
    vec3 stretched = normalize(vec3(v.xy * alpha, v.z));
    vec4 sum = vec4(0.0);
    for (int k = 0; k < 8; k++) {
        float z = 1.0 - (float(k) + 0.5) / 8.0 * (1.0 + stretched.z), angle = GOLDEN_ANGLE * float(k);
        vec3 h = vec3(sqrt(1.0 - z * z) * vec2(cos(angle), sin(angle)), z) + stretched;
        h = normalize(vec3(h.xy * alpha, h.z));
        vec3 l = reflect(-v, h);
        float up = max(l.z, 1e-6), unmasked = up / (up + sqrt(mix(up * up, 1.0, alpha * alpha)));
        float width = SHARE * (dot(h.xy, h.xy) / alpha + h.z * h.z * alpha);
        sum += unmasked * vec4(luxel_reflection_ray(head, box, start, frame * vec3(l.xy, abs(l.z)), width), 1.0);
    }
    return sum.rgb / sum.w;
}

// How far a point lies outside a box, in units of its fades. It is negative inside.
float luxel_beyond(LuxelBox box, vec3 fade_low, vec3 fade_high, vec3 point) {
    vec3 beyond = max((box.low - point) / fade_low, (point - box.high) / fade_high);
    return max(beyond.x, max(beyond.y, beyond.z));
}

// The prefiltered radiance that a surface reflects, to be multiplied by its specular albedo. The vectors are in the
// space of the baked scene. `light` is what its lightmap or the probes give it, which is all that it can reflect where
// the bake has no reflection probes.
vec3 luxel_reflection(highp sampler2D table, vec3 position, vec3 normal, vec3 to_view, float roughness, vec3 light) {
    int first = int(luxel_texel(table, 3).w);
    if (first == 0) return light;
    vec4 head = luxel_texel(table, first);
    vec3 point, n, v;
    for (int i = 0; i < 3; i++) {
        vec4 row = luxel_texel(table, first + 1 + i);
        point[i] = dot(row, vec4(position, 1.0));
        n[i] = dot(row.xyz, normal);
        v[i] = dot(row.xyz, to_view);
    }
    n = normalize(n);
    v = normalize(v);

    vec3 sum = vec3(0.0), luminance = vec3(0.2126, 0.7152, 0.0722);
    float alpha = max(roughness * roughness, 1e-3), left = 1.0;
    for (int i = 0; i < int(head.x) && left > 0.0; i++) {
        int at = first + 4 + 6 * i;
        LuxelBox box = LuxelBox(i, luxel_texel(table, at + 1), luxel_texel(table, at + 2).xyz,
                                luxel_texel(table, at + 3).xyz);
        vec4 place = luxel_texel(table, at), back = vec4(-box.rotation.xyz, box.rotation.w);
        vec3 fade_low = luxel_texel(table, at + 4).xyz, fade_high = luxel_texel(table, at + 5).xyz;
        vec3 start = luxel_rotated(back, point - place.xyz), facing = luxel_rotated(back, n);

        // A box takes what it holds, and what faces it from close by, as a pane in its reveal does. The last takes all
        // that is left.
        float weight = max(1.0 - luxel_beyond(box, fade_low, fade_high, start + facing * place.w),
                           -16.0 * luxel_beyond(box, fade_low, fade_high, start));
        weight = i == int(head.x) - 1 ? 1.0 : clamp(weight, 0.0, 1.0);
        if (weight == 0.0) continue;
        start = clamp(start, box.low, box.high);
        vec3 seen = luxel_reflection_lobe(head, box, start, facing, luxel_rotated(back, v), alpha);

        // A surface that is darker than the probe's place reflects less: in proportion if it is rough, and if it is a
        // mirror, only where it is far darker, as in a cupboard.
        float brightness = dot(light, luminance) / max(dot(luxel_reflection_level(head, i, 5, n), luminance), 1e-20);
        sum += seen * (min(brightness * max(4.0 - 6.0 * roughness, 1.0), 1.0) * weight * left);
        left *= 1.0 - weight;
    }
    return sum;
}
