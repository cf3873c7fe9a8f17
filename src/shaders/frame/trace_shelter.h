// Kernel: finds whether rain and snow reach the surface of each visibility sample: from straight above, as in a
// courtyard, or driven by the wind. What moves shelters only things that move, so a creature leaves no dry patch.
//
// Shelter has few borders, so a large frame of one sample subsamples it adaptively. It traces a lattice of pixels, and
// then only those between them that they do not settle. The further samples on edges take it from their neighbours.
#ifndef SHADERS_FRAME_TRACE_SHELTER_H
#define SHADERS_FRAME_TRACE_SHELTER_H

#include "shaders/frame/visibility.h"
#include "shaders/light/weathered_ground.h"
#include "shaders/sampling/warps.h"

#define GUST_SLOPE 0.05f // How far a fall strays from its mean direction. That frays the edge of a dry patch.
#define MOST_PASSED 16   // Surfaces of things that move.
#define DIM_SHELTER 0x20000u

// The values of `shelter_step`.
#define SHELTER_EVERYWHERE 0u
#define SHELTER_ON_LATTICE 1u
#define SHELTER_OFF_LATTICE 2u

#define LATTICE_PIXELS 9u     // Of a tile: where its columns and rows 0, 4 and 7 cross.
#define NEIGHBOUR_DEPTH 0.05f // A sample is near another within this share of its distance.

FN vec3 gust_at(SceneAddress scene, vec3 position) {
    Float4Table noise = WEATHER(scene).noise;
    vec2 at = ground_place(scene, position) * 16.0f + position[1] * (8.0f / GROUND_TILE);
    return vec3(tiled_noise(noise, at) - 0.5f, 0.0f, tiled_noise(noise, at + 0.5f) - 0.5f) * (2.0f * GUST_SLOPE);
}

// Not all that is movable does, such as ground that can be dug.
FN bool moves(SceneAddress scene, uint instance) {
    if (is_volume(scene, instance) && VOLUME(scene, INSTANCE(scene, instance).material).part_size > 0.0f) return true;
    return has(INSTANCE(scene, instance).flags, INSTANCE_MOVABLE) &&
           (INSTANCE(scene, instance).moved_in != 0u || !is_null(INSTANCE(scene, instance).previous_vertices));
}

FN bool is_stopped(SceneAddress scene, vec3 origin, vec3 direction, bool by_what_moves) {
    // Where a bake has seen everything, nothing moves.
    bool by_anything = by_what_moves || (!is_null(THE(scene).probe_volumes) && is_null(THE(scene).unbaked_tree));
    Ray ray = {origin, direction, 0.0f, FAR_AWAY, MASK_SHADOW, by_anything ? RAY_ANY_HIT : 0u};
    for (int passed = 0; passed < MOST_PASSED; passed++) {
        TransparentHit traced = trace_transparent(scene, ray, STOP_AT_ANY);
        if (traced.behind_transparency || traced.hit.instance == NONE) return traced.behind_transparency;
        if (by_anything || !moves(scene, traced.hit.instance)) break;
        ray.near = next_distance(traced.hit.distance);
    }
    return true;
}

// An invocation's index within a tile, for a column and a row of the lattice from 0 to 2.
FN uint lattice_point(uint column, uint row) {
    return minu(4u * row, PIXEL_TILE_SIZE - 1u) * PIXEL_TILE_SIZE + minu(4u * column, PIXEL_TILE_SIZE - 1u);
}

