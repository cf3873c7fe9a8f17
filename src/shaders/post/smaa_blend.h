// Kernel: SMAA's blending weights and neighbourhood blending. It searches along the edges round a pixel for their ends,
// infers the straight line that made them, and blends in the neighbour by the area that this line cuts off. Areas are
// computed in place of the paper's tables.
#ifndef SHADERS_POST_SMAA_BLEND_H
#define SHADERS_POST_SMAA_BLEND_H

#include "shaders/post/smaa_edges.h"

#define CORNER_ROUNDING 0.25f
#define SHORTEST_DIAGONAL 4.0f

// Whether there is an edge between a pixel and its neighbour, one along an axis.
FN bool has_edge(SmaaArgs args, vec2 pixel, vec2 toward) {
    int x = to_int(pixel[0] + maxf(toward[0], 0.0f)), y = to_int(pixel[1] + maxf(toward[1], 0.0f));
    if (to_uint(x) >= args.source.width || to_uint(y) >= args.source.height) return false;
    uint edges = AT(args.edges, to_uint(y) * args.source.width + to_uint(x));
    return has(edges, toward[0] != 0.0f ? EDGE_AT_LEFT : EDGE_AT_TOP);
}

STRUCT(EdgeEnd) {
    float distance;           // In whole pixels.
    bool turns_in, turns_out; // The outline goes on into the pixel's own row, or into the neighbour's.
    bool is_corner;
};

FN EdgeEnd search_edge(SmaaArgs args, vec2 pixel, vec2 across, vec2 along) {
    EdgeEnd end = {0.0f, false, false, false};
    for (uint i = 0u; i < args.search_pixels; i++) {
        vec2 at = pixel + along * end.distance;
        end.turns_in = has_edge(args, at, along);
        end.turns_out = has_edge(args, at + across, along);
        if (end.turns_in || end.turns_out || !has_edge(args, at + along, across)) break;
        end.distance += 1.0f;
    }
    end.is_corner = args.corners != 0u && end.turns_in && has_edge(args, pixel + along * end.distance - across, along);
    return end;
}

// The line starts half a pixel deep at an end that turns in, and meets the edge at its middle.
FN float area_from(EdgeEnd near_end, EdgeEnd far_end) {
    bool cuts_in = near_end.turns_in && (!near_end.turns_out || (far_end.turns_out && !far_end.turns_in));
    float run = near_end.distance + far_end.distance + 1.0f;
    float from = minf(near_end.distance, 0.5f * run), to = minf(near_end.distance + 1.0f, 0.5f * run);
    float area = 0.5f * (to - from) * (1.0f - (to + from) / run);
    return !cuts_in ? 0.0f : near_end.is_corner ? area * CORNER_ROUNDING : area;
}

FN float area_across(SmaaArgs args, vec2 pixel, vec2 across) {
    vec2 along = vec2(across[1], across[0]);
    EdgeEnd ahead = search_edge(args, pixel, across, along), behind = search_edge(args, pixel, across, -along);
    return area_from(ahead, behind) + area_from(behind, ahead);
}

// Follows a diagonal from a pixel that has edges toward `a` and `b`. Returns how many steps follow, and the side of the
// triangle that the line cuts from the last: 0 where the shape then swells, and 1 where it recedes.
FN vec2 search_diagonal(SmaaArgs args, vec2 pixel, vec2 a, vec2 b) {
    for (uint i = 0u; i < args.search_pixels; i++) {
        vec2 at = pixel + (a - b) * to_float(i);
        if (!has_edge(args, at + a - b, b)) return vec2(to_float(i), has_edge(args, at - b, a) ? 1.0f : 0.5f);
        if (!has_edge(args, at + a - b, a)) return vec2(to_float(i), 0.0f);
    }
    return vec2(to_float(args.search_pixels), 0.5f);
}

// Negative where the pixel is on no long diagonal.
FN float diagonal_area(SmaaArgs args, vec2 pixel, vec2 a, vec2 b) {
    vec2 ahead = search_diagonal(args, pixel, a, b), behind = search_diagonal(args, pixel, b, a);
    float stairs = ahead[0] + behind[0] + 1.0f;
    return stairs < SHORTEST_DIAGONAL ? -1.0f : 0.5f * square(lerp(ahead[1], behind[1], (ahead[0] + 0.5f) / stairs));
}

// Left, right, up and down.
FN vec2 side_direction(int side) {
    float sense = (side & 1) == 0 ? -1.0f : 1.0f;
    return side < 2 ? vec2(sense, 0.0f) : vec2(0.0f, sense);
}

// How much of the pixel belongs to the neighbour on each side. `sides` has a bit for each that has an edge.
FN vec4 areas_of(SmaaArgs args, vec2 pixel, uint sides) {
    vec4 areas = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    if (args.diagonals != 0u && has(sides ^ sides >> 1, 1u) && has(sides ^ sides >> 1, 4u)) {
        int beside = lowest_bit(sides), over = lowest_bit(sides & 12u);
        float area = diagonal_area(args, pixel, side_direction(beside), side_direction(over));
        if (area >= 0.0f) {
            areas[beside] = areas[over] = 0.5f * area;
            return areas;
        }
    }
    for (; sides != 0u; sides &= sides - 1u)
        areas[lowest_bit(sides)] = area_across(args, pixel, side_direction(lowest_bit(sides)));
    bool sideways = maxf(areas[0], areas[1]) > maxf(areas[2], areas[3]) + 1e-4f; // Rounding must not break a tie.
    return areas * (sideways ? vec4(1.0f, 1.0f, 0.0f, 0.0f) : vec4(0.0f, 0.0f, 1.0f, 1.0f));
}

FN vec4 no_brighter_than(vec4 light, float nits) {
    return with_w(xyz(light) * (nits / maxf(largest(xyz(light)), nits)), light[3]);
}

FN void smaa_blend(SmaaArgs args, uint index) {
    uint x = index % args.source.width, y = index / args.source.width, sides = 0u;
    vec2 pixel = vec2(to_float(x), to_float(y));
    for (int side = 0; side < 4; side++) sides |= has_edge(args, pixel, side_direction(side)) ? 1u << side : 0u;
    vec4 light = unpack4(AT(args.source.pixels, index)), others = vec4(0.0f, 0.0f, 0.0f, 0.0f);
    if (sides != 0u) {
        vec4 areas = areas_of(args, pixel, sides);
        float lost = areas[0] + areas[1] + areas[2] + areas[3];
        for (int side = 0; side < 4; side++) {
            vec2 at = pixel + side_direction(side);
            if (areas[side] > 0.0f)
                others += hdr_texel(args.source, to_int(at[0]), to_int(at[1])) * (areas[side] / lost);
        }
        // Unclamped, a sliver of something far past white would fill the pixel, and the edge would stay aliased.
        float nits = maxf(1.0f / args.exposure, minf(largest(xyz(light)), largest(xyz(others))));
        if (lost > 0.0f) light = no_brighter_than(light, nits) * (1.0f - lost) + no_brighter_than(others, nits) * lost;
    }
    AT(args.target, index) = pack4(light);
}

#endif
