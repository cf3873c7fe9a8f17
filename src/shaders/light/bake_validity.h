// How far a point's baked light still holds, beside the things that no bake saw: movable objects, and all that has come
// since. It estimates, generously and with no rays, by what share they could change the light there.
//
// Frames trace the light where that share is large. Baked and traced light estimate the same truth, so a blend of them
// shows no border.
#ifndef SHADERS_LIGHT_BAKE_VALIDITY_H
#define SHADERS_LIGHT_BAKE_VALIDITY_H

#include "shaders/light/lightmap.h"
#include "shaders/light/many_lights.h"

#define UNSEEN_CHANGE 0.015f  // What one object may change and be ignored.
#define TRACED_CHANGE 0.04f   // With this much more from all of them, baked light is not used at all.
#define BOUNCED_SHARE 0.5f    // Of a light's light.
#define MOST_NODE_VISITS 512u // Past this, tracing the light costs less than asking whether to.

STRUCT(ChangeEstimate) {
    float share;
    uint visits;
};

FN bool is_decided(ChangeEstimate change) { return change.share >= TRACED_CHANGE || change.visits >= MOST_NODE_VISITS; }

// What nearby objects hide of a point's hemisphere, and what they add to its `lux`.
FN ChangeEstimate change_from_nearby(SceneAddress scene, vec3 point, float lux) {
    ChangeEstimate change = {maxf(BOUNCED_SHARE * THE(scene).unbaked_lux / lux - UNSEEN_CHANGE, 0.0f), 0u};
    BoxNodes tree = THE(scene).unbaked_tree;
    for (uint at = is_null(tree) ? NONE : 0u; at != NONE && !is_decided(change); change.visits++) {
        BoxNode node = AT(tree, at);
        bool within = box_holds(node, point);
        at = next_box(node, within);
        if (!within || !is_leaf_box(node)) continue;
        UnbakedObject object = AT(THE(scene).unbaked, node.item);
        float distance = length(way_into_box(object.low, object.high, point));
        float added = object.candela * saturate(1.0f - distance / object.reach) / lux;
        change.share += maxf((object.area / PI + added) / maxf(square(distance), 1e-20f) - UNSEEN_CHANGE, 0.0f);
    }
    return change;
}

// Adds the share of a point's `lux` that comes from a light, if an object's bounding sphere may shadow that.
FN ChangeEstimate change_from_shadows(SceneAddress scene, ShadingPoint sp, float lux, GpuLight light,
                                      ChangeEstimate change) {
    float share = estimate_lux(light, sp) / lux - UNSEEN_CHANGE;
    if (share <= 0.0f || light.kind == LIGHT_HEMISPHERE || !has(light.flags, LIGHT_CASTS_SHADOWS)) return change;
    bool is_distant = light.kind == LIGHT_DIRECTIONAL;
    vec3 toward = is_distant ? -unpack3(light.forward) : unpack3(light.position) - sp.origin;
    float far = is_distant ? FAR_AWAY : length(toward);
    float spread =
        is_distant ? sine_from(1.0f - light.half_size.x) : (light.half_size.x + light.half_size.y) / maxf(far, 1e-20f);
    toward = unit_or(toward, sp.normal);
    vec3 inverse = inverse_direction(toward);
    BoxNodes tree = THE(scene).unbaked_tree;
    for (uint at = 0u; at != NONE && !is_decided(change); change.visits++) {
        BoxNode node = AT(tree, at);
        bool crossed = box_is_crossed(node, sp.origin, inverse, 0.0f, far);
        at = next_box(node, crossed);
        if (!crossed || !is_leaf_box(node) || AT(THE(scene).unbaked, node.item).area == 0.0f) continue;
        vec3 low = unpack3(AT(THE(scene).unbaked, node.item).low),
             high = unpack3(AT(THE(scene).unbaked, node.item).high);
        vec3 to_centre = (low + high) * 0.5f - sp.origin;
        float along = clampf(dot(to_centre, toward), 0.0f, far), radius = 0.5f * length(high - low) + along * spread;
        change.share += minf(share, TRACED_CHANGE) *
                        (1.0f - smooth_step(radius, 1.5f * radius, length(to_centre - toward * along)));
    }
    return change;
}

// From 0 to 1. Where `baked` is of probes and has not been read, any light that is unbaked counts for much.
FN float bake_validity(SceneAddress scene, ShadingPoint sp, BakedLight baked) {
    if (is_null(THE(scene).unbaked_tree) && THE(scene).unbaked_lux == 0.0f) return 1.0f;
    float lux = maxf(PI * luminance(baked.light), 1e-10f);
    ChangeEstimate change = change_from_nearby(scene, sp.origin, lux);

    // Lightmaps hold direct light too: that of the directional lights, and then of those whose range holds the point.
    bool may_be_shadowed = baked.bake != NONE && !is_null(THE(scene).unbaked_tree);
    uint directional = may_be_shadowed ? THE(scene).directional_count : 0u;
    uint at = may_be_shadowed && !is_null(THE(scene).range_tree) ? 0u : NONE;
    for (uint step = 0u; (step < directional || at != NONE) && !is_decided(change); step++, change.visits++) {
        uint light = step;
        if (step >= directional) {
            BoxNode node = AT(THE(scene).range_tree, at);
            bool within = box_holds(node, sp.origin);
            light = within && is_leaf_box(node) ? node.item : NONE;
            at = next_box(node, within);
        }
        if (light != NONE && already_baked(scene, baked, light))
            change = change_from_shadows(scene, sp, lux, AT(THE(scene).lights, light), change);
    }
    return is_decided(change) ? 0.0f : 1.0f - change.share / TRACED_CHANGE;
}

#endif
