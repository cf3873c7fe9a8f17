// Which lobes of a G-buffer sample reflect baked light, and which have their light traced.
#ifndef SHADERS_FRAME_LOBE_SHARES_H
#define SHADERS_FRAME_LOBE_SHARES_H

#include "shaders/frame/gbuffer.h"

#define ROUGH_ALPHA 0.25f

// With one sample a pixel, a biased estimate with little noise looks better than an unbiased one.
FN bool is_single_sample(View view) { return view.samples == 1u; }

// The glossy lobes that may reflect the diffuse lobe's irradiance, in place of a ray of their own.
HOT_FN uint rough_lobes(View view, GBufferSample point) {
    if (!is_single_sample(view) || point.far_side) return 0u;
    return bsdf_lobes(point.bsdf) &
           (LOBE_SHEEN | (lobe_alpha(point.bsdf, LOBE_SPECULAR) >= ROUGH_ALPHA ? LOBE_SPECULAR : 0u) |
            (lobe_alpha(point.bsdf, LOBE_CLEARCOAT) >= ROUGH_ALPHA ? LOBE_CLEARCOAT : 0u));
}

HOT_FN uint baked_lobes(View view, GBufferSample point) {
    return point.baked.known ? (bsdf_lobes(point.bsdf) & LOBE_DIFFUSE) | rough_lobes(view, point) : 0u;
}

// The albedo by which the point reflects its baked light.
HOT_FN vec3 baked_albedo(View view, GBufferSample point) {
    return bsdf_albedo(point.bsdf, baked_lobes(view, point)) * (point.occlusion * (1.0f - point.traced_share));
}

// The lobes that each take a path, and sample emitters and the environment.
STRUCT(TracedLobes) {
    uint lobes;
    uint baked;          // Those of which only the point's `traced_share` is traced.
    vec3 diffuse_albedo; // By which the diffuse lobe's path counts.
};

// A path of many bounces is dear, so rough lobes that are weaker than the diffuse one share its path.
HOT_FN bool needs_one_path(View view, GBufferSample point) {
    return view.traces_bounces != 0u &&
           luminance(bsdf_albedo(point.bsdf, rough_lobes(view, point))) < luminance(point.bsdf.diffuse_albedo);
}

HOT_FN TracedLobes traced_lobes(View view, GBufferSample point) {
    TracedLobes traced = {bsdf_lobes(point.bsdf) & (point.far_side ? LOBE_DIFFUSE : REFLECTION_LOBES),
                          baked_lobes(view, point), point.bsdf.diffuse_albedo};
    uint sharing = point.one_path ? rough_lobes(view, point) : 0u;
    traced.lobes &= ~sharing;
    traced.diffuse_albedo += bsdf_albedo(point.bsdf, sharing);
    if (point.traced_share == 0.0f) traced.lobes &= ~traced.baked;
    traced.diffuse_albedo *= point.occlusion * point.traced_share;
    return traced;
}

// What multiplies the traced light of a glossy lobe.
FN float glossy_share(GBufferSample point, TracedLobes traced, uint lobe) {
    return has(traced.lobes, lobe) ? point.occlusion * (has(traced.baked, lobe) ? point.traced_share : 1.0f) : 0.0f;
}

#endif
