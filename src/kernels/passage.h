// Following a ray through cut-outs, blended surfaces and glass, to whatever stops it.
#ifndef KERNELS_PASSAGE_H
#define KERNELS_PASSAGE_H

#include "kernels/surface.h"

#define MAX_LAYERS 64 // Past this many sheer surfaces, a ray is stopped.

STRUCT(Veil) {
    float alpha;  // How much of the surface is there.
    float opaque; // How much of the ray it stops.
    vec3 passed;  // What goes straight on.
};

FN float alpha_from(SceneAddress scene, Corners at, vec4 color) {
    uint flags = FINISH_AT(scene, at).flags;
    if (has(flags, FINISH_CUT_OUT)) return color[3] < FINISH_AT(scene, at).alpha_cutoff ? 0.0f : 1.0f;
    return has(flags, FINISH_BLENDED) ? saturate(color[3]) : 1.0f;
}

FN Veil veil_at(SceneAddress scene, Corners at) {
    float clear = FINISH_AT(scene, at).transmission;
    uint glass_maps = clear > 0.0f ? MAP_BIT(MAP_TRANSMISSION) | MAP_BIT(MAP_METALLIC_ROUGHNESS) : 0u;
    Maps maps = read_maps(scene, sharp_lookup(at), MAP_BIT(MAP_BASE_COLOR) | glass_maps);
    vec4 color = base_color_at(scene, at, maps);
    float alpha = alpha_from(scene, at, color);
    clear *= maps.of[MAP_TRANSMISSION][0] * (1.0f - FINISH_AT(scene, at).metallic * maps.of[MAP_METALLIC_ROUGHNESS][2]);
    Veil veil = {alpha, alpha * (1.0f - clear), splat3(1.0f - alpha) + xyz(color) * (alpha * clear)};
    return veil;
}

STRUCT(Passage) {
    Hit hit;
    vec3 tint;   // Of the surfaces passed on the way.
    bool veiled; // There were some, cut-outs' holes aside.
};

// Where two triangles meet, their distances may differ by a rounding.
FN float just_past(float distance) { return distance * 1.000001f; }

#define NEVER_BY_CHANCE 2.0f
#define PAST_CLEAR_THINGS 0.5f // Only what is more than half opaque stops the ray.
#define ONTO_ANYTHING 0.0f

// With `chance` uniform in [0, 1), a veil stops the ray as often as it is opaque, and the tint allows for that. With
// NEVER_BY_CHANCE only what is wholly opaque does, and the tint is all that the veils pass.
FN Passage follow(SceneAddress scene, Ray ray, float chance) {
    Hit miss = {NONE, 0u, FAR_AWAY, vec2(0.0f, 0.0f)};
    Passage passage = {miss, splat3(1.0f), false};
    bool near_clear = false;
    // The solid parts are layer 0. With one call to trace(), a shader holds one copy of the walk.
    for (int layer = 0;; layer++) {
        Hit hit = cast_in_turn(scene, layer == 0 ? LAYER_SOLID : LAYER_CLEAR, ray, REF(near_clear));
        if (layer == 0) {
            passage.hit = hit;
            if (!near_clear && !has(THE(scene).flags, SCENE_HAS_SHEER_MESHES)) break;
            if (hit.part != NONE && has(ray.flags, RAY_ANY_HIT)) break;
            if (hit.part != NONE) ray.far = hit.distance;
            ray.flags &= ~RAY_ANY_HIT;
            continue;
        }
        if (hit.part == NONE) break;
        Veil veil = veil_at(scene, corners_of(scene, hit.part, hit.element, hit.where));
        if (veil.opaque >= 1.0f || chance < veil.opaque || layer > MAX_LAYERS) {
            passage.hit = hit;
            break;
        }
        passage.tint *= veil.passed;
        passage.veiled = passage.veiled || veil.alpha > 0.0f;
        if (chance < 1.0f) {
            passage.tint *= 1.0f / (1.0f - veil.opaque);
            chance = minf((chance - veil.opaque) / (1.0f - veil.opaque), 0.99999994f);
        }
        ray.near = just_past(hit.distance);
    }
    return passage;
}

// How much light gets from `origin` to `reach` metres along `direction`.
FN vec3 transmittance(SceneAddress scene, vec3 origin, vec3 direction, float reach) {
    Ray ray = {origin, direction, 0.0f, minf(reach, THE(scene).ray_max), MASK_BLOCKS, RAY_ANY_HIT};
    Passage passage = follow(scene, ray, NEVER_BY_CHANCE);
    return passage.hit.part == NONE ? passage.tint : splat3(0.0f);
}

#endif
