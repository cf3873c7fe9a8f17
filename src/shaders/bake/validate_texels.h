// Kernel: tests a texel's sample points against the geometry round them. It drops those that are hidden or right on a
// wall, and finds in which directions a wall stands between the texel and its neighbours.
//
// It runs again once the light is traced, and finds what is over each texel that has none.
#ifndef SHADERS_BAKE_VALIDATE_TEXELS_H
#define SHADERS_BAKE_VALIDATE_TEXELS_H

#include "shaders/bake/texel.h"

#define WALL_CLEARANCE 0.02f // Texels. Any nearer to a cut, and rounding might put a point on the wrong side of it.
#define HEADROOM_TEXELS 12.0f
#define VALIDATION_RAYS 48u // At most, but for stacks of decals.

// Cuts are the edges of triangles, so only a point near one of those can be on a wall.
FN bool is_on_wall(SceneAddress scene, SurfaceInteraction surface, TexelAxes axes, INOUT(uint) rays) {
    float clearance = WALL_CLEARANCE * axes.size + 2.0f * surface.offset;
    if (distance_to_edge(surface) > clearance) return false;
    for (uint i = 0u; i < 4u; i++) {
        vec3 span = unit_or(has(i, 1u) ? axes.y : axes.x, surface.ab) * clearance;
        vec3 origin = i < 2u ? offset_ray_origin(surface) : test_ray_origin(surface, axes.size);
        DEREF(rays) += 1u;
        if (trace_segment(scene, origin - span, span * 2.0f).instance != NONE) return true;
    }
    return false;
}

// Tests the centre, the four quarters and then the four corners of the texel, which bound its sample disks.
FN uint validate_points(TexelArgs args, uint index, INOUT(uint) rays) {
    SceneAddress scene = args.scene;
    uint flags = AT(args.texels, index).flags, valid = 0u;
    TrianglePoint center = AT(args.texels, index).center;
    SurfaceInteraction middle = surface_of(scene, center, flags);
    TexelAxes axes = texel_axes(scene, middle, AT(args.texels, index).size);
    float lift = 0.0f, center_lift = 0.0f;
    for (uint i = 0u; i < 9u; i++) {
        TrianglePoint point = center;
        SurfaceInteraction surface = middle;
        if (i >= 1u && i < 5u) {
            point = AT(args.texels, index).quarters[i - 1u];
            surface = surface_of(scene, point, flags);
        }
        if (i >= 5u)
            surface.position += axes.x * (has(i, 1u) ? 0.55f : -0.55f) + axes.y * (has(i, 2u) ? 0.55f : -0.55f);
        Cover cover = cover_over(scene, surface, axes.size);
        DEREF(rays) += 1u;
        if (i == 0u) center_lift = cover.lift;
        if (cover.hides) flags |= TEXEL_NEAR_COVER;
        if (!cover.hides) lift = maxf(lift, cover.lift);
        if (cover.hides || i >= 5u || is_on_wall(scene, surface, axes, rays)) continue;
        if (valid == 0u) AT(args.texels, index).center = point;
        valid |= 1u << i;
    }
    for (uint i = 0u; i < 4u; i++)
        if (!has(valid, 2u << i)) AT(args.texels, index).quarters[i] = AT(args.texels, index).center;
    AT(args.texels, index).lift = valid != 0u ? lift : center_lift;
    return valid != 0u ? flags : flags | TEXEL_INVALID;
}

// With authored UVs nothing has been cut, and only a one-sided front tells a dark room from the inside of a solid.
FN bool faces_a_room(SceneAddress scene, SurfaceInteraction met, uint flags) {
    return has(flags, TEXEL_AUTHORED) && !is_drawn_side(scene, turned_over(met));
}

// Two rays past those to the neighbours tell a room from the inside of a solid. One goes straight up. Within a wall
// that stands in a floor that one meets the floor's front, so the other goes almost level.
FN uint find_walls(SceneAddress scene, TexelSample texel, uint first, uint end, INOUT(uint) rays) {
    SurfaceInteraction surface = surface_of(scene, texel.center, texel.flags);
    TexelAxes axes = texel_axes(scene, surface, texel.size);
    uint flags = 0u;
    for (uint dir = first; dir < end; dir++) {
        vec3 span = surface.geometric_normal * 1e14f;
        if (dir < DIRECTIONS) span = span_to_neighbour(scene, surface, axes, texel, dir);
        if (dir > DIRECTIONS) span += unit_or(axes.x + axes.y, surface.ab) * 1e15f;
        Ray ray = {test_ray_origin(surface, axes.size), unit_or(span, surface.ab), 0.0f, length(span), MASK_SHADOW, 0u};
        for (uint crossed = 0u; crossed < 2u; crossed++) {
            Hit hit = trace_transparent(scene, ray, STOP_AT_MOSTLY_OPAQUE).hit;
            DEREF(rays) += 1u;
            if (hit.instance == NONE) break;
            SurfaceInteraction met = surface_hit(scene, hit, ray.direction);
            if (dir >= DIRECTIONS) {
                if (dir == DIRECTIONS && hit.distance > HEADROOM_TEXELS * axes.size) flags |= TEXEL_HEADROOM;
                if (met.back) flags = (flags & ~TEXEL_HEADROOM) | (dir == DIRECTIONS ? TEXEL_UNDER_BACK : 0u);
                break;
            }
            if (crossed == 0u && is_slope(surface, met)) break;
            flags |= 1u << dir;
            if (faces_a_room(scene, met, texel.flags)) break;
            flags ^= TEXEL_FIRST_EXIT << dir; // Set by the first surface, and cleared by a second.
            ray.near = hit.distance + 4.0f * met.offset;
        }
    }
    return flags;
}

FN bool has_light(TexelArgs args, uint index) {
    vec4 sum = pass_term(splat3(0.0f));
    for (uint pass = PASS_DIRECT; pass <= PASS_INDIRECT; pass++)
        sum += unpack4(AT(args.sums, BAKE_PASSES * index + pass));
    return largest(xyz(sum)) > 0.0f;
}

FN void validate_texels(TexelArgs args, uint index) {
    bool inspects = args.purpose == FOR_BLACK_TEXEL;
    if (inspects && has_light(args, index)) return;
    uint rays = 0u, flags = AT(args.features, index).flags;
    if (!inspects) flags = validate_points(args, index, REF(rays)) | TEXEL_TRACED;
    AT(args.features, index).flags = flags | find_walls(args.scene, AT(args.texels, index), inspects ? DIRECTIONS : 0u,
                                                        inspects ? DIRECTIONS + 2u : DIRECTIONS, REF(rays));
    count_rays(args.scene, index, rays);
}

#endif
