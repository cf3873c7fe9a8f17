// The radiance cache of a large frame: a hash grid over the surfaces that its paths hit, with cells that grow with
// their distance from the camera. A path that has spread widely enough takes its cell's light, and ends.
//
// - A path must see the point at which the cell was last sampled, so no light crosses a wall, however thin.
// - A path that finds no light just goes on, so a full table or a new view costs time and never shows.
// - Paths vote on where each cell's next sample is taken. That is a whole path, which does not read the cache, so no
//   light lingers by feeding back.
//
// Binder, Fricke and Keller, "Massively Parallel Path Space Filtering", 2019.
#ifndef SHADERS_FRAME_RADIANCE_CACHE_H
#define SHADERS_FRAME_RADIANCE_CACHE_H

#include "shaders/frame/camera.h"
#include "shaders/integrator/path.h"

#define CELLS_A_VIEW 24.0f // From its top to its bottom, at the most.
#define SHORTEST_RAY 0.25f // In cells, from a diffuse lobe. From nearer, a cell's outline would show.
#define BUCKET_SLOTS 4u

#define MOST_TRACED_BOUNCES 64u // Russian roulette has ended nearly all paths by then.

// A power of two.
FN float cell_size_at(ViewAddress view, vec3 position) {
    float least = pixel_width_at(view, 0u, position) * to_float(AT(view, 0).height) / CELLS_A_VIEW;
    return 2.0f * bits_float(float_bits(maxf(least, 1e-20f)) & 0x7f800000u);
}

FN uint cell_at(ShadingPoint sp, float size) {
    uint hash = hash32(float_bits(size) + facing_of(sp.geometric_normal));
    for (int axis = 0; axis < 3; axis++) hash = hash32(hash + float_bits(floorf(sp.origin[axis] / size) + 0.5f));
    return hash;
}

FN bool is_alive(RadianceCache cache, uint slot) { return cache.frame - AT(cache.keys, slot).oldest < cache.lifetime; }

// The slot that holds the cell, or else one that is free for it, or else NONE.
FN uint slot_for_cell(RadianceCache cache, uint cell) {
    uint first = cell % (RADIANCE_SLOTS / BUCKET_SLOTS) * BUCKET_SLOTS, unused = NONE;
    for (uint slot = first; slot < first + BUCKET_SLOTS; slot++) {
        if (AT(cache.keys, slot).cell == cell) return slot;
        if (!is_alive(cache, slot)) unused = slot;
    }
    return unused;
}

FN void vote_for(RadianceCache cache, uint slot, uint index, RadianceRequest request) {
    AT(cache.requests, index) = request;
    uint vote = hash32(index + hash32(cache.frame)) << REQUEST_BITS | (index + 1u);
    if (atomic_max(AT(cache.votes, slot), vote) != 0u) return;
    uint entry = atomic_add(AT(cache.voted_count, 0), 1u);
    AT(cache.voted, entry) = slot;
}

// Whether nothing lies between two points, not even the hole of a cut-out. That takes a third of a shadow ray's code.
// A creature's limbs are no wall to a cell that is as large as they are, and in a crowd they would keep paths long.
FN bool is_clear_between(SceneAddress scene, vec3 from, vec3 to, float cell_size) {
    Ray ray = {from,
               unit_or(to - from, vec3(0.0f, 1.0f, 0.0f)),
               0.0f,
               length(to - from),
               MASK_SHADOW_RAY,
               RAY_ANY_HIT | float_bits(2.0f * cell_size)};
    bool near_non_opaque = false;
    for (uint layer = GEOMETRY_OPAQUE;; layer = GEOMETRY_NON_OPAQUE) {
        if (trace_scene_layer(scene, layer, ray, REF(near_non_opaque)).instance != NONE) return false;
        if (!WITH_TRANSPARENCY || layer == GEOMETRY_NON_OPAQUE) return true;
        if (!near_non_opaque && !has(THE(scene).flags, SCENE_HAS_NON_OPAQUE_MESHES)) return true;
    }
}

// Sets the `cached` light of a path that has come to a vertex from `previous`, if there is any for it. It `is_blurred`
// if no camera sees `previous` itself. `request` is the index by which it may vote, and becomes NONE once it has.
HOT_FN void find_cached_light(FrameArgs args, INOUT(Path) path, vec3 previous, bool is_blurred, INOUT(uint) request) {
    if (DEREF(path).lobe != LOBE_DIFFUSE || DEREF(path).baked.known) return;
    ShadingPoint sp = DEREF(path).sp;
    float size = cell_size_at(args.view, sp.origin), distance = length(previous - sp.origin);
    float spread = DEREF(path).alpha < MIRROR_ALPHA ? 0.0f : DEREF(path).alpha / WIDENED_ALPHA;
    if (!is_blurred && distance * spread < SHORTEST_RAY * size) return;
    RadianceCache cache = AT(AT(args.signals, 0).cache, 0);
    uint cell = cell_at(sp, size), slot = slot_for_cell(cache, cell);
    if (slot == NONE) return;
    bool has_light = is_alive(cache, slot);
    if (has_light) {
        // From back along the path's ray, so that a curved surface does not hide one of its points from another.
        vec3 from = lerp3(sp.origin, previous, minf(0.5f * size / distance, 0.9f));
        DEREF(path).rays += 1u;
        if (!is_clear_between(args.scene, from, unpack3(AT(cache.entries, slot).position), size)) return;
        DEREF(path).cached = unpack3(AT(cache.entries, slot).mean);
    }
    if (DEREF(request) >= MOST_REQUESTS) return;
    RadianceRequest here = {pack3(sp.origin),    cell, pack_direction(sp.geometric_normal), pack_direction(sp.normal),
                            has_light ? 0u : 1u, 0u};
    vote_for(cache, slot, DEREF(request), here);
    DEREF(request) = NONE;
}

// As path_trace(), but ends in the cache where the frame has one.
FN vec3 path_trace_to_cache(FrameArgs args, INOUT(Path) path, BsdfSample bounce, INOUT(uint) request) {
    bool has_cache = !is_null(AT(args.signals, 0).cache);
    vec3 radiance = splat3(0.0f);
    bounce.weight = splat3(1.0f);
    WHILE_IN_STEP(DEREF(path).alive) {
        vec3 previous = DEREF(path).sp.origin;
        bool is_blurred = DEREF(path).depth > 0u && DEREF(path).lobe == LOBE_DIFFUSE;
        vec3 light = path_extend(args.scene, path, bounce);
        if (DEREF(path).alive && has_cache) find_cached_light(args, path, previous, is_blurred, request);
        if (DEREF(path).alive) light += path_next_event(args.scene, path).light;
        if (DEREF(path).alive) bounce = path_sample(DEREF(path));
        radiance += light;
    }
    return radiance;
}

#endif
