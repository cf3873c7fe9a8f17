// What sets voxels apart when they are looked at: ambient occlusion, and water.
#ifndef KERNELS_VOXEL_SHADING_H
#define KERNELS_VOXEL_SHADING_H

#include "kernels/brdf.h"

// The eight cells round the empty one in front of a face each take a share of its light: 0.10 across an edge, and 0.05
// across a corner. Those are means over the face, and the shade is deepest beside the cell that casts it.
FN float voxel_occlusion(SceneAddress scene, Corners at) {
    uint volume = PART(scene, at.part).finish;
    vec2 within = at.where - vec2(floorf(at.where[0]), floorf(at.where[1]));
    VoxelTree near = tree_within(VOLUME(scene, volume).tree, floor_to_ints(point_on_face(at.a, at.where - 1.0f, 0.5f)),
                                 floor_to_ints(point_on_face(at.a, at.where + 1.0f, 0.5f)));
    float taken = 0.0f;
    for (uint i = 0u; i < 9u; i++) {
        vec2 aside = vec2(to_float(to_int(i % 3u) - 1), to_float(to_int(i / 3u) - 1));
        ivec3 cell = floor_to_ints(point_on_face(at.a, at.where + aside, 0.5f));
        uint slot = i == 4u ? 0u : slot_at(near, cell);
        if (slot == 0u || AT(VOLUME(scene, volume).palette, slot).layer != LAYER_SOLID) continue;
        vec2 nearness = (within * 2.0f - 1.0f) * aside + 1.0f;
        taken += (has(i, 1u) ? 0.1f : 0.05f) * nearness[0] * nearness[1];
    }
    return 1.0f - minf(taken, 0.55f) * VOLUME(scene, volume).occlusion;
}

FN Swatch swatch_at(SceneAddress scene, Corners at) {
    return AT(VOLUME(scene, PART(scene, at.part).finish).palette, slot_of(at.a));
}

// Three trains of waves, on the faces that look up.
FN vec3 rippled_normal(SceneAddress scene, Surface surface) {
    if (face_of(surface.at.a) != 2u) return surface.normal;
    float seconds = VOLUME(scene, PART(scene, surface.at.part).finish).seconds;
    float u = surface.at.where[0], v = surface.at.where[1];
    vec2 slope = vec2(0.8f, 0.6f) * (0.06f * cosf(0.28f * u + 0.21f * v + 1.3f * seconds)) +
                 vec2(-0.5f, 0.87f) * (0.04f * cosf(-0.31f * u + 0.53f * v + 1.9f * seconds)) +
                 vec2(0.97f, -0.26f) * (0.025f * cosf(1.1f * u - 0.3f * v + 2.7f * seconds));
    return normalize(surface.normal - normalize(surface.ab) * slope[0] - normalize(surface.ac) * slope[1]);
}

// How much is seen of a bed that lies `metres` along the ray.
FN float seen_through(Swatch water, Surface surface, float metres) {
    return expf(-water.attenuation * metres / length(surface.ab));
}

#endif
