// All the lights that a point samples, as one numbered list: the suns, the other lamps, an emitter, the sky.
#ifndef KERNELS_LIGHTS_H
#define KERNELS_LIGHTS_H

#include "kernels/emitters.h"
#include "kernels/lamps.h"
#include "kernels/sky.h"

// Where light is gathered.
STRUCT(Spot) {
    vec3 origin; // Clear of the surface.
    vec3 face, normal;
    uint part; // NONE in free space.
};

FN Spot spot_on(Surface surface) {
    Spot spot = {just_above(surface), surface.face, surface.normal, surface.at.part};
    return spot;
}

// A matt surface's lobe is the cosine about its smooth normal, with what falls beneath the face folded back over it.
// So an open sky lights every facet fully.
FN vec3 sample_matt(Spot spot, vec2 u) {
    vec3 local = in_disc(u) + vec3(0.0f, 0.0f, sqrtf(1.0f - u[0]));
    vec3 direction = from_basis(basis_about(spot.normal), local);
    return dot(direction, spot.face) < 0.0f ? mirrored(direction, spot.face) : direction;
}

FN float matt_density(Spot spot, vec3 direction) {
    if (dot(direction, spot.face) < 0.0f) return 0.0f;
    float folded = dot(mirrored(direction, spot.face), spot.normal);
    return (maxf(dot(direction, spot.normal), 0.0f) + maxf(folded, 0.0f)) * (1.0f / PI);
}

// What a white matt surface sends on of a beam's lux, less the share that its paths find.
FN float matt_response(Spot spot, Beam beam) {
    if (beam.density == 0.0f) return maxf(dot(beam.direction, spot.normal), 0.0f) * (1.0f / PI);
    float density = matt_density(spot, beam.direction);
    return density * mis_weight(beam.density, density);
}

STRUCT(Gathered) {
    vec3 light;
    vec3 toward; // The directions from which it came, each times its luminance.
};

FN Gathered nothing_gathered(void) {
    Gathered nothing = {splat3(0.0f), splat3(0.0f)};
    return nothing;
}

FN Gathered gathered_with(Gathered sum, vec3 light, vec3 direction) {
    sum.light += light;
    sum.toward += direction * luminance(light);
    return sum;
}

// A point that is looked at samples every lamp, up to this many; past that, it chooses this many. A bounce chooses one.
#define LAMPS_IN_VIEW 8u
#define LAMPS_IN_BOUNCE 1u

FN uint lamp_slots(SceneAddress scene, uint most) { return minu(THE(scene).lamp_count, THE(scene).sun_count + most); }

FN uint light_slots(SceneAddress scene, uint most) {
    return lamp_slots(scene, most) + (is_null(THE(scene).emitter_tree) ? 0u : 1u) +
           (is_null(THE(scene).sky.cdf) ? 0u : 1u);
}

FN bool shines_on(SceneAddress scene, Lamp lamp, uint part) {
    bool listed = false;
    for (uint low = lamp.first_listed, high = low + lamp.listed_count; low < high && part != NONE;) {
        uint middle = (low + high) >> 1, entity = AT(THE(scene).listed, middle);
        if (entity == PART(scene, part).entity) listed = true;
        if (entity < PART(scene, part).entity)
            low = middle + 1u;
        else
            high = middle;
    }
    return listed == has(lamp.flags, LAMP_INCLUDES);
}

STRUCT(LightSample) {
    Beam beam;
    uint lamp; // Or NONE.
};

// Summed over the slots, the beams estimate all direct light. `most` is LAMPS_IN_VIEW or LAMPS_IN_BOUNCE.
FN LightSample sample_light(SceneAddress scene, Spot spot, uint slot, uint most, Dice dice) {
    uint suns = THE(scene).sun_count, lamps = lamp_slots(scene, most);
    bool sharp = slot < lamps && !has(THE(scene).flags, SCENE_HAS_NOISY_LAMPS);
    vec2 u = sharp ? vec2(0.5f, 0.5f) : draw(dice, DRAW_LIGHT + slot);
    LightSample light = {no_beam(), NONE};
    if (slot == lamps && !is_null(THE(scene).emitter_tree)) {
        light.beam = sample_emitter(scene, spot.origin, spot.normal, u);
    } else if (slot >= lamps) {
        light.beam = sample_sky(THE(scene).sky, u);
    } else {
        float picks = 1.0f;
        light.lamp = slot;
        if (slot >= suns && lamps < THE(scene).lamp_count) {
            float stratum = (to_float(slot - suns) + draw(dice, DRAW_LAMP_CHOICE)[0]) / to_float(most);
            LightNodes tree = THE(scene).lamp_tree;
            Choice choice = choose_light(tree, spot.origin, spot.normal, minf(stratum, JUST_BELOW_ONE));
            light.lamp = choice.light;
            picks = choice.chance * to_float(most);
        }
        if (light.lamp == NONE) return light;
        Lamp lamp = AT(THE(scene).lamps, light.lamp);
        light.beam = sample_lamp(lamp, spot.origin, spot.normal, THE(scene).softness, u);
        light.beam.lux *= shines_on(scene, lamp, spot.part) ? 1.0f / picks : 0.0f;
    }
    return light;
}

// How much of a beam arrives. `bulge` is from bulge_of(), and matters only to light that grazes the face.
FN vec3 unshadowed(SceneAddress scene, Spot spot, float bulge, Beam beam, INOUT(uint) rays) {
    if (beam.reach == 0.0f) return splat3(1.0f);
    float cosine = dot(beam.direction, spot.face);
    if (cosine <= 0.0f && bulge <= 0.0f) return splat3(0.0f);
    float lift = beam.density == 0.0f ? bulge * saturate(2.0f - 4.0f * cosine) : 0.0f;
    DEREF(rays) += 1u;
    return transmittance(scene, spot.origin + spot.face * lift, beam.direction, beam.reach - lift);
}

#endif
