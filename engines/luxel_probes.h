// Luxel's light probes, for any engine: C99 or C++, with no dependency. MIT licence.
//
// `table` is the file probes.bin of `luxel export --form pages`: little-endian floats, in texels of four. An address
// counts texels, and 0 is none. luxel_probes.glsl reads the same table as a texture.
//
//     0 to 2    The rows that take a point of the scene into the octree's cube, which runs from 0 to 1.
//     3 to 5    The rows that take a normal there. The fourth float of the first is the address of the reflection
//               probes, which luxel_reflections.glsl describes.
//     6         The root cell.
//     A cell    Three texels: the addresses of its 8 corners' probes, x fastest, and of the first of its 8 children.
//     A probe   16 texels: an RGB for each of 9 spherical harmonics; its 6 walls, as planes in the cube's space; and
//               its position in the scene, with the address of its lobes. The fourth floats of the first three texels
//               are the address of its shadowmasks, how many texels those are, and the address of its groups.
//     Groups    9 texels for each light group: its harmonics. The first one's fourth float is the address of its lobes.
//     Lobes     9 texels: the probe's position in the cube; then for each of 4 narrow sources, its mean direction with
//               one over its distance in the cube, and its RGB.
#ifndef LUXEL_PROBES_H
#define LUXEL_PROBES_H

#include <math.h>

