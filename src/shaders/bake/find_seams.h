// Kernel: looks past a point on a chart's edge for a surface that carries smoothly on, in any chart of any object.
#ifndef SHADERS_BAKE_FIND_SEAMS_H
#define SHADERS_BAKE_FIND_SEAMS_H

#include "shaders/bake/texel.h"

#define SEAM_REACH 0.02f // Texels of gap or step that a seam may have.
#define SEAM_RAYS 5u

STRUCT(EdgePoint) {
    TrianglePoint point;
    uint flags;    // TEXEL_BACK.
    uint opposite; // The corner that is not on the edge.
    float size;
};
DEVICE_TABLE(EdgePoints, EdgePoint, 4)

// Two places, in texels, that should read the same.
STRUCT(Seam) {
    uint pages[2]; // The second is NONE where the edge is no seam.
    Float2 at[2];
};
DEVICE_ARRAY(Seams, Seam, 8)

STRUCT(FindSeamsArgs) {
    SceneAddress scene;
    EdgePoints edges;
    Seams seams;
};

// The point of the hit's triangle that is nearest to `point`, near enough.
FN SurfacePoint nearest_on(SurfaceInteraction surface, vec3 point) {
    vec3 across = cross(surface.ab, surface.ac), apart = point - surface.position;
    across *= 1.0f / maxf(dot(across, across), 1e-36f);
    SurfacePoint at = surface.at;
    at.barycentrics += vec2(dot(apart, cross(surface.ac, across)), dot(apart, cross(across, surface.ab)));
    at.barycentrics = vec2(saturate(at.barycentrics[0]), saturate(at.barycentrics[1]));
    at.barycentrics *= 1.0f / maxf(at.barycentrics[0] + at.barycentrics[1], 1.0f);
    return at;
}

// Whether a wall stands at an edge, or hovers over it.
FN bool is_walled(SceneAddress scene, SurfaceInteraction here, vec3 outward, float reach, float size) {
    for (uint i = 0u; i < 2u; i++) {
        float height = i == 0u ? reach : maxf(TEST_RAY_HEIGHT * size, reach);
        vec3 above = here.position + here.geometric_normal * height;
        if (trace_segment(scene, above - outward * height, outward * (2.0f * height)).instance != NONE) return true;
    }
    return false;
}

// Whether something such as a rug or a ramp keeps the light from either side of an edge.
FN bool is_either_covered(SceneAddress scene, SurfaceInteraction here, SurfaceInteraction there, float size) {
    for (uint i = 0u; i < 2u; i++) {
        Cover cover = cover_over(scene, here, size);
        if (cover.hides && cover.lift == 0.0f) return true;
        here = there;
    }
    return false;
}

FN void find_seams(FindSeamsArgs args, uint index) {
    SceneAddress scene = args.scene;
    EdgePoint edge = AT(args.edges, index);
    SurfaceInteraction here = surface_of(scene, edge.point, edge.flags);
    Seam seam = {{page_of(scene, here), NONE}, {pack2(page_position(scene, here.at, here.back)), {0.0f, 0.0f}}};
    AT(args.seams, index) = seam;
    count_rays(scene, index, SEAM_RAYS);

    vec3 along = edge.opposite == 0u ? here.ac - here.ab : edge.opposite == 1u ? here.ac : here.ab;
    vec3 inward = edge.opposite == 0u ? -here.ab : edge.opposite == 1u ? here.ab : here.ac;
    vec3 outward = unit_or(cross(along, here.geometric_normal), here.geometric_normal);
    if (dot(outward, inward) > 0.0f) outward = -outward;
    float size = texel_axes(scene, here, edge.size).size, reach = SEAM_REACH * size + 4.0f * here.offset;

    if (is_walled(scene, here, outward, reach, size)) return;
    Hit hit = trace_down(scene, here.position + (here.geometric_normal + outward) * reach, here.geometric_normal,
                         2.5f * reach);
    if (hit.instance == NONE) return;
    SurfaceInteraction there = surface_hit(scene, hit, -here.geometric_normal);
    if (!has_texels(scene, there) || dot(here.normal, there.normal) < SMOOTH_COSINE) return;

    vec2 at = page_position(scene, nearest_on(there, here.position), there.back), apart = at - unpack2(seam.at[0]);
    if (page_of(scene, there) == seam.pages[0] && maxf(fabsf(apart[0]), fabsf(apart[1])) < 0.5f) return;
    here.position -= outward * reach;
    if (is_either_covered(scene, here, there, size)) return;
    AT(args.seams, index).pages[1] = page_of(scene, there);
    AT(args.seams, index).at[1] = pack2(at);
}

#endif
