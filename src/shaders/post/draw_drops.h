// Kernel: draws each drop as a soft streak, where nothing opaque lies before it. A pixel keeps the drop that covers
// most of it, which does not depend on the order in which they are drawn.
#ifndef SHADERS_POST_DRAW_DROPS_H
#define SHADERS_POST_DRAW_DROPS_H

#include "shaders/post/drops.h"

#define OPAQUE_DROP to_float((1u << (32u - DROP_BITS)) - 1u)

// It walks the streak's longer axis, and its lanes take turns at the steps.
FN void draw_drops(DropArgs args, uint invocation) {
    uint index = invocation >> args.lane_bits, lanes = 1u << args.lane_bits;
    if (AT(args.drops, index).opacity <= 0.0f) return;
    Drop drop = AT(args.drops, index);
    View view = AT(args.view, 0);
    bool is_steep = fabsf(drop.tail.y - drop.head.y) > fabsf(drop.tail.x - drop.head.x);
    vec3 head = is_steep ? vec3(drop.head.y, drop.head.x, 0.0f) : vec3(drop.head.x, drop.head.y, 0.0f);
    vec3 streak = (is_steep ? vec3(drop.tail.y, drop.tail.x, 0.0f) : vec3(drop.tail.x, drop.tail.y, 0.0f)) - head;
    vec2 low = is_steep ? vec2(to_float(view.top), to_float(view.left)) : vec2(to_float(view.left), to_float(view.top));
    vec2 high = low + (is_steep ? vec2(to_float(view.height), to_float(view.width))
                                : vec2(to_float(view.width), to_float(view.height)));

    float reach = drop.radius + 0.5f, squared = maxf(dot(streak, streak), 1e-6f);
    float slope = streak[0] != 0.0f ? streak[1] / streak[0] : 0.0f, half_width = reach * sqrtf(1.0f + square(slope));
    float first = floorf(maxf(head[0] + minf(streak[0], 0.0f) - reach, low[0])) + to_float(invocation & (lanes - 1u));
    float last = minf(head[0] + maxf(streak[0], 0.0f) + reach, high[0]);
    for (int along = to_int(first); to_float(along) < last; along += to_int(lanes)) {
        float middle = head[1] + slope * (to_float(along) + 0.5f - head[0]), end = minf(middle + half_width, high[1]);
        for (int across = to_int(maxf(middle - half_width, low[1])); to_float(across) < end; across++) {
            vec3 offset = vec3(to_float(along) + 0.5f, to_float(across) + 0.5f, 0.0f) - head;
            float t = saturate(dot(offset, streak) / squared);
            float edge = (reach - length(offset - streak * t)) / maxf(0.7f * drop.radius, 1.0f);
            float taper = squared > square(8.0f * reach) ? saturate(6.0f * t * (1.0f - t)) : 1.0f;
            uint opacity = to_uint(drop.opacity * saturate(edge) * taper * OPAQUE_DROP);
            if (opacity == 0u) continue;
            uint pixel = to_uint(is_steep ? along : across) * view.frame_width + to_uint(is_steep ? across : along);
            if (AT(args.visibility, pixel).distance > drop.distance)
                atomic_max(AT(args.strongest, pixel), opacity << DROP_BITS | index);
        }
    }
}

#endif
