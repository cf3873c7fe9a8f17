// Reading probe volumes: irradiance probes at the corners of an octree's cells, interpolated trilinearly.
//
// A probe counts only if a ray reaches it, so nothing leaks through a wall, however thin. A cell lacks the corners that
// it shares with coarser neighbours, and their weight passes to its parent, so light is continuous across levels.
#ifndef SHADERS_LIGHT_PROBE_VOLUME_H
#define SHADERS_LIGHT_PROBE_VOLUME_H

#include "shaders/light/clouds.h"
#include "shaders/light/probe_lobes.h"
#include "shaders/light/probe_volume_search.h"
#include "shaders/light/spherical_harmonics.h"
#include "shaders/material/transparency.h"

#define MAX_PROBE_OCTREE_DEPTH 24
#define OPEN_SHARE \
    0.25f // A point that sees this much of the probes within a neighbour's edge is not walled off from it.

FN vec4 unpack_halves(uint x_y, uint z_w) {
    return vec4(half_to_float(x_y & 0xffffu), half_to_float(x_y >> 16), half_to_float(z_w & 0xffffu),
                half_to_float(z_w >> 16));
}

// `point` and `normal` are in the space of the bake. Ringing may leave the result below zero.
FN vec3 read_probe(PackedProbes probes, PackedLobes lobes, uint probe, vec3 point, vec3 normal, ShBasis basis) {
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
    return light;
}

FN vec3 read_probe_groups(SceneAddress scene, GroupRange groups, bool with_lobes, uint probe, vec3 point, vec3 normal,
                          ShBasis basis, vec3 position) {
    vec3 light = splat3(0.0f);
    for (uint i = groups.first; i < groups.first + groups.count; i++) {
        GroupProbes group = AT(THE(scene).group_probes, i);
        if (!with_lobes) group.lobes = NULL_ARRAY(PackedLobes);
        light += read_probe(group.probes, group.lobes, probe, point, normal, basis) * unpack3(group.weight) *
                 daylight_weight(scene, group.daylight, position);
    }
    return light;
}

FN vec3 corner_offset(uint corner) {
    return vec3(to_float(corner & 1u), to_float(corner >> 1 & 1u), to_float(corner >> 2));
}

// Where a point lies in the cell that holds it, `depth` levels down.
FN vec3 within_cell(vec3 point, int depth) {
    vec3 scaled = point * to_float(1 << depth);
    return scaled - vec3(floorf(scaled[0]), floorf(scaled[1]), floorf(scaled[2]));
}

FN bool is_probe_visible(SceneAddress scene, vec3 origin, vec3 position) {
    vec3 to_probe = position - origin;
    Ray ray = {origin,     unit_or(to_probe, vec3(0.0f, 1.0f, 0.0f)), 0.0f, length(to_probe), MASK_STATIC_SHADOW,
               RAY_ANY_HIT};
    return trace_transparent(scene, ray, STOP_AT_MOSTLY_OPAQUE).hit.instance == NONE;
}

STRUCT(VolumeLight) {
    vec3 light;
    float openness; // 0 where walls hide all the probes within the volume's box.
};

// One volume's light at `position`, by the probes that `origin` sees. Outside the volume, the nearest probes are used.
FN VolumeLight read_probe_volume(SceneAddress scene, uint volume, vec3 position, vec3 origin, vec3 normal) {
    OctreeCells cells = PROBE_VOLUME(scene, volume).cells;
    PackedProbes probes = PROBE_VOLUME(scene, volume).probes;
    PackedLobes lobes = PROBE_VOLUME(scene, volume).lobes;
    GroupRange groups = PROBE_VOLUME(scene, volume).groups;
    vec3 point = min3(max3(transformed(PROBE_VOLUME(scene, volume).cube_from_scene, position), splat3(0.0f)),
                      splat3(0.9999999f));
    uint ancestors[MAX_PROBE_OCTREE_DEPTH + 1];
    int depth = 0;
    for (ancestors[0] = 0u; depth < MAX_PROBE_OCTREE_DEPTH && AT(cells, ancestors[depth]).children != 0u; depth++) {
        vec3 half_way = within_cell(point, depth) * 2.0f;
        ancestors[depth + 1] = AT(cells, ancestors[depth]).children + to_uint(half_way[0]) + 2u * to_uint(half_way[1]) +
                               4u * to_uint(half_way[2]);
    }

    bool is_mean = dot(normal, normal) == 0.0f;
    if (!is_mean) normal = normalize(into_basis(axes_from(PROBE_VOLUME(scene, volume).scene_from_bake), normal));
    ShBasis basis = sh_basis(normal);
    if (is_mean) { // Band 0 is the mean, and lobes do not change it.
        for (int i = 1; i < SH_COEFFICIENTS; i++) basis.of[i] = 0.0f;
        lobes = NULL_ARRAY(PackedLobes);
    }
    vec3 in_bake = transformed(PROBE_VOLUME(scene, volume).bake_from_scene, position);
    vec3 sum = splat3(0.0f), darkest = splat3(FAR_AWAY);
    float total = 0.0f, in_box = 0.0f, visible_in_box = 0.0f;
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
            vec3 light = WITH_GROUPS && groups.first != NONE
                             ? read_probe_groups(scene, groups, !is_mean, probe, in_bake, normal, basis, position)
                             : read_probe(probes, lobes, probe, in_bake, normal, basis);
            light = max3(light, splat3(0.0f));
            vec3 at = unpack3(AT(probes, probe).position);
            if (luminance(light) < luminance(darkest)) darkest = light;
            weight = share * weight + 1e-9f;
            vec3 way = way_into_box(PROBE_VOLUME(scene, volume).low, PROBE_VOLUME(scene, volume).high, at);
            float box_weight = dot(way, way) == 0.0f ? weight : 0.0f;
            in_box += box_weight;
            if (!is_probe_visible(scene, origin, transformed(PROBE_VOLUME(scene, volume).scene_from_bake, at)))
                continue;
            sum += light * weight;
            total += weight;
            visible_in_box += box_weight;
        }
        if (total > 0.0f) share *= missing_weight;
    }
    // Where no probe is visible, the darkest is used, since it cannot be a leak.
    float scale = PROBE_VOLUME(scene, volume).scale;
    VolumeLight read = {darkest[0] < FAR_AWAY ? darkest * scale : splat3(0.0f), 0.0f};
    if (total == 0.0f) return read;
    read.light = sum * (scale / total);
    read.openness = in_box > 0.0f ? saturate(visible_in_box / (OPEN_SHARE * in_box)) : 1.0f;
    return read;
}

// Irradiance / pi at `origin`, which is offset from its surface. The volumes that light it are laid over one another,
// with the smallest on top. A zero normal gives the mean over all normals. A neighbour's light fades out, but not
// through a wall: its outer probes never saw this level.
FN vec3 probe_irradiance(SceneAddress scene, vec3 origin, vec3 normal) {
    NearestVolume nearest = {0u, 0.0f};
    if (!is_null(THE(scene).probe_tree)) nearest = nearest_probe_volume(scene, origin);
    vec3 sum = splat3(0.0f);
    float left = 1.0f;
    uint first = 0u;
    while (left > 0.0f) {
        VolumeChoice choice = next_probe_volume(scene, origin, nearest, first);
        VolumeLight read = read_probe_volume(scene, choice.volume, origin + choice.shift, origin, normal);
        float weight = dot(choice.shift, choice.shift) > 0.0f ? choice.weight * read.openness : 1.0f;
        sum += read.light * (left * weight);
        left *= 1.0f - weight;
        first = choice.volume + 1u;
    }
    return sum;
}

#endif
