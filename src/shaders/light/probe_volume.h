// Reading a probe field.
//
// A probe counts only where a ray reaches it, so nothing leaks through a wall, however thin. A cell lacks the corners
// that it shares with coarser neighbours, and their weight passes to its parent, so light is continuous across levels.
#ifndef SHADERS_LIGHT_PROBE_VOLUME_H
#define SHADERS_LIGHT_PROBE_VOLUME_H

#include "shaders/material/transparency.h"

#define HARMONICS 9
#define MAX_PROBE_OCTREE_DEPTH 24

// The real spherical harmonics of bands 0 to 2.
STRUCT(Harmonics) { float of[HARMONICS]; };

FN Harmonics harmonics_at(vec3 direction) {
    float x = direction[0], y = direction[1], z = direction[2];
    Harmonics harmonics = {{0.2820948f, 0.4886025f * y, 0.4886025f * z, 0.4886025f * x, 1.0925484f * x * y,
                            1.0925484f * y * z, 0.3153916f * (3.0f * z * z - 1.0f), 1.0925484f * x * z,
                            0.5462742f * (x * x - y * y)}};
    return harmonics;
}

FN vec3 read_probe(PackedProbes probes, uint probe, Harmonics harmonics) {
    vec3 light = splat3(0.0f);
    for (int i = 0; i < 3 * HARMONICS; i++)
        light[i % 3] +=
            half_to_float(AT(probes, probe).light[i >> 1] >> (16 * (i & 1)) & 0xffffu) * harmonics.of[i / 3];
    return max3(light, splat3(0.0f));
}

FN vec3 corner_offset(uint corner) {
    return vec3(to_float(corner & 1u), to_float(corner >> 1 & 1u), to_float(corner >> 2));
}

// Where a point lies in the cell that holds it, `depth` levels down.
FN vec3 within_cell(vec3 point, int depth) {
    vec3 scaled = point * to_float(1 << depth);
    return scaled - vec3(floorf(scaled[0]), floorf(scaled[1]), floorf(scaled[2]));
}

FN bool reaches_probe(SceneAddress scene, vec3 origin, uint probe) {
    vec3 to_probe = transformed(THE(scene).probe_volume.scene_from_bake,
                                unpack3(AT(THE(scene).probe_volume.probes, probe).position)) -
                    origin;
    Ray ray = {origin,     unit_or(to_probe, vec3(0.0f, 1.0f, 0.0f)), 0.0f, length(to_probe), MASK_STATIC_SHADOW,
               RAY_ANY_HIT};
    return trace_transparent(scene, ray, STOP_AT_MOSTLY_OPAQUE).hit.instance == NONE;
}

// Irradiance / pi at `origin`, which is clear of its surface. Past the field's edge, the nearest probes serve.
FN vec3 probe_light(SceneAddress scene, vec3 origin, vec3 normal) {
    OctreeCells cells = THE(scene).probe_volume.cells;
    vec3 point =
        min3(max3(transformed(THE(scene).probe_volume.cube_from_scene, origin), splat3(0.0f)), splat3(0.9999999f));
    uint descent[MAX_PROBE_OCTREE_DEPTH + 1];
    int depth = 0;
    for (descent[0] = 0u; depth < MAX_PROBE_OCTREE_DEPTH && AT(cells, descent[depth]).children != 0u; depth++) {
        vec3 half_way = within_cell(point, depth) * 2.0f;
        descent[depth + 1] = AT(cells, descent[depth]).children + to_uint(half_way[0]) + 2u * to_uint(half_way[1]) +
                             4u * to_uint(half_way[2]);
    }

    Harmonics harmonics =
        harmonics_at(normalize(into_basis(axes_from(THE(scene).probe_volume.scene_from_bake), normal)));
    vec3 sum = splat3(0.0f), darkest = splat3(FAR_AWAY);
    float total = 0.0f;
    for (float share = 1.0f; depth >= 0 && share > 0.0f; depth--) {
        vec3 within = within_cell(point, depth);
        float lacking = 0.0f;
        for (uint corner = 0u; corner < 8u; corner++) {
            vec3 nearness = abs3(within + corner_offset(corner) - 1.0f);
            float weight = nearness[0] * nearness[1] * nearness[2];
            uint probe = AT(cells, descent[depth]).corners[corner];
            if (probe == NONE) {
                lacking += weight;
                continue;
            }
            PackedProbes probes = THE(scene).probe_volume.probes;
            vec3 light = read_probe(probes, probe, harmonics);
            if (luminance(light) < luminance(darkest)) darkest = light;
            if (!reaches_probe(scene, origin, probe)) continue;
            sum += light * (share * weight + 1e-9f);
            total += share * weight + 1e-9f;
        }
        if (total > 0.0f) share *= lacking;
    }
    // In a nook from which no probe is seen, the darkest is the best guess, and cannot be a leak.
    if (total == 0.0f) return darkest[0] < FAR_AWAY ? darkest * THE(scene).probe_volume.scale : splat3(0.0f);
    return sum * (THE(scene).probe_volume.scale / total);
}

#endif
