#include "scene/light_groups.h"

bool scene_desc_list_group(Context *cx, SceneDesc *desc, const char *name) {
    return !*name || find_group(&desc->groups, name) != NO_GROUP ||
           array_push(cx, &desc->groups, (LightGroup){group_name_from(name), {1, 1, 1}});
}

static void tint(lx_vec3 *color, vec3 weight) { *color = public_from(vec3_from(*color) * weight); }

lx_light weighted_light(const SceneDesc *desc, const LightInstance *light) {
    lx_light weighted = light->light;
    vec3 weight = group_weight(&desc->groups, light_group_index(desc, light));
    tint(&weighted.color, weight);
    tint(&weighted.ground_color, weight);
    return weighted;
}

Environment weighted_environment(const SceneDesc *desc) {
    Environment weighted = desc->environment;
    lx_environment *settings = &weighted.settings;
    vec3 sun = group_weight(&desc->groups, find_group(&desc->groups, SUN_GROUP));
    vec3 sky = group_weight(&desc->groups, find_group(&desc->groups, SKY_GROUP));
    tint(&settings->sun_color, sun);
    tint(&settings->painted_sun, sun);
    tint(&settings->sky_nits, sky);
    tint(&settings->ground_nits, sky);
    tint(&settings->painted_top, sky);
    tint(&settings->painted_horizon, sky);
    return weighted;
}
