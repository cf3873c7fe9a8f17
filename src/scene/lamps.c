// The world's lights and the environment's sun, as lamps.
#include "scene/light_tree.h"
#include "scene/upload.h"

#include "kernels/lights.h"

typedef ARRAY(Lamp) LampList;

static Lamp lamp_from(const lx_light *light, const Affine *transform, uint32_t bake) {
    vec3 forward = unit_or(affine_vector(transform, vec3(0, 0, 1)), vec3(0, 0, 1));
    vec3 right = affine_vector(transform, vec3(1, 0, 0));
    Lamp lamp = {.position = pack3(affine_point(transform, splat3(0))),
                 .kind = LAMP_POINT,
                 .forward = pack3(forward),
                 .flags = (light->cast_shadows ? LAMP_SHADOWS : 0) | (light->mode == LX_LIGHT_MIXED ? LAMP_MIXED : 0),
                 .strength = pack3(vec3(light->color.x, light->color.y, light->color.z) * light->intensity),
                 .bake = bake,
                 .right = pack3(unit_or(right - forward * dot(right, forward), basis_about(forward).x)),
                 .inverse_range = light->range > 0 ? 1 / light->range : 0,
                 .half_size = {light->radius, light->radius},
                 .cone_offset = 1};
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
    }
    return lamp;
}

static bool same_vector(lx_vec3 a, lx_vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

// The sun has no entity to remember its bake, so a bake holds it for as long as it is the sun that was baked.
static uint32_t bake_holding_sun(const DeviceScene *scene, const lx_environment *now) {
    for (uint32_t i = 0; i < scene->bakes.count; i++) {
        const lx_environment *then = &scene->bakes.at[i]->environment.settings;
        if (then->sun_mode == LX_LIGHT_BAKED && then->sun_lux == now->sun_lux &&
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
    float area = lamp->kind == LAMP_RECTANGLE ? 4 : PI;
    bool panel = lamp->kind == LAMP_RECTANGLE || lamp->kind == LAMP_DISC;
    return luminance(unpack3(lamp->strength)) * (panel ? area * lamp->half_size.x * lamp->half_size.y : 1);
}

static bool add_if_lit(Context *cx, LampList *lamps, Lamp lamp) {
    return power_of(&lamp) <= 0 || array_push(cx, lamps, lamp);
}

static bool add_lights(Context *cx, const DeviceScene *scene, const Snapshot *snapshot, bool directional,
                       LampList *lamps) {
    for (size_t i = 0; i < snapshot->lights.count; i++) {
        const PlacedLight *placed = &snapshot->lights.at[i];
        if ((placed->light.type == LX_LIGHT_DIRECTIONAL) != directional) continue;
        Affine transform = device_scene_place(scene, &placed->world_from_local);
        if (!add_if_lit(cx, lamps, lamp_from(&placed->light, &transform, bake_index(scene, placed->baked_in))))
            return false;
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

static bool upload_lamp_tree(Context *cx, DeviceScene *scene, const Lamp *lamps) {
    uint32_t first = scene->root.sun_count, count = scene->root.lamp_count - first;
    OWNED LightBound *bounds = NEW(cx, LightBound, count);
    OWNED LightNode *nodes = NEW(cx, LightNode, light_tree_size(count));
    if (!bounds || !nodes) return false;
    for (uint32_t i = 0; i < count; i++) bounds[i] = bound_of(&lamps[first + i], first + i);
    light_tree_build(bounds, count, nodes);
    return scene_upload(cx, scene, nodes, light_tree_size(count) * sizeof *nodes, &scene->root.lamp_tree);
}

bool upload_lamps(Context *cx, DeviceScene *scene, const Snapshot *snapshot, const SceneOptions *options) {
    OWNED LampList lamps = {0};
    const lx_environment *environment = &snapshot->environment.settings;
    bool with_sun = !options->for_bake || environment->sun_mode != LX_LIGHT_REALTIME;
    if (with_sun && !add_if_lit(cx, &lamps, sun_of(scene, environment))) return false;
    if (!add_lights(cx, scene, snapshot, true, &lamps)) return false;
    scene->root.sun_count = (uint32_t)lamps.count;
    if (!add_lights(cx, scene, snapshot, false, &lamps)) return false;
    scene->root.lamp_count = (uint32_t)lamps.count;
    bool noisy = options->softness_degrees > 0 || lamps.count > scene->root.sun_count + LAMPS_IN_VIEW;
    for (size_t i = 0; i < lamps.count; i++) noisy |= lamps.at[i].half_size.x > 0;
    if (noisy) scene->root.flags |= SCENE_HAS_NOISY_LAMPS;
    return upload_lamp_tree(cx, scene, lamps.at) && UPLOAD_ARRAY(cx, scene, lamps, &scene->root.lamps);
}
