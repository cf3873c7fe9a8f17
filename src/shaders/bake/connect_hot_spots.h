// Kernel: samples a hot spot from a pilot as if it were a light, to learn which of them light that place.
#ifndef SHADERS_BAKE_CONNECT_HOT_SPOTS_H
#define SHADERS_BAKE_CONNECT_HOT_SPOTS_H

#include "shaders/bake/guide_args.h"

FN void connect_hot_spots(GuideArgs args, uint index) {
    uint pilot = index / PILOT_CONNECTIONS;
    vec3 origin = unpack3(AT(args.pilots, pilot).origin), normal = unpack3(AT(args.pilots, pilot).normal);
    Sampler rng = sampler_for(hash32(args.seed + pilot), 0u, 0u, index % PILOT_CONNECTIONS, 0u);
    LightNodes tree = args.hot_spot_tree;
    LightChoice choice = light_tree_sample(tree, origin, normal, sample_2d(rng, DIM_LIGHT_CHOICE)[0]);
    if (choice.light == NONE) return;

    HotSpot spot = AT(args.hot_spots, choice.light);
    vec3 to_spot = unpack3(spot.position) - origin, direction = unit_or(to_spot, normal);
    float cosines = maxf(dot(direction, normal), 0.0f) * maxf(-dot(direction, unpack3(spot.normal)), 0.0f);
    if (cosines == 0.0f) return;
    float form_factor = cosines * spot.area / (PI * dot(to_spot, to_spot) + spot.area);
    float passed = luminance(transmittance(args.scene, origin, direction, 0.999f * length(to_spot)));
    Connection connection = {choice.light,
                             passed * spot.radiance * form_factor / (choice.pmf * to_float(PILOT_CONNECTIONS))};
    AT(args.connections, index) = connection;
    count_rays(args.scene, index, 1u);
}

#endif
