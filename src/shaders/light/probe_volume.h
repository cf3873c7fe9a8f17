// Reading the probe volume: irradiance probes at the corners of an octree's cells, interpolated trilinearly.
//
// A probe counts only if a ray reaches it, so nothing leaks through a wall, however thin. A cell lacks the corners that
// it shares with coarser neighbours, and their weight passes to its parent, so light is continuous across levels.
#ifndef SHADERS_LIGHT_PROBE_VOLUME_H
#define SHADERS_LIGHT_PROBE_VOLUME_H

#include "shaders/light/probe_lobes.h"
#include "shaders/light/spherical_harmonics.h"
#include "shaders/material/transparency.h"

#define MAX_PROBE_OCTREE_DEPTH 24

FN vec4 unpack_halves(uint x_y, uint z_w) {
    return vec4(half_to_float(x_y & 0xffffu), half_to_float(x_y >> 16), half_to_float(z_w & 0xffffu),
                half_to_float(z_w >> 16));
}

// `point` and `normal` are in the space of the bake.
FN vec3 read_probe(SceneAddress scene, uint probe, vec3 point, vec3 normal, ShBasis basis) {
    PackedProbes probes = THE(scene).probe_volume.probes;
    PackedLobes lobes = THE(scene).probe_volume.lobes;
    vec3 light = splat3(0.0f), offset = point - unpack3(AT(probes, probe).position);
    for (int i = 0; i < 3 * SH_COEFFICIENTS; i++)
        light[i % 3] += half_to_float(AT(probes, probe).light[i >> 1] >> (16 * (i & 1)) & 0xffffu) * basis.of[i / 3];
    for (uint i = 0u; i < (is_null(lobes) ? 0u : PROBE_LOBES); i++) {
        uint lobe = PROBE_LOBES * probe + i;
        vec4 color = unpack_halves(AT(lobes, lobe).light[0], AT(lobes, lobe).light[1]);
        if (largest(xyz(color)) == 0.0f) break;
        vec4 mean = unpack_halves(AT(lobes, lobe).direction[0], AT(lobes, lobe).direction[1]);
        light += xyz(color) * lobe_correction(xyz(mean), offset * mean[3], normal);
    }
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

FN bool is_probe_visible(SceneAddress scene, vec3 origin, uint probe) {
    vec3 to_probe = transformed(THE(scene).probe_volume.scene_from_bake,
                                unpack3(AT(THE(scene).probe_volume.probes, probe).position)) -
                    origin;
    Ray ray = {origin,     unit_or(to_probe, vec3(0.0f, 1.0f, 0.0f)), 0.0f, length(to_probe), MASK_STATIC_SHADOW,
               RAY_ANY_HIT};
    return trace_transparent(scene, ray, STOP_AT_MOSTLY_OPAQUE).hit.instance == NONE;
}

// Irradiance / pi at `origin`, which is offset from its surface. Outside the volume, the nearest probes are used.
FN vec3 probe_irradiance(SceneAddress scene, vec3 origin, vec3 normal) {
    OctreeCells cells = THE(scene).probe_volume.cells;
    vec3 point =
        min3(max3(transformed(THE(scene).probe_volume.cube_from_scene, origin), splat3(0.0f)), splat3(0.9999999f));
    uint ancestors[MAX_PROBE_OCTREE_DEPTH + 1];
    int depth = 0;
    for (ancestors[0] = 0u; depth < MAX_PROBE_OCTREE_DEPTH && AT(cells, ancestors[depth]).children != 0u; depth++) {
        vec3 half_way = within_cell(point, depth) * 2.0f;
        ancestors[depth + 1] = AT(cells, ancestors[depth]).children + to_uint(half_way[0]) + 2u * to_uint(half_way[1]) +
                               4u * to_uint(half_way[2]);
    }

    normal = normalize(into_basis(axes_from(THE(scene).probe_volume.scene_from_bake), normal));
    ShBasis basis = sh_basis(normal);
    vec3 in_bake = transformed(THE(scene).probe_volume.bake_from_scene, origin);
    vec3 sum = splat3(0.0f), darkest = splat3(FAR_AWAY);
    float total = 0.0f;
    for (float share = 1.0f; depth >= 0 && share > 0.0f; depth--) {
        vec3 within = within_cell(point, depth);
        float missing_weight = 0.0f;
        for (uint corner = 0u; corner < 8u; corner++) {
            vec3 weights = abs3(within + corner_offset(corner) - 1.0f);
            float weight = weights[0] * weights[1] * weights[2];
            uint probe = AT(cells, ancestors[depth]).corners[corner];
            if (probe == NONE) {
                missing_weight += weight;
                continue;
            }
            vec3 light = read_probe(scene, probe, in_bake, normal, basis);
            if (luminance(light) < luminance(darkest)) darkest = light;
            if (!is_probe_visible(scene, origin, probe)) continue;
            sum += light * (share * weight + 1e-9f);
            total += share * weight + 1e-9f;
        }
        if (total > 0.0f) share *= missing_weight;
    }
    // Where no probe is visible, the darkest is used, since it cannot be a leak.
    if (total == 0.0f) return darkest[0] < FAR_AWAY ? darkest * THE(scene).probe_volume.scale : splat3(0.0f);
    return sum * (THE(scene).probe_volume.scale / total);
}

#endif
