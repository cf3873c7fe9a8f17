// Kernel: finds each sample's source, and lists those that trace paths.
#ifndef SHADERS_FRAME_PLAN_PATH_REUSE_H
#define SHADERS_FRAME_PLAN_PATH_REUSE_H

#include "shaders/frame/path_reuse.h"

#define SOURCE_PLANE_DISTANCE 2.0f // In pixels' widths: how far from a sample's plane its source may lie.
#define SOURCE_COSINE 0.8f         // The least between their shading normals.

// The farthest of a sample's surfaces that needs paths: that behind any glass.
FN uint last_needing_paths(FrameArgs args, uint index) {
    uint last = index;
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PATHS)) != NONE; slot = next_slot(args, slot))
        last = slot;
    return last;
}

FN bool can_reuse(FrameArgs args, uint index, uint source) {
    if ((shared_lobes(args, index) & ~shared_lobes(args, source)) != 0u) return false;
    uint own = last_needing_paths(args, index), other = last_needing_paths(args, source);
    vec3 position = channel_vector(args, CHANNEL_POSITION, own);
    float height = dot(channel_vector(args, CHANNEL_POSITION, other) - position, geometric_normal_at(args, own));
    return fabsf(height) <= SOURCE_PLANE_DISTANCE * pixel_width_at(args.view, 0u, position) &&
           dot(shading_normal_at(args, own), shading_normal_at(args, other)) >= SOURCE_COSINE;
}

// The sample that has a turn in the block of `index`. Each frame starts with another.
FN uint sample_in_turn(FrameArgs args, uint index, uint turn) {
    uint bits = AT(args.view, 0).reuse_bits, width = 1u << block_width_bits(bits),
         height = 1u << block_height_bits(bits);
    uint place = 5u * (turn + AT(args.view, 0).seed + args.sample_index + hash32(block_of(args, index)));
    uint corner = index & ~(width - 1u + (height - 1u) * PIXEL_TILE_SIZE);
    return corner + (place & (width - 1u)) + (place >> block_width_bits(bits) & (height - 1u)) * PIXEL_TILE_SIZE;
}

FN void plan_path_reuse(FrameArgs args, uint index) {
    if (PATH_KINDS(args, index) == 0u) return;
    // A sample follows the earliest that suits it, which may follow one earlier still.
    uint source = index, turn = 0u;
    bool is_first = true;
    for (uint other; (other = sample_in_turn(args, index, turn++)) != source;) {
        if (PATH_KINDS(args, other) == 0u) continue;
        is_first = false;
        if (!can_reuse(args, source, other)) continue;
        source = other;
        turn = 0u;
    }
    PATH_SOURCE(args, index) = source << 1 | (is_first ? FIRST_OF_BLOCK : 0u);
    list_for_paths(args, index, PATH_KINDS(args, index) & (source == index ? NONE : PATH_MIRROR));
}

#endif
