#include "scene/baked_environment.h"

#define SAME_RADIANS 0.002f

static bool is_same_light(lx_vec3 color, float factor, lx_vec3 other_color, float other_factor) {
    return is_as_baked(vec3_from(color) * factor, vec3_from(other_color) * other_factor);
}

static bool is_same_direction(const Affine *world_from_bake, vec3 baked, vec3 now) {
    return length(unit_or(affine_vector(world_from_bake, baked), baked) - unit_or(now, now)) <= SAME_RADIANS;
}

static bool is_bakeable(const lx_environment *sun) {
    return sun->sun_lux > 0 && sun->sun_mode != LX_LIGHT_MODE_REALTIME;
}

static bool has_sun(const lx_environment *then, const lx_environment *now, const Affine *world_from_bake) {
    if (!is_bakeable(then)) return !is_bakeable(now);
    if (!is_same_light(then->sun_color, then->sun_lux, now->sun_color, now->sun_lux)) return false;
    return (radians_from(fabsf(then->sun_radius_degrees - now->sun_radius_degrees)) <= SAME_RADIANS &&
            is_same_direction(world_from_bake, vec3_from(then->toward_sun), vec3_from(now->toward_sun)));
}

static vec3 sky_axis(const lx_environment *settings) {
    float radians = radians_from(settings->sky_rotation_degrees);
    return vec3(cosf(radians), 0, -sinf(radians));
}

static bool has_sky(const lx_environment *then, const Environment *environment, const Affine *world_from_bake) {
    const lx_environment *now = &environment->settings;
    if (!is_same_light(then->sky_nits, then->sky_intensity, now->sky_nits, now->sky_intensity)) return false;
    bool is_upright = is_same_direction(world_from_bake, vec3(0, 1, 0), vec3(0, 1, 0));
    if (environment->sky) return is_upright && is_same_direction(world_from_bake, sky_axis(then), sky_axis(now));
    return (is_upright || !now->has_ground) &&
           is_same_light(then->has_ground ? then->ground_nits : then->sky_nits, then->sky_intensity,
                         now->has_ground ? now->ground_nits : now->sky_nits, now->sky_intensity);
}

bool bake_has_environment(const BakedLighting *bake, const Affine *world_from_bake, const Environment *environment) {
    const lx_environment *then = &bake->environment.settings;
    return (bake->options.has_sky || has_sky(then, environment, world_from_bake)) &&
           has_sun(then, &environment->settings, world_from_bake);
}
