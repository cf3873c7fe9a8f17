// Luxel's light probes, for any engine: GLSL 3.30 or ES 3.00, with no dependency. MIT licence.
//
// `table` is the file probes.bin of `luxel export --form pages`, as an RGBA32F texture 1024 wide, with nearest
// filtering. luxel_probes.h gives its layout. Floats must be highp.

vec4 luxel_texel(highp sampler2D table, int address) {
    return texelFetch(table, ivec2(address & 1023, address >> 10), 0);
}

// What to add to the harmonics for a lobe, as a share of its light head on: it takes out their ringing, and aims the
// lobe from the shaded point. `offset` runs from the probe to that point.
float luxel_lobe_correction(vec4 lobe, vec3 offset, vec3 normal) {
    float sharpness = clamp(length(lobe.xyz), 0.5, 1.0), spread = 1.0 - sharpness;
    float cosine = dot(lobe.xyz, normal), cos_angle = 2.0 * sharpness - 1.0;
    float mean_square = cosine * cosine * cos_angle / sharpness + (1.0 - sharpness * cos_angle) / 3.0;
    float in_harmonics = 3.0 / 32.0 + 0.5 * cosine + 15.0 / 32.0 * mean_square;

    vec3 aimed = lobe.xyz / sharpness - offset * lobe.w;
    float squared = dot(aimed, aimed) + 1e-6, penumbra = 1.7 * sqrt(spread);
    cosine = dot(aimed, normal) * sharpness / sqrt(squared);
    float absolute = abs(cosine) < penumbra ? 0.5 * (cosine * cosine / penumbra + penumbra) : abs(cosine);
    return min((1.0 + 4.0 * spread) / (squared + 4.0 * spread), 4.0) * 0.5 * (cosine + absolute) - in_harmonics;
}

// What one probe holds: the visibility in a shadowmask's `channel`, or else the light of `group`, or else all its light.
vec3 luxel_probe_value(highp sampler2D table, int probe, int group, int channel, vec3 point, vec3 n) {
    if (channel >= 0) {
        int masks = int(luxel_texel(table, probe).w), count = int(luxel_texel(table, probe + 1).w);
        if (channel >= 4 * count) return vec3(1.0);
        vec4 mask = luxel_texel(table, masks + (channel >> 2));
        return vec3(mask[channel & 3]);
    }
    int first = group < 0 ? probe : int(luxel_texel(table, probe + 2).w) + 9 * group;
    int lobes = int(luxel_texel(table, group < 0 ? probe + 15 : first).w);
    float harmonics[9] = float[9](0.2820948, 0.4886025 * n.y, 0.4886025 * n.z, 0.4886025 * n.x, 1.0925484 * n.x * n.y,
                                  1.0925484 * n.y * n.z, 0.3153916 * (3.0 * n.z * n.z - 1.0), 1.0925484 * n.x * n.z,
                                  0.5462742 * (n.x * n.x - n.y * n.y));
    vec3 light = vec3(0.0), offset = point - luxel_texel(table, lobes).xyz;
    for (int k = 0; k < 9; k++) light += luxel_texel(table, first + k).rgb * harmonics[k];
    for (int k = lobes + 1; lobes != 0 && k < lobes + 9; k += 2)
        light += luxel_texel(table, k + 1).rgb * luxel_lobe_correction(luxel_texel(table, k), offset, n);
    return max(light, 0.0);
}

