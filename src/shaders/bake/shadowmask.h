// What the kernels that bake shadowmasks share. A channel holds the ratio of a mixed light's shadowed light to its
// unshadowed light. So an engine that multiplies its own unshadowed light by it gets what a bake would have.
#ifndef SHADERS_BAKE_SHADOWMASK_H
#define SHADERS_BAKE_SHADOWMASK_H

#include "shaders/light/light_sampling.h"
#include "shaders/light/shadow_rays.h"

// Where a light gives nothing, as outside its cone, its samples weigh alike. The ratio then goes on smoothly, and a
// filter that reads across that edge darkens nothing.
#define LEAST_MASK_WEIGHT 1e-20f

// Of the lights that share a channel, the one whose range is nearest, if that is within `margin`. Or NONE.
FN uint light_of_channel(SceneAddress scene, uint channel, vec3 position, float margin) {
    uint nearest = NONE;
    for (uint i = 0u; i < THE(scene).light_count; i++) {
        if (AT(THE(scene).lights, i).shadowmask_channel != channel) continue;
        GpuLight light = AT(THE(scene).lights, i);
        if (i < THE(scene).directional_count || light.inverse_range == 0.0f) return i;
        float size = light.kind == LIGHT_POINT ? 0.0f : light.half_size.x + light.half_size.y;
        float gap = length(unpack3(light.position) - position) - size - 1.0f / light.inverse_range;
        if (gap <= 0.0f) return i;
        if (gap < margin) nearest = i;
        margin = minf(gap, margin);
    }
    return nearest;
}

// What a sample adds to the two sums of the ratio.
FN vec4 mask_term(float unshadowed, vec3 transmitted) {
    float weight = unshadowed + LEAST_MASK_WEIGHT;
    return vec4(weight * luminance(transmitted), weight, 0.0f, 0.0f);
}

#endif
