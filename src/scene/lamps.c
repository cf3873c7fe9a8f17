// The world's lights and the environment's sun, as lamps.
#include "scene/box_tree.h"

#include "kernels/halos.h"
#include "kernels/lamp_scan.h"

static Lamp lamp_from(const lx_light *light, const Affine *transform, uint32_t bake) {
    vec3 forward = unit_or(affine_vector(transform, vec3(0, 0, 1)), vec3(0, 0, 1));
    vec3 right = affine_vector(transform, vec3(1, 0, 0));
    Lamp lamp = {.position = pack3(affine_point(transform, splat3(0))),
                 .kind = LAMP_POINT,
                 .forward = pack3(forward),
                 .flags =
                     (light->cast_shadows ? LAMP_SHADOWS : 0) | (light->mode == LX_LIGHT_MODE_MIXED ? LAMP_MIXED : 0),
                 .strength = pack3(vec3(light->color.x, light->color.y, light->color.z) * light->intensity),
                 .bake = bake,
                 .right = pack3(unit_or(right - forward * dot(right, forward), basis_about(forward).x)),
                 .inverse_range = light->range > 0 ? 1 / light->range : 0,
                 .half_size = {light->radius, light->radius},
                 .cone_offset = 1,
                 .glow = light->type == LX_LIGHT_POINT || light->type == LX_LIGHT_SPOT ? light->glow : 0};
    switch (light->type) {
    case LX_LIGHT_DIRECTIONAL:
        lamp.kind = LAMP_SUN;
        lamp.half_size.x = cone_height(light->radius);
        break;
    case LX_LIGHT_POINT: break;
    case LX_LIGHT_SPOT: { // As KHR_lights_punctual suggests.
        float outer = cosf(radians_from(light->spot_degrees / 2));
        lamp.cone_scale = 1 / maxf(cosf(radians_from(light->spot_inner_degrees / 2)) - outer, 1e-4f);
        lamp.cone_offset = -outer * lamp.cone_scale;
        break;
    }
    case LX_LIGHT_RECTANGLE:
        lamp.kind = LAMP_RECTANGLE;
        lamp.half_size = (Float2){light->width / 2, light->height / 2};
        break;
    case LX_LIGHT_DISC: lamp.kind = LAMP_DISC; break;
    case LX_LIGHT_HEMISPHERIC:
        lamp.kind = LAMP_HEMISPHERE;
        lamp.forward = pack3(affine_vector(transform, vec3(0, 1, 0)));
        lamp.position =
            pack3(vec3(light->ground_color.x, light->ground_color.y, light->ground_color.z) * light->intensity);
        break;
    }
    return lamp;
}