// Blends that value from the probes that see a point.
vec3 luxel_probe_blend(highp sampler2D table, vec3 position, vec3 normal, int group, int channel) {
    vec3 point, n;
    for (int i = 0; i < 3; i++) {
        point[i] = dot(luxel_texel(table, i), vec4(position, 1.0));
        n[i] = dot(luxel_texel(table, 3 + i).xyz, normal);
    }
    vec3 inside = clamp(point, 0.0, 0.9999999), unstepped = point;

    int cells[25];
    int depth = 0;
    cells[0] = 6;
    for (; depth < 24; depth++) {
        int children = int(luxel_texel(table, cells[depth] + 2).x);
        if (children == 0) break;
        ivec3 upper = ivec3(fract(inside * float(1 << depth)) * 2.0);
        cells[depth + 1] = children + 3 * (upper.x + 2 * upper.y + 4 * upper.z);
    }

    // The point steps off its surface, which may be a wall itself.
    n = normalize(n);
    point += n * (0.02 / float(1 << depth));

    // The weight of a corner that has no probe passes to the parent cell.
    vec4 sum = vec4(0.0), darkest = vec4(0.0, 0.0, 0.0, 3e38);
    for (float share = 1.0; depth >= 0 && (share > 0.0 || sum.w == 0.0); depth--) {
        vec3 within = fract(inside * float(1 << depth));
        float lacking = 0.0;
        for (int corner = 0; corner < 8; corner++) {
            vec3 nearness = abs(within + vec3(ivec3(corner, corner >> 1, corner >> 2) & ivec3(1)) - 1.0);
            float weight = share * nearness.x * nearness.y * nearness.z, seen = 1.0;
            vec4 corners = luxel_texel(table, cells[depth] + (corner >> 2));
            int probe = int(corners[corner & 3]);
            if (probe == 0) {
                lacking += weight;
                continue;
            }
            for (int k = 9; k < 15; k++) seen = clamp(dot(luxel_texel(table, probe + k), vec4(point, 1.0)), 0.0, seen);
            vec3 light = luxel_probe_value(table, probe, group, channel, unstepped, n);
            sum += vec4(light, 1.0) * ((weight + 1e-4 * share) * seen);
            float luminance = dot(light, vec3(0.2126, 0.7152, 0.0722));
            if (luminance < darkest.w) darkest = vec4(light, luminance);
        }
        share = lacking;
    }
    // Where no probe is seen, the darkest of any level is the best guess, and is no leak.
    return (sum.rgb + 1e-7 * darkest.rgb) / (sum.w + 1e-7);
}

// The light on a surface at `position` that faces `normal`, as irradiance / pi: times albedo, it is the radiance that
// leaves. It lacks what comes straight from lights and the sun. Both arguments are in the space of the baked scene.
vec3 luxel_probe_light(highp sampler2D table, vec3 position, vec3 normal) {
    return luxel_probe_blend(table, position, normal, -1, -1);
}

// One light group's part of that. `group` is an index into the manifest's lightGroups.
vec3 luxel_probe_group_light(highp sampler2D table, vec3 position, vec3 normal, int group) {
    return luxel_probe_blend(table, position, normal, group, -1);
}

// The share of a mixed light that static geometry lets through. `channel` is that light's shadowmaskChannel.
float luxel_probe_shadowmask(highp sampler2D table, vec3 position, vec3 normal, int channel) {
    return luxel_probe_blend(table, position, normal, -1, channel).x;
}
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
// glTF's material model and directional lightmaps as Luxel shades them, for any engine: GLSL 3.30 or ES 3.00, with no
// dependency. MIT licence.
//
// Karis, "Real Shading in Unreal Engine 4", 2013.
// Turquin, "Practical multiple scattering compensation for microfacet models", 2019.

// A surface, from one direction of view. Times irradiance / pi, `diffuse` is the radiance that leaves.
struct LuxelBsdf {
    vec3 diffuse, specular, transmitted; // The albedo of each lobe.
    vec3 f0, f90;                        // The Fresnel term's ends, times all that scales the specular lobe.
    float roughness;
};

