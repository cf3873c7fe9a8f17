// Kernel: one of the rays by which a place for a reflection probe finds the room that it is in.
#ifndef SHADERS_BAKE_SURVEY_SURROUNDINGS_H
#define SHADERS_BAKE_SURVEY_SURROUNDINGS_H

#include "shaders/bake/test_rays.h"
#include "shaders/sampling/warps.h"

#define SURVEY_RAYS 256u

STRUCT(SurveyHit) {
    Float3 normal;  // Toward the ray. Zero for a miss, and for a side that nobody is meant to see.
    float distance; // FAR_AWAY for a miss.
};
DEVICE_ARRAY(SurveyHits, SurveyHit, 16)

STRUCT(SurveyArgs) {
    SceneAddress scene;
    Float4Table places;
    SurveyHits hits; // SURVEY_RAYS a place.
};

FN vec3 survey_direction(uint ray) { return fibonacci_sphere(ray, SURVEY_RAYS); }

FN void survey_surroundings(SurveyArgs args, uint index) {
    vec3 direction = survey_direction(index % SURVEY_RAYS);
    Ray ray = {xyz(unpack4(AT(args.places, index / SURVEY_RAYS))), direction, 0.0f, FAR_AWAY, MASK_SHADOW, 0u};
    Hit hit = trace_transparent(args.scene, ray, STOP_AT_ANY).hit; // A pane bounds a room.
    SurveyHit found = {pack3(splat3(0.0f)), FAR_AWAY};
    if (hit.instance != NONE) {
        SurfaceInteraction surface = surface_hit(args.scene, hit, direction);
        found.distance = hit.distance;
        if (!is_inner_side(args.scene, surface)) found.normal = pack3(surface.geometric_normal);
    }
    AT(args.hits, index) = found;
    count_rays(args.scene, index, 1u);
}

#endif
