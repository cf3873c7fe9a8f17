// A description's lights, and the trees by which kernels find them.
#include "gpu_scene/box_tree.h"
#include "gpu_scene/kernel_features.h"

#include "shaders/frame/light_halos.h"
#include "shaders/light/find_bulbs.h"
#include "shaders/light/many_lights.h"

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

static LightBound bound_of(const GpuLight *gpu_light, const LightProfile *profile, uint32_t index) {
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

// Those that are not distant get their bounds too.
static bool add_lights(Context *cx, GpuScene *scene, const SceneDesc *desc, bool distant) {
    SceneStore *store = scene->store;
    for (size_t i = 0; i < desc->lights.count; i++) {
        const LightInstance *instance = &desc->lights.at[i];
        if (light_is_distant(&instance->light) != distant) continue;
        Affine transform = gpu_scene_from_world(scene, &instance->world_from_local);
        lx_light light = weighted_light(desc, instance);
        GpuLight gpu_light = gpu_light_from(&light, &transform, bake_index(scene, instance->baked_in));
        device_expect(scene->device, kernel_features_of_light(instance));
        gpu_light.group = light_group_index(desc, instance);
        gpu_light.shadowmask_channel = instance->shadowmask_channel;
        if (i == 0 && scene_desc_has_sun(desc) && !find_bakes_of_sun(cx, scene, &gpu_light)) return false;
        gpu_light.flags |= (instance->includes ? LIGHT_INCLUDE_LIST : 0) | (instance->is_unbaked ? LIGHT_UNBAKED : 0);
        gpu_light.first_listed = instance->first_listed;
        gpu_light.listed_count = instance->listed_count;
        if (store->options.no_shadows) gpu_light.flags &= ~LIGHT_CASTS_SHADOWS;
        if (instance->profile && !add_profile(cx, scene, instance->profile, &gpu_light)) return false;
        if (light_power(&gpu_light) <= 0) continue;
        uint32_t index = (uint32_t)store->lights.count;
        if (!array_push(cx, &store->lights, gpu_light) ||
            (!distant && !array_push(cx, &store->light_bounds, bound_of(&gpu_light, instance->profile, index))))
            return false;
    }
    return true;
}

static bool send_light_tree(Context *cx, GpuScene *scene) {
    SceneStore *store = scene->store;
    return scene_build_light_tree(cx, store) &&
           SEND_ARRAY(cx, scene, store->light_nodes, &store->light_tree, &scene->root.light_tree);
}

static float range_of(const GpuLight *gpu_light) {
    float size = gpu_light->kind == LIGHT_POINT ? 0 : gpu_light->half_size.x + gpu_light->half_size.y;
    return gpu_light->inverse_range > 0 ? 1 / gpu_light->inverse_range + size : FAR_AWAY;
}

static float halo_of(const GpuLight *gpu_light) { return HALO_REACH * gpu_light->halo_radius; }

// A box tree round the lights whose radius is above 0.
static bool send_sphere_tree(Context *cx, GpuScene *scene, float (*radius_of)(const GpuLight *), Buffer *buffer,
                             BoxNodes *tree) {
    SceneStore *store = scene->store;
    store->boxes.count = 0;
    for (uint32_t i = scene->root.directional_count; i < scene->root.light_count && !store->options.for_bake; i++) {
        vec3 position = unpack3(store->lights.at[i].position);
        float radius = radius_of(&store->lights.at[i]);
        if (radius > 0 && !scene_add_box(cx, store, (Bounds){position - radius, position + radius}, i)) return false;
    }
    return scene_send_box_tree(cx, scene, buffer, tree);
}

bool scene_find_bulbs(Context *cx, GpuScene *scene) {
    const Scene *root = &scene->root;
    scene->store->bulbs_changed = false;
    bool anything_glows = root->emitters || has(root->flags, SCENE_HAS_EMISSIVE_VOXELS) || scene->store->has_unlit;
    if (!anything_glows || root->light_count == root->directional_count) return true;
    FindBulbsArgs args = {scene->address, root->lights + root->directional_count,
                          .largest_bulb = LARGEST_BULB * length(scene->bounds.max - scene->bounds.min)};
    return RUN_KERNEL(cx, scene->device, find_bulbs, &args, root->light_count - root->directional_count);
}

bool scene_set_lights(Context *cx, GpuScene *scene, const SceneDesc *desc) {
    SceneStore *store = scene->store;
    Scene *root = &scene->root;
    store->lights.count = store->light_bounds.count = 0;
    store->bulbs_changed = store->unbaked_changed = true;
    if (!add_lights(cx, scene, desc, true)) return false;
    root->directional_count = (uint32_t)store->lights.count;
    if (!add_lights(cx, scene, desc, false)) return false;
    root->light_count = (uint32_t)store->lights.count;

    bool noisy = store->options.softness_degrees > 0 || has_many_lights(root);
    for (size_t i = 0; i < store->lights.count; i++)
        noisy |= store->lights.at[i].half_size.x > 0 || store->lights.at[i].kind == LIGHT_HEMISPHERE;
    root->lights_bake = root->light_count ? store->lights.at[0].bake : NONE;
    for (size_t i = 1; i < store->lights.count; i++)
        if (store->lights.at[i].bake != root->lights_bake) root->lights_bake = NONE;
    root->flags = (root->flags & ~SCENE_HAS_STOCHASTIC_LIGHTS) | (noisy ? SCENE_HAS_STOCHASTIC_LIGHTS : 0);
    return send_light_tree(cx, scene) && send_sphere_tree(cx, scene, range_of, &store->range_tree, &root->range_tree) &&
           send_sphere_tree(cx, scene, halo_of, &store->halo_tree, &root->halo_tree) &&
           SEND_ARRAY(cx, scene, store->lights, &store->light_buffer, &root->lights) &&
           SEND_ARRAY(cx, scene, desc->listed, &store->listed_buffer, &root->listed);
}