static bool same_vector(lx_vec3 a, lx_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

// The sun has no entity to remember its bake, so a bake holds it for as long as it is the sun that was baked.
static uint32_t bake_holding_sun(const DeviceScene *scene, const lx_environment *now) {
    for (uint32_t i = 0; i < scene->bakes.count; i++) {
        const lx_environment *then = &scene->bakes.at[i]->environment.settings;
        if (then->sun_mode == LX_LIGHT_MODE_BAKED && then->sun_lux == now->sun_lux &&
            same_vector(then->toward_sun, now->toward_sun) && same_vector(then->sun_color, now->sun_color))
            return i;
    }
    return NONE;
}

static Lamp sun_of(const DeviceScene *scene, const lx_environment *environment) {
    lx_light sun = LX_DESC(lx_light, .mode = environment->sun_mode, .color = environment->sun_color,
                           .intensity = environment->sun_lux, .radius = environment->sun_radius_degrees);
    lx_vec3 toward = environment->toward_sun;
    Affine shining = {{{1, 0, -toward.x, 0}, {0, 1, -toward.y, 0}, {0, 0, -toward.z, 0}}};
    return lamp_from(&sun, &shining, bake_holding_sun(scene, environment));
}

static float power_of(const Lamp *lamp) {
    if (lamp->kind == LAMP_HEMISPHERE) return luminance(unpack3(lamp->strength) + unpack3(lamp->position));
    float area = lamp->kind == LAMP_RECTANGLE ? 4 : PI;
    bool panel = lamp->kind == LAMP_RECTANGLE || lamp->kind == LAMP_DISC;
    return luminance(unpack3(lamp->strength)) * (panel ? area * lamp->half_size.x * lamp->half_size.y : 1);
}

static bool add_if_lit(Context *cx, SceneStore *store, Lamp lamp) {
    if (store->options.no_shadows) lamp.flags &= ~LAMP_SHADOWS;
    return power_of(&lamp) <= 0 || array_push(cx, &store->lamps, lamp);
}

static bool add_lights(Context *cx, const DeviceScene *scene, const Snapshot *snapshot, bool distant) {
    for (size_t i = 0; i < snapshot->lights.count; i++) {
        const PlacedLight *placed = &snapshot->lights.at[i];
        if ((placed->light.type == LX_LIGHT_DIRECTIONAL || placed->light.type == LX_LIGHT_HEMISPHERIC) != distant)
            continue;
        Affine transform = device_scene_place(scene, &placed->world_from_local);
        Lamp lamp = lamp_from(&placed->light, &transform, bake_index(scene, placed->baked_in));
        lamp.flags |= placed->includes ? LAMP_INCLUDES : 0;
        lamp.first_listed = placed->first_listed;
        lamp.listed_count = placed->listed_count;
        if (!add_if_lit(cx, scene->store, lamp)) return false;
    }
    return true;
}

static LightBound bound_of(const Lamp *lamp, uint32_t index) {
    vec3 position = unpack3(lamp->position), forward = unpack3(lamp->forward), right = unpack3(lamp->right);
    vec3 extent = lamp->kind == LAMP_POINT
                      ? splat3(lamp->half_size.x)
                      : abs3(right) * lamp->half_size.x + abs3(cross(forward, right)) * lamp->half_size.y;
    return (LightBound){.box = {position - extent, position + extent},
                        .axis = forward,
                        .spread_radians = lamp->kind == LAMP_POINT && lamp->cone_scale == 0 ? PI : 0,
                        .power = power_of(lamp),
                        .range = lamp->inverse_range > 0 ? 1 / lamp->inverse_range : FAR_AWAY,
                        .light = index};
}

static bool send_lamp_tree(Context *cx, DeviceScene *scene) {
    SceneStore *store = scene->store;
    store->light_bounds.count = 0;
    for (uint32_t i = scene->root.sun_count; i < scene->root.lamp_count; i++)
        if (!array_push(cx, &store->light_bounds, bound_of(&store->lamps.at[i], i))) return false;
    return scene_build_light_tree(cx, store) &&
           SEND_ARRAY(cx, scene, store->light_nodes, &store->lamp_tree, &scene->root.lamp_tree);
}

static float range_of(const Lamp *lamp) {
    float size = lamp->kind == LAMP_POINT ? 0 : lamp->half_size.x + lamp->half_size.y;
    return lamp->inverse_range > 0 ? 1 / lamp->inverse_range + size : FAR_AWAY;
}

static float halo_of(const Lamp *lamp) { return HALO_REACH * lamp->glow; }

// Of the lamps that have any reach.
static bool send_reaches(Context *cx, DeviceScene *scene, float (*reach_of)(const Lamp *), Buffer *buffer,
                         BoxNodes *tree) {
    SceneStore *store = scene->store;
    store->boxes.count = 0;
    for (uint32_t i = scene->root.sun_count; i < scene->root.lamp_count && !store->options.for_bake; i++) {
        vec3 position = unpack3(store->lamps.at[i].position);
        float reach = reach_of(&store->lamps.at[i]);
        if (reach > 0 && !scene_add_box(cx, store, (Bounds){position - reach, position + reach}, i)) return false;
    }
    return scene_send_box_tree(cx, scene, buffer, tree);
}

bool scene_set_lamps(Context *cx, DeviceScene *scene, const Snapshot *snapshot) {
    SceneStore *store = scene->store;
    Scene *root = &scene->root;
    const lx_environment *environment = &snapshot->environment.settings;
    bool with_sun = !store->options.for_bake || environment->sun_mode != LX_LIGHT_MODE_REALTIME;
    store->lamps.count = 0;
    if (with_sun && !add_if_lit(cx, store, sun_of(scene, environment))) return false;
    if (!add_lights(cx, scene, snapshot, true)) return false;
    root->sun_count = (uint32_t)store->lamps.count;
    if (!add_lights(cx, scene, snapshot, false)) return false;
    root->lamp_count = (uint32_t)store->lamps.count;

    bool noisy = store->options.softness_degrees > 0 || has_lamps_to_scan(root);
    for (size_t i = 0; i < store->lamps.count; i++)
        noisy |= store->lamps.at[i].half_size.x > 0 || store->lamps.at[i].kind == LAMP_HEMISPHERE;
    root->lamps_bake = root->lamp_count ? store->lamps.at[0].bake : NONE;
    for (size_t i = 1; i < store->lamps.count; i++)
        if (store->lamps.at[i].bake != root->lamps_bake) root->lamps_bake = NONE;
    root->flags = (root->flags & ~SCENE_HAS_NOISY_LAMPS) | (noisy ? SCENE_HAS_NOISY_LAMPS : 0);
    return send_lamp_tree(cx, scene) && send_reaches(cx, scene, range_of, &store->range_tree, &root->range_tree) &&
           send_reaches(cx, scene, halo_of, &store->halo_tree, &root->halo_tree) &&
           SEND_ARRAY(cx, scene, store->lamps, &store->lamp_buffer, &root->lamps) &&
           SEND_ARRAY(cx, scene, snapshot->listed, &store->listed_buffer, &root->listed);
}
