// Kernel: whether light can reach one side of a triangle, by random walks from it.
#ifndef KERNELS_SURVEY_SIDES_H
#define KERNELS_SURVEY_SIDES_H

#include "kernels/feel.h"

#define SURVEY_STEPS 8u

#define SIDE_IS_LIT 1u   // A walk found the sky, a lamp or an emitter.
#define SIDE_IS_ROOMY 2u // A walk got well away, and not inside its own part; so more walks may yet find light.

STRUCT(SurveyedSide) {
    uint part, triangle, back;
    uint findings;
};
DEVICE_ARRAY(SurveyedSides, SurveyedSide, 16)

STRUCT(SurveySidesArgs) {
    SceneAddress scene;
    SurveyedSides sides;
    uint earlier_walks;
    uint first_walk, end_walk; // After those.
    uint padding;
};

// The sky and suns are found by leaving the scene, however dark they are; so changing them changes no layout.
FN bool sees_light(SceneAddress scene, Spot spot, Dice dice, INOUT(uint) rays) {
    uint slots = light_slots(scene, LAMPS_IN_BOUNCE) - (is_null(THE(scene).sky.cdf) ? 0u : 1u);
    for (uint slot = 0u; slot < slots; slot++) {
        if (slot < THE(scene).sun_count && has(AT(THE(scene).lamps, slot).flags, LAMP_SHADOWS)) continue;
        Beam beam = sample_light(scene, spot, slot, LAMPS_IN_BOUNCE, dice).beam;
        if (!(largest(beam.lux) * matt_response(spot, beam) > 0.0f)) continue;
        if (largest(unshadowed(scene, spot, 0.0f, beam, rays)) > 0.0f) return true;
    }
    return false;
}

FN void survey_sides(SurveySidesArgs args, uint index) {
    SceneAddress scene = args.scene;
    SurveyedSide side = AT(args.sides, index);
    uint seed = hash32(hash32(side.part) + 2u * side.triangle + side.back), rays = 0u;
    for (uint number = args.first_walk; number < args.end_walk && !has(side.findings, SIDE_IS_LIT); number++) {
        Dice dice = dice_for(seed, 0u, 0u, args.earlier_walks + number, 0u);
        Surface surface = surface_at(scene, side.part, side.triangle, in_triangle(draw(dice, DRAW_POSITION)));
        if (side.back != 0u) surface = turned_over(surface);
        Walk walk = walk_from(surface);
        for (uint taken = 0u; taken < SURVEY_STEPS && !has(side.findings, SIDE_IS_LIT); taken++) {
            if (sees_light(scene, walk.spot, dice, REF(rays))) side.findings |= SIDE_IS_LIT;
            walk = walk_on(scene, walk, dice);
            dice = next_dice(dice);
            rays++;
            if (walk.stride == FAR_AWAY) side.findings |= SIDE_IS_LIT;
            bool in_own_solid = walk.part == side.part && walk.back && surface.back;
            if (!in_own_solid && length(walk.spot.origin - surface.position) > 0.5f) side.findings |= SIDE_IS_ROOMY;
        }
    }
    AT(args.sides, index).findings = side.findings;
    count_rays(scene, index, rays);
}

#endif
