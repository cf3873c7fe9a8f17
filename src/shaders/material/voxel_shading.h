// Shading that only voxels have: ambient occlusion from neighbouring cells, and water.
#ifndef SHADERS_MATERIAL_VOXEL_SHADING_H
#define SHADERS_MATERIAL_VOXEL_SHADING_H

#include "shaders/geometry/surface.h"

// Each of the eight cells round the empty one in front of a face occludes a share of its light: 0.10 across an edge,
// and 0.05 across a corner. Those are means over the face, which is darkest beside the occluding cell.
FN float voxel_occlusion(SceneAddress scene, SurfacePoint at) {
    uint volume = INSTANCE(scene, at.instance).material;
    vec2 within = at.barycentrics - vec2(floorf(at.barycentrics[0]), floorf(at.barycentrics[1]));
    VoxelTree near =
        tree_within(VOLUME(scene, volume).tree, floor_to_ints(point_on_face(at.a, at.barycentrics - 1.0f, 0.5f)),
                    floor_to_ints(point_on_face(at.a, at.barycentrics + 1.0f, 0.5f)));
    float occluded = 0.0f;
    for (uint i = 0u; i < 9u; i++) {
        vec2 aside = vec2(to_float(to_int(i % 3u) - 1), to_float(to_int(i / 3u) - 1));
        ivec3 cell = floor_to_ints(point_on_face(at.a, at.barycentrics + aside, 0.5f));
        uint slot = i == 4u ? 0u : slot_at(near, cell);
        if (slot == 0u || AT(VOLUME(scene, volume).palette, slot).layer != GEOMETRY_OPAQUE) continue;
        vec2 nearness = (within * 2.0f - 1.0f) * aside + 1.0f;
        occluded += (has(i, 1u) ? 0.1f : 0.05f) * nearness[0] * nearness[1];
    }
    return 1.0f - minf(occluded, 0.55f) * VOLUME(scene, volume).occlusion;
}

FN GpuPaletteEntry palette_entry_at(SceneAddress scene, SurfacePoint at) {
    return AT(VOLUME(scene, INSTANCE(scene, at.instance).material).palette, slot_of(at.a));
}

FN bool is_water(SceneAddress scene, SurfacePoint at) { return palette_entry_at(scene, at).attenuation > 0.0f; }

// The normal of water: three sine waves, on the faces that look up.
FN vec3 rippled_normal(SceneAddress scene, SurfaceInteraction surface) {
    if (face_of(surface.at.a) != 2u) return surface.normal;
    float seconds = VOLUME(scene, INSTANCE(scene, surface.at.instance).material).seconds;
    float u = surface.at.barycentrics[0], v = surface.at.barycentrics[1];
    vec2 slope = vec2(0.8f, 0.6f) * (0.06f * cosf(0.28f * u + 0.21f * v + 1.3f * seconds)) +
                 vec2(-0.5f, 0.87f) * (0.04f * cosf(-0.31f * u + 0.53f * v + 1.9f * seconds)) +
                 vec2(0.97f, -0.26f) * (0.025f * cosf(1.1f * u - 0.3f * v + 2.7f * seconds));
    return normalize(surface.normal - normalize(surface.ab) * slope[0] - normalize(surface.ac) * slope[1]);
}

// Beer's law, to a bed that lies `distance` along the ray.
FN float water_transmittance(GpuPaletteEntry water, SurfaceInteraction surface, float distance) {
    return expf(-water.attenuation * distance / length(surface.ab));
}

#endif