// Whether a pixel is on the lattice, or the four round it see its own triangle and agree. It then takes their flag.
FN bool take_from_lattice(FrameArgs args, View view, uint index, uint pixel) {
    uint within = index % TILE_PIXELS, tile = index - within;
    uint column = within % PIXEL_TILE_SIZE / 4u, row = within / PIXEL_TILE_SIZE / 4u, open = 0u;
    bool is_settled = true;
    for (uint i = 0u; i < 4u; i++) {
        uint corner = pixel_of(view, tile + lattice_point(column + (i & 1u), row + (i >> 1)));
        if (corner == pixel) return true;
        is_settled = is_settled && corner != NONE &&
                     AT(args.visibility, corner).instance == AT(args.visibility, pixel).instance &&
                     AT(args.visibility, corner).element == AT(args.visibility, pixel).element;
        if (is_settled && has(AT(args.visibility, corner).flags, SEEN_IN_THE_OPEN)) open++;
    }
    if (is_settled && open == 4u) AT(args.visibility, pixel).flags |= SEEN_IN_THE_OPEN;
    return is_settled && open % 4u == 0u;
}

// By a pixel round it that sees its triangle; or failing that, by any that is near it.
FN bool is_open_by_neighbours(FrameArgs args, View view, VisibilitySample own) {
    uint pixel = own.pixel_coverage >> 4;
    uint x = pixel % view.frame_width - view.left, y = pixel / view.frame_width - view.top;
    bool is_open = false;
    for (uint i = 0u; i < 9u; i++) {
        if (x + i % 3u - 1u >= view.width || y + i / 3u - 1u >= view.height) continue;
        VisibilitySample other = AT(args.visibility, pixel + (i / 3u - 1u) * view.frame_width + i % 3u - 1u);
        if (other.instance == own.instance && other.element == own.element) return has(other.flags, SEEN_IN_THE_OPEN);
        if (fabsf(other.distance - own.distance) < NEIGHBOUR_DEPTH * own.distance)
            is_open = is_open || has(other.flags, SEEN_IN_THE_OPEN);
    }
    return is_open;
}

FN void trace_shelter(FrameArgs args, uint index) {
    SceneAddress scene = args.scene;
    View view = AT(args.view, 0);
    if (args.shelter_step == SHELTER_ON_LATTICE)
        index = index / LATTICE_PIXELS * TILE_PIXELS + lattice_point(index % 3u, index / 3u % 3u);
    VisibilityBuffer visibility = args.layer == 0u ? args.visibility : args.edges;
    uint entry = args.layer == 0u ? pixel_of(view, args.first_index + index) : index;
    if (entry == NONE || AT(visibility, entry).instance == NONE) return;
    VisibilitySample visible = AT(visibility, entry);
    if (args.shelter_step == SHELTER_OFF_LATTICE) {
        if (args.layer != 0u && is_open_by_neighbours(args, view, visible))
            AT(visibility, entry).flags |= SEEN_IN_THE_OPEN;
        if (args.layer != 0u || take_from_lattice(args, view, args.first_index + index, entry)) return;
    }
    Sampler rng = pixel_sampler(view, visible.pixel_coverage >> 4, args.sample_index);
    Hit hit = {visible.instance, visible.element, visible.distance, unpack2(visible.barycentrics)};
    SurfaceInteraction surface =
        surface_hit(scene, hit, camera_ray(view, visible.pixel_coverage >> 4, visible.pixel_coverage, rng).direction);

    vec3 fell_from = unpack3(WEATHER(scene).fell_from), normal = surface.geometric_normal;
    if (dot(surface.normal, fell_from) <= 0.0f && !is_snow_cap(scene, surface, ground_relief(scene, surface.position)))
        return;
    vec3 gust = gust_at(scene, surface.position);
    if (view.samples > 1u) gust += sample_sphere(sample_2d(rng, DIM_SHELTER)) * GUST_SLOPE;
    bool is_driven = fell_from[1] < 1.0f, is_wall = normal[1] < 0.1f;
    for (int turn = is_driven && is_wall ? 1 : 0; turn < (is_driven ? 2 : 1); turn++) {
        vec3 direction = (turn == 0 ? vec3(0.0f, 1.0f, 0.0f) : fell_from) + gust;
        direction += normal * maxf(0.01f - dot(direction, normal), 0.0f);
        if (is_stopped(scene, offset_ray_origin(surface), normalize(direction), moves(scene, hit.instance))) continue;
        AT(visibility, entry).flags |= SEEN_IN_THE_OPEN;
        break;
    }
}

#endif
