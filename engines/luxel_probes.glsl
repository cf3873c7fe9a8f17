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