// What the GGX lobe reflects if its Fresnel term is 1; if that rises from 0 by Schlick's curve; and if it does so as
// glass's does. They are least-squares fits.
vec3 luxel_dfg(float roughness, float cosine) {
    float x = 1.0 - clamp(cosine, 0.0, 1.0);
    vec4 r = vec4(1.0, roughness, roughness * roughness, roughness * roughness * roughness);
    vec4 c = vec4(1.0, x, x * x, x * x * x * x * x);
    mat4 white = mat4(vec4(0.996, 0.343, -1.16, 0.102), vec4(-0.003, 0.251, -1.319, 1.3),
                      vec4(0.019, -0.844, 1.723, -0.706), vec4(-0.009, -0.677, 3.014, -2.134));
    mat4 schlick = mat4(vec4(0.0, 0.024, -0.057, 0.033), vec4(0.002, -0.566, 1.338, -0.78),
                        vec4(-0.008, 1.692, -3.739, 2.068), vec4(1.022, -2.672, 1.832, -0.108));
    mat4 glass = mat4(vec4(-0.002, 0.021, -0.04, 0.022), vec4(0.032, -0.501, 1.139, -0.672),
                      vec4(0.026, 1.573, -3.636, 2.057), vec4(0.862, -2.516, 2.157, -0.438));
    return clamp(vec3(dot(r, white * c), dot(r, schlick * c), dot(r, glass * c)), 0.0, 1.0);
}

// `dielectric` has the f0 and f90 of what is not metal: 0.04 and 1 by default. `cosine` is of the view to the normal.
LuxelBsdf luxel_bsdf(vec3 base_color, float metallic, float roughness, vec2 dielectric, float transmission,
                     float cosine) {
    vec3 dfg = luxel_dfg(roughness, cosine);
    float rise = mix(dfg.z, dfg.y, metallic);
    vec2 shares = vec2(dfg.x - rise, rise);
    vec3 metal = metallic * (1.0 + base_color * base_color * (1.0 / dfg.x - 1.0)); // With multiple scattering.
    vec3 f0 = base_color * metal + dielectric.x * (1.0 - metallic), f90 = metal + dielectric.y * (1.0 - metallic);
    vec3 under = base_color * ((1.0 - metallic) * (1.0 - dot(dielectric, shares)));
    return LuxelBsdf(under * (1.0 - transmission), f0 * shares.x + f90 * shares.y, under * transmission, f0, f90,
                     roughness);
}

// The specular lobe times the cosine. Times a light's lux, it is the radiance of its highlight.
vec3 luxel_highlight(LuxelBsdf bsdf, vec3 normal, vec3 to_view, vec3 to_light) {
    vec3 halfway = normalize(to_view + to_light), off_normal = cross(normal, halfway);
    float alpha = max(bsdf.roughness * bsdf.roughness, 0.002), squared = alpha * alpha;
    float cos_view = max(dot(normal, to_view), 0.02), cos_light = max(dot(normal, to_light), 0.0);
    float root = alpha / mix(squared, 1.0, dot(off_normal, off_normal));
    float visibility = 0.5 / (cos_light * sqrt(mix(squared, 1.0, cos_view * cos_view)) +
                              cos_view * sqrt(mix(squared, 1.0, cos_light * cos_light)));
    vec3 fresnel = mix(bsdf.f0, bsdf.f90, pow(clamp(1.0 - dot(to_view, halfway), 1e-6, 1.0), 5.0));
    return fresnel * (root * root * visibility * cos_light / 3.1415927);
}

float luxel_direction_response(vec3 mean, vec3 normal) {
    float cosine = dot(mean, normal) / max(length(mean), 1e-6);
    return mix(0.5 + 0.5 * cosine, max(cosine, 0.0), clamp(3.0 * length(mean) - 2.0, 0.0, 1.0)) + 0.02;
}

// What a normal map multiplies a lightmap by. `mean` is 2 RGB - 1 of the page's direction image, and the normals are in
// the space of the bake.
float luxel_bump(vec3 mean, vec3 smooth_normal, vec3 mapped_normal) {
    return min(luxel_direction_response(mean, mapped_normal) / luxel_direction_response(mean, smooth_normal), 4.0);
}