static inline float luxel_dot(const float *a, const float *b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
static inline float luxel_clamp(float x, float low, float high) { return x > low ? x < high ? x : high : low; }

// Where a coordinate lies in the cell that holds it, `depth` levels down.
static inline float luxel_within_cell(float x, int depth) {
    float scaled = ldexpf(x, depth);
    return scaled - floorf(scaled);
}

// What to add to the harmonics for a lobe, as a share of its light head on: it takes out their ringing, and aims the
// lobe from the shaded point. `offset` runs from the probe to that point.
static inline float luxel_lobe_correction(const float *lobe, const float *offset, const float *normal) {
    float sharpness = luxel_clamp(sqrtf(luxel_dot(lobe, lobe)), 0.5f, 1), spread = 1 - sharpness, aimed[3];
    float cosine = luxel_dot(lobe, normal), cos_angle = 2 * sharpness - 1;
    float mean_square = cosine * cosine * cos_angle / sharpness + (1 - sharpness * cos_angle) / 3;
    float in_harmonics = 3.0f / 32 + 0.5f * cosine + 15.0f / 32 * mean_square;

    for (int i = 0; i < 3; i++) aimed[i] = lobe[i] / sharpness - offset[i] * lobe[3];
    float squared = luxel_dot(aimed, aimed) + 1e-6f, penumbra = 1.7f * sqrtf(spread);
    cosine = luxel_dot(aimed, normal) * sharpness / sqrtf(squared);
    float absolute = fabsf(cosine) < penumbra ? 0.5f * (cosine * cosine / penumbra + penumbra) : fabsf(cosine);
    return luxel_clamp((1 + 4 * spread) / (squared + 4 * spread), 0, 4) * 0.5f * (cosine + absolute) - in_harmonics;
}

// What one probe holds: the visibility in a shadowmask's `channel`, or else the light of `group`, or else all its
// light.
static inline void luxel_probe_value(const float *table, const float *probe, int group, int channel,
                                     const float point[3], const float n[3], float rgb[3]) {
    if (channel >= 0) {
        rgb[0] = rgb[1] = rgb[2] = channel < 4 * (int)probe[7] ? table[4 * (long)probe[3] + channel] : 1;
        return;
    }
    const float *first = group < 0 ? probe : table + 4 * ((long)probe[11] + 9 * group);
    const float *lobes = table + 4 * (long)(group < 0 ? probe[63] : first[3]);
    const float harmonics[9] = {0.2820948f,
                                0.4886025f * n[1],
                                0.4886025f * n[2],
                                0.4886025f * n[0],
                                1.0925484f * n[0] * n[1],
                                1.0925484f * n[1] * n[2],
                                0.3153916f * (3 * n[2] * n[2] - 1),
                                1.0925484f * n[0] * n[2],
                                0.5462742f * (n[0] * n[0] - n[1] * n[1])};
    rgb[0] = rgb[1] = rgb[2] = 0;
    for (int k = 0; k < 4 && lobes != table; k++) {
        float offset[3] = {point[0] - lobes[0], point[1] - lobes[1], point[2] - lobes[2]};
        float correction = luxel_lobe_correction(lobes + 4 + 8 * k, offset, n);
        for (int i = 0; i < 3; i++) rgb[i] += lobes[8 + 8 * k + i] * correction;
    }
    for (int i = 0; i < 3; i++) {
        for (int k = 0; k < 9; k++) rgb[i] += first[4 * k + i] * harmonics[k];
        rgb[i] = rgb[i] > 0 ? rgb[i] : 0;
    }
}

// Blends that value from the probes that see a point.
static inline void luxel_probe_blend(const float *table, const float position[3], const float normal[3], int group,
                                     int channel, float rgb[3]) {
    static const float luminance[3] = {0.2126f, 0.7152f, 0.0722f};
    float point[3], unstepped[3], inside[3], n[3];
    for (int i = 0; i < 3; i++) {
        point[i] = unstepped[i] = luxel_dot(table + 4 * i, position) + table[4 * i + 3];
        inside[i] = luxel_clamp(point[i], 0, 0.9999999f);
        n[i] = luxel_dot(table + 12 + 4 * i, normal);
    }

    const float *cells[25] = {table + 24};
    int depth = 0;
    for (; depth < 24 && cells[depth][8] > 0; depth++) {
        int child = 0;
        for (int i = 0; i < 3; i++) child |= (luxel_within_cell(inside[i], depth) >= 0.5f) << i;
        cells[depth + 1] = table + 4 * ((long)cells[depth][8] + 3 * child);
    }

    // The point steps off its surface, which may be a wall itself.
    float length = sqrtf(luxel_dot(n, n));
    for (int i = 0; i < 3; i++) {
        n[i] = length > 0 ? n[i] / length : 0;
        point[i] += ldexpf(0.02f * n[i], -depth);
    }

    // The weight of a corner that has no probe passes to the parent cell.
    float sum[3] = {0, 0, 0}, darkest[3] = {0, 0, 0}, least = INFINITY, total = 0;
    for (float share = 1; depth >= 0 && (share > 0 || total == 0); depth--) {
        float lacking = 0;
        for (int corner = 0; corner < 8; corner++) {
            float weight = share, seen = 1, light[3];
            for (int i = 0; i < 3; i++)
                weight *= fabsf(luxel_within_cell(inside[i], depth) + (float)(corner >> i & 1) - 1);
            const float *probe = table + 4 * (long)cells[depth][corner];
            if (probe == table) {
                lacking += weight;
                continue;
            }
            for (int k = 9; k < 15; k++)
                seen = luxel_clamp(luxel_dot(probe + 4 * k, point) + probe[4 * k + 3], 0, seen);
            luxel_probe_value(table, probe, group, channel, unstepped, n, light);
            for (int i = 0; i < 3; i++) sum[i] += light[i] * (weight + 1e-4f * share) * seen;
            total += (weight + 1e-4f * share) * seen;
            if (luxel_dot(light, luminance) >= least) continue;
            least = luxel_dot(light, luminance);
            for (int i = 0; i < 3; i++) darkest[i] = light[i];
        }
        share = lacking;
    }
    // Where no probe is seen, the darkest of any level is the best guess, and is no leak.
    for (int i = 0; i < 3; i++) rgb[i] = (sum[i] + 1e-7f * darkest[i]) / (total + 1e-7f);
}

// The light on a surface at `position` that faces `normal`, as irradiance / pi: times albedo, it is the radiance that
// leaves. It lacks what comes straight from lights and the sun. Both arguments are in the space of the baked scene.
static inline void luxel_probe_light(const float *table, const float position[3], const float normal[3], float rgb[3]) {
    luxel_probe_blend(table, position, normal, -1, -1, rgb);
}

// One light group's part of that. `group` is an index into the manifest's lightGroups.
static inline void luxel_probe_group_light(const float *table, const float position[3], const float normal[3],
                                           int group, float rgb[3]) {
    luxel_probe_blend(table, position, normal, group, -1, rgb);
}

// The share of a mixed light that static geometry lets through. `channel` is that light's shadowmaskChannel.
static inline float luxel_probe_shadowmask(const float *table, const float position[3], const float normal[3],
                                           int channel) {
    float visibility[3];
    luxel_probe_blend(table, position, normal, -1, channel, visibility);
    return visibility[0];
}

#endif
