// From one light of a description to what kernels know of it.
#include "gpu_scene/kernel_features.h"
#include "gpu_scene/store.h"

static GpuLight gpu_light_from(const lx_light *light, const Affine *transform, uint32_t bake) {
    vec3 forward = unit_or(affine_vector(transform, vec3(0, 0, 1)), vec3(0, 0, 1));
    vec3 right = affine_vector(transform, vec3(1, 0, 0));
    GpuLight gpu_light = {.position = pack3(affine_point(transform, splat3(0))),
                          .kind = LIGHT_POINT,
                          .forward = pack3(forward),
                          .flags = (light->cast_shadows ? LIGHT_CASTS_SHADOWS : 0) |
                                   (light->mode == LX_LIGHT_MODE_MIXED ? LIGHT_MIXED : 0),
                          .strength = pack3(light_color(light) * light->intensity),
                          .bake = bake,
                          .right = pack3(unit_or(right - forward * dot(right, forward), basis_about(forward).x)),
                          .inverse_range = light->range > 0 ? 1 / light->range : 0,
                          .half_size = {light->radius, light->radius},
                          .cone_offset = 1,
                          .halo_radius =
                              light->type == LX_LIGHT_POINT || light->type == LX_LIGHT_SPOT ? light->glow : 0};
    switch (light->type) {
    case LX_LIGHT_DIRECTIONAL:
        gpu_light.kind = LIGHT_DIRECTIONAL;
        gpu_light.half_size.x = cone_height(light->radius);
        break;
    case LX_LIGHT_POINT: break;
    case LX_LIGHT_SPOT: { // As KHR_lights_punctual suggests.
        float outer = cosf(radians_from(light->spot_degrees / 2));
        gpu_light.cone_scale = 1 / maxf(cosf(radians_from(light->spot_inner_degrees / 2)) - outer, 1e-4f);
        gpu_light.cone_offset = -outer * gpu_light.cone_scale;
        break;
    }
    case LX_LIGHT_RECTANGLE:
        gpu_light.kind = LIGHT_RECTANGLE;
        gpu_light.half_size = (Float2){light->width / 2, light->height / 2};
        break;
    case LX_LIGHT_DISC: gpu_light.kind = LIGHT_DISK; break;
    case LX_LIGHT_HEMISPHERIC:
        gpu_light.kind = LIGHT_HEMISPHERE;
        gpu_light.forward = pack3(affine_vector(transform, vec3(0, 1, 0)));
        gpu_light.position =
            pack3(vec3(light->ground_color.x, light->ground_color.y, light->ground_color.z) * light->intensity);
        break;
    }
    return gpu_light;
}

// 1 for a light whose strength is not a radiance.
static float area_of(const GpuLight *gpu_light) {
    float quarter = gpu_light->half_size.x * gpu_light->half_size.y;
    return gpu_light->kind == LIGHT_RECTANGLE ? 4 * quarter : gpu_light->kind == LIGHT_DISK ? PI * quarter : 1;
}

float light_power(const GpuLight *gpu_light) {
    if (gpu_light->kind == LIGHT_HEMISPHERE)
        return luminance(unpack3(gpu_light->strength) + unpack3(gpu_light->position));
    return luminance(unpack3(gpu_light->strength)) * area_of(gpu_light);
}

static bool add_profile(Context *cx, GpuScene *scene, const LightProfile *profile, GpuLight *gpu_light) {
    float candela = light_profile_candela(profile, unpack3(gpu_light->forward));
    vec3 strength = unpack3(gpu_light->strength) * candela / maxf(area_of(gpu_light), 1e-30f);
    gpu_light->strength = pack3(min3(strength, splat3(FAR_AWAY)));
    return scene_borrow(cx, scene, profile, profile->web.at, profile->web.count * sizeof(float), &gpu_light->profile);
}

LightBound light_bound_of(const GpuLight *gpu_light, const LightProfile *profile, uint32_t index) {
    vec3 position = unpack3(gpu_light->position), forward = unpack3(gpu_light->forward),
         right = unpack3(gpu_light->right);
    vec3 extent = gpu_light->kind == LIGHT_POINT
                      ? splat3(gpu_light->half_size.x)
                      : abs3(right) * gpu_light->half_size.x + abs3(cross(forward, right)) * gpu_light->half_size.y;
    bool is_point = gpu_light->kind == LIGHT_POINT, has_cone = is_point && gpu_light->cone_scale != 0;
    return (LightBound){.box = {position - extent, position + extent},
                        .axis = forward,
                        .spread_radians = has_cone   ? 0
                                          : profile  ? profile->spread_radians
                                          : is_point ? PI
                                                     : 0,
                        .power = light_power(gpu_light),
                        .range = gpu_light->inverse_range > 0 ? 1 / gpu_light->inverse_range : FAR_AWAY,
                        .light = index};
}

// Levels that were baked apart may each hold it.
static bool find_bakes_of_sun(Context *cx, GpuScene *scene, GpuLight *sun) {
    Indices *holds_sun = &scene->store->holds_sun;
    if (scene->bakes.count < 2 || scene->store->options.for_bake) return true;
    holds_sun->count = 0;
    for (size_t i = 0; i < scene->store->bake_slots.count; i++) {
        const BakedLighting *bake = scene->store->bake_slots.at[i].lighting;
        if (!array_push(cx, holds_sun, bake && bake_holds_sun(bake))) return false;
    }
    sun->bake = SEVERAL_BAKES;
    return SEND_ARRAY(cx, scene, *holds_sun, &scene->store->holds_sun_buffer, &scene->root.holds_sun);
}

bool scene_convert_light(Context *cx, GpuScene *scene, const SceneDesc *desc, uint32_t place, GpuLight *gpu_light) {
    const LightInstance *instance = &desc->lights.at[place];
    Affine transform = gpu_scene_from_world(scene, &instance->world_from_local);
    lx_light light = weighted_light(desc, instance);
    *gpu_light = gpu_light_from(&light, &transform, bake_index(scene, instance->baked_in));
    device_expect(scene->device, kernel_features_of_light(instance));
    gpu_light->group = light_group_index(desc, instance);
    gpu_light->shadowmask_channel = instance->shadowmask_channel;
    gpu_light->flags |= (instance->includes ? LIGHT_INCLUDE_LIST : 0) | (instance->is_unbaked ? LIGHT_UNBAKED : 0);
    gpu_light->first_listed = instance->first_listed;
    gpu_light->listed_count = instance->listed_count;
    if (scene->store->options.no_shadows) gpu_light->flags &= ~LIGHT_CASTS_SHADOWS;
    return (place || !scene_desc_has_sun(desc) || find_bakes_of_sun(cx, scene, gpu_light)) &&
           (!instance->profile || add_profile(cx, scene, instance->profile, gpu_light));
}
