// Implements include/luxel/components.h, but for the list of point lights.
#include "api/app.h"

#include "base/color_temperature.h"
#include "base/white_point.h"

static bool set_camera(lx_app *app, Entity *entity, const lx_camera *given) {
    Context *cx = &app->cx;
    lx_camera camera;
    if (!given) return world_set_camera(cx, app->world, entity, NULL);
    if (!READ_DESCRIPTOR(cx, lx_camera, given, &camera) ||
        !CHECK_ENUM(cx, camera.projection, LX_PROJECTION_ORTHOGRAPHIC) ||
        !CHECK_RANGE(cx, camera.fov_degrees, 1, 179) || !CHECK_POSITIVE(cx, camera.orthographic_size) ||
        !CHECK_RANGE(cx, camera.near_plane, 0, LARGEST) || !CHECK_RANGE(cx, camera.viewport.x, 0, 1) ||
        !CHECK_RANGE(cx, camera.viewport.y, 0, 1) || !CHECK_RANGE(cx, camera.viewport.width, 0, 1) ||
        !CHECK_RANGE(cx, camera.viewport.height, 0, 1) || !CHECK_COLOR(cx, camera.clear_color))
        return false;
    if (!(camera.far_plane > camera.near_plane))
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "camera.far_plane is %g, and must be past camera.near_plane, %g",
                    camera.far_plane, camera.near_plane);
    return world_set_camera(cx, app->world, entity, &camera);
}

lx_status lx_set_camera(lx_app *app, lx_entity entity, const lx_camera *camera) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_camera(app, found, camera));
}

lx_status lx_get_camera(lx_app *app, lx_entity entity, lx_camera *camera) {
    const Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && has_component(app, found, found->camera, "camera") &&
                              WRITE_RESULT(&app->cx, lx_camera, found->camera, camera));
}

const char *lx_get_camera_name(lx_app *app, lx_entity entity) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->camera, "camera")) return NULL;
    const Origin *origin = &found->origin;
    const char *name =
        origin->asset && origin->node != NO_INDEX ? origin->asset->nodes.at[origin->node].camera_name : NULL;
    return name ? name : "";
}

static lx_entity id_of_main(lx_app *app, const Entity *entity, const char *kind) {
    if (app && !entity) error_set(&app->cx, LX_ERROR_NOT_FOUND, "no %s is enabled", kind);
    return id_or_null(entity);
}

lx_entity lx_find_main_camera(lx_app *app) {
    return id_of_main(app, app ? world_active_camera(app->world) : NULL, "camera");
}

static bool check_light(Context *cx, lx_light light) {
    return CHECK_ENUM(cx, light.type, LX_LIGHT_HEMISPHERIC) && CHECK_VECTOR(cx, light.ground_color, 0, LARGEST) &&
           CHECK_ENUM(cx, light.mode, LX_LIGHT_MODE_REALTIME) && CHECK_VECTOR(cx, light.color, 0, LARGEST) &&
           CHECK_RANGE(cx, light.intensity, 0, LARGEST) && CHECK_RANGE(cx, light.range, 0, LARGEST) &&
           CHECK_RANGE(cx, light.glow, 0, LARGEST) &&
           CHECK_RANGE(cx, light.radius, 0, light.type == LX_LIGHT_DIRECTIONAL ? 90 : LARGEST) &&
           (light.type != LX_LIGHT_DISC || CHECK_POSITIVE(cx, light.radius)) &&
           CHECK_RANGE(cx, light.spot_degrees, 0, 180) &&
           CHECK_RANGE(cx, light.spot_inner_degrees, 0, light.spot_degrees) && CHECK_POSITIVE(cx, light.width) &&
           CHECK_POSITIVE(cx, light.height) &&
           (light.temperature_kelvin == 0 || CHECK_RANGE(cx, light.temperature_kelvin, MIN_KELVIN, MAX_KELVIN));
}

bool read_light_desc(lx_app *app, const lx_light *given, lx_light *whole, LightProfile **profile) {
    Context *cx = &app->cx;
    lx_light light;
    if (!READ_DESCRIPTOR(cx, lx_light, given, &light) || !check_light(cx, light)) return false;
    *whole = light;
    whole->profile = (lx_light_profile){0};
    *profile = NULL;
    if (LX_IS_NULL(light.profile)) return true;
    const RegistryEntry *entry = FIND(app, profiles, light.profile);
    if (!entry) return false;
    *profile = entry->asset;
    return takes_profile(&light) ||
           fail(cx, LX_ERROR_INVALID_ARGUMENT, "light.profile needs a light.type of point, spot, rectangle or disc");
}

static bool set_light(lx_app *app, Entity *entity, const lx_light *given) {
    lx_light light;
    LightProfile *profile;
    if (!given) return world_set_light(&app->cx, app->world, entity, NULL, NULL);
    return read_light_desc(app, given, &light, &profile) &&
           world_set_light(&app->cx, app->world, entity, &light, profile);
}

lx_status lx_set_light(lx_app *app, lx_entity entity, const lx_light *light) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_light(app, found, light));
}

lx_status lx_get_light(lx_app *app, lx_entity entity, lx_light *light) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->light, "light")) return status_of(app, false);
    lx_light whole = found->light->settings;
    return status_of(app, READ_BACK_ID(app, profiles, &whole.profile, .asset = found->light->profile) &&
                              WRITE_RESULT(&app->cx, lx_light, &whole, light));
}

static bool check_entities(lx_app *app, const char *name, const lx_entity *entities, uint32_t count) {
    if (count && !check_pointer(&app->cx, name, entities)) return false;
    for (uint32_t i = 0; i < count; i++)
        if (!find_entity(app, "entity", entities[i])) return fail_within(&app->cx, "%s[%u]", name, i);
    return true;
}

lx_status lx_set_light_lists(lx_app *app, lx_entity entity, const lx_light_lists *given) {
    Entity *found = find_entity(app, "entity", entity);
    lx_light_lists lists;
    return status_of(app, found && has_component(app, found, found->light, "light") &&
                              READ_DESCRIPTOR(&app->cx, lx_light_lists, given, &lists) &&
                              check_entities(app, "lists.include_only", lists.include_only, lists.include_count) &&
                              check_entities(app, "lists.exclude", lists.exclude, lists.exclude_count) &&
                              world_set_light_lists(&app->cx, app->world, found, &lists));
}

lx_status lx_get_light_lists(lx_app *app, lx_entity entity, lx_light_lists *lists) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->light, "light")) return status_of(app, false);
    const Light *light = found->light;
    lx_light_lists whole = {.include_count = light->include_count,
                            .exclude_count = light->exclude_count,
                            .include_only = light->include_count ? light->listed : NULL,
                            .exclude = light->exclude_count ? light->listed + light->include_count : NULL};
    return status_of(app, WRITE_RESULT(&app->cx, lx_light_lists, &whole, lists));
}

static bool set_mesh_renderer(lx_app *app, Entity *entity, const lx_mesh_renderer *given) {
    Context *cx = &app->cx;
    lx_mesh_renderer renderer;
    if (!given) return world_set_renderer(cx, app->world, entity, NULL);
    if (!READ_DESCRIPTOR(cx, lx_mesh_renderer, given, &renderer)) return false;
    const RegistryEntry *mesh = FIND(app, meshes, renderer.mesh);
    if (!mesh || (renderer.material_count && !CHECK_POINTER(cx, renderer.materials))) return false;

    OWNED Material **materials = NEW(cx, Material *, renderer.material_count);
    if (!materials) return false;
    for (uint32_t slot = 0; slot < renderer.material_count; slot++) {
        lx_material material = renderer.materials[slot];
        if (LX_IS_NULL(material)) continue;
        const RegistryEntry *entry = FIND(app, materials, material);
        if (!entry) return fail_within(cx, "renderer.materials[%u]", slot);
        materials[slot] = entry->asset;
    }
    return world_set_renderer(cx, app->world, entity,
                              &(MeshRenderer){.enabled = renderer.enabled,
                                              .cast_shadows = renderer.cast_shadows,
                                              .receive_shadows = renderer.receive_shadows,
                                              .pickable = renderer.pickable,
                                              .mesh = mesh->asset,
                                              .material_count = renderer.material_count,
                                              .materials = materials});
}

lx_status lx_set_mesh_renderer(lx_app *app, lx_entity entity, const lx_mesh_renderer *renderer) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_mesh_renderer(app, found, renderer));
}

// The list as it was set, with the gaps filled from the mesh's own materials.
static bool list_materials(lx_app *app, MeshRenderer *renderer, lx_mesh_renderer *result) {
    const Mesh *mesh = renderer->mesh;
    uint32_t count = renderer->material_count;
    for (uint32_t i = 0; i < mesh->primitive_count; i++)
        if (mesh->primitives[i].material) count = maxu(count, mesh->primitives[i].slot + 1);
    if (!count) return true;
    if (!renderer->material_ids) renderer->material_ids = NEW(&app->cx, lx_material, count);
    lx_material *ids = renderer->material_ids;
    if (!ids) return false;

    for (uint32_t slot = 0; slot < count; slot++)
        if (!READ_BACK_ID(app, materials, &ids[slot],
                          .asset = slot < renderer->material_count ? renderer->materials[slot] : NULL))
            return false;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Primitive *primitive = &mesh->primitives[i];
        if (primitive->material && LX_IS_NULL(ids[primitive->slot]) &&
            !READ_BACK_ID(app, materials, &ids[primitive->slot], .asset = primitive->material))
            return false;
    }
    result->material_count = count;
    result->materials = ids;
    return true;
}

lx_status lx_get_mesh_renderer(lx_app *app, lx_entity entity, lx_mesh_renderer *renderer) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->renderer, "mesh renderer")) return status_of(app, false);
    MeshRenderer *held = found->renderer;
    lx_mesh_renderer whole = {.enabled = held->enabled,
                              .cast_shadows = held->cast_shadows,
                              .receive_shadows = held->receive_shadows,
                              .pickable = held->pickable};
    return status_of(app, READ_BACK_ID(app, meshes, &whole.mesh, .asset = held->mesh) &&
                              list_materials(app, held, &whole) &&
                              WRITE_RESULT(&app->cx, lx_mesh_renderer, &whole, renderer));
}

static bool set_model(lx_app *app, Entity *entity, const lx_model *given) {
    Context *cx = &app->cx;
    lx_model model;
    if (!given) return world_set_model(cx, app->world, entity, NULL);
    if (!READ_DESCRIPTOR(cx, lx_model, given, &model)) return false;
    const RegistryEntry *entry = FIND(app, models, model.asset);
    return entry && world_set_model(cx, app->world, entity,
                                    &(Model){.enabled = model.enabled,
                                             .cast_shadows = model.cast_shadows,
                                             .receive_shadows = model.receive_shadows,
                                             .pickable = model.pickable,
                                             .asset = entry->asset});
}

lx_status lx_set_model(lx_app *app, lx_entity entity, const lx_model *model) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_model(app, found, model));
}

lx_status lx_get_model(lx_app *app, lx_entity entity, lx_model *model) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->model, "model")) return status_of(app, false);
    const Model *held = found->model;
    lx_model whole = {.enabled = held->enabled,
                      .cast_shadows = held->cast_shadows,
                      .receive_shadows = held->receive_shadows,
                      .pickable = held->pickable};
    return status_of(app, READ_BACK_ID(app, models, &whole.asset, .asset = held->asset) &&
                              WRITE_RESULT(&app->cx, lx_model, &whole, model));
}

// For a call about one of a model's nodes or materials.
static Entity *find_model(lx_app *app, lx_entity model, const char *name) {
    Entity *found = find_entity(app, "model", model);
    return found && has_component(app, found, found->model, "model") && CHECK_POINTER(&app->cx, name) ? found : NULL;
}

static bool lacks(lx_app *app, const Entity *owner, const char *kind, const char *name) {
    return fail(&app->cx, LX_ERROR_NOT_FOUND, "the model of \"%s\" has no %s named \"%s\"", owner->name, kind, name);
}

lx_status lx_set_material_override(lx_app *app, lx_entity model, const char *name, lx_material material) {
    Entity *owner = find_model(app, model, name);
    const RegistryEntry *entry = !owner                 ? NULL
                                 : LX_IS_NULL(material) ? &(RegistryEntry){0}
                                                        : FIND(app, materials, material);
    size_t slots;
    return status_of(app, entry && world_override_material(&app->cx, app->world, owner, name, entry->asset, &slots) &&
                              (slots || lacks(app, owner, "material", name)));
}

lx_status lx_get_material_override(lx_app *app, lx_entity model, const char *name, lx_material *material) {
    const Entity *owner = find_model(app, model, name);
    if (!owner || !CHECK_POINTER(&app->cx, material)) return status_of(app, false);
    for (const Entity *node = model_next_node(owner, owner); node; node = model_next_node(owner, node)) {
        for (uint32_t i = 0; node->renderer && i < node->renderer->mesh->primitive_count; i++) {
            const Primitive *primitive = &node->renderer->mesh->primitives[i];
            if (!primitive->material || strcmp(primitive->material->name, name) != 0) continue;
            Material *used = world_material(app->world, node->renderer, primitive);
            return status_of(
                app, READ_BACK_ID(app, materials, material, .asset = used == primitive->material ? NULL : used));
        }
    }
    return status_of(app, lacks(app, owner, "material", name));
}

lx_entity lx_find_node(lx_app *app, lx_entity model, const char *name) {
    const Entity *owner = find_model(app, model, name), *node = owner ? model_next_node(owner, owner) : NULL;
    while (node && strcmp(node->name, name) != 0) node = model_next_node(owner, node);
    if (owner && !node) lacks(app, owner, "node", name);
    return id_or_null(node);
}

lx_status lx_attach_to_node(lx_app *app, lx_entity model, const char *name, lx_entity entity) {
    lx_entity node = lx_find_node(app, model, name);
    return LX_IS_NULL(node) ? status_of(app, false) : lx_set_parent(app, entity, node);
}

static bool check_background(Context *cx, lx_environment environment) {
    return CHECK_VECTOR(cx, environment.painted_top, 0, LARGEST) &&
           CHECK_VECTOR(cx, environment.painted_horizon, 0, LARGEST) &&
           CHECK_VECTOR(cx, environment.painted_sun, 0, LARGEST) &&
           CHECK_VECTOR(cx, environment.painted_moon, 0, LARGEST) &&
           CHECK_RANGE(cx, environment.painted_stars, 0, LARGEST) &&
           CHECK_DIRECTION(cx, environment.toward_painted_sun) && CHECK_DIRECTION(cx, environment.toward_painted_moon);
}

static bool check_white_balance(Context *cx, lx_environment environment) {
    return (environment.white_balance_kelvin == 0 ||
            CHECK_RANGE(cx, environment.white_balance_kelvin, MIN_KELVIN, MAX_KELVIN)) &&
           CHECK_RANGE(cx, environment.white_balance_tint, -MAX_TINT, MAX_TINT);
}

static bool check_environment(Context *cx, lx_environment environment) {
    return (!environment.painted || check_background(cx, environment)) && check_white_balance(cx, environment) &&
           CHECK_VECTOR(cx, environment.ground_nits, 0, LARGEST) &&
           CHECK_RANGE(cx, environment.fog_falloff, 0, LARGEST) && CHECK_VECTOR(cx, environment.sky_nits, 0, LARGEST) &&
           CHECK_RANGE(cx, environment.sky_intensity, 0, LARGEST) &&
           CHECK_RANGE(cx, environment.sky_rotation_degrees, -LARGEST, LARGEST) &&
           CHECK_DIRECTION(cx, environment.toward_sun) && CHECK_VECTOR(cx, environment.sun_color, 0, LARGEST) &&
           CHECK_RANGE(cx, environment.sun_lux, 0, LARGEST) && CHECK_RANGE(cx, environment.sun_radius_degrees, 0, 90) &&
           CHECK_ENUM(cx, environment.sun_mode, LX_LIGHT_MODE_REALTIME) && CHECK_POSITIVE(cx, environment.exposure) &&
           CHECK_ENUM(cx, environment.tone_map, LX_TONE_MAP_AGX) && CHECK_COLOR(cx, environment.clear_color) &&
           CHECK_RANGE(cx, environment.sky_blur, 0, 1) && CHECK_RANGE(cx, environment.contrast, 0, 4) &&
           CHECK_RANGE(cx, environment.highlight_recovery, 0, 1) && CHECK_ENUM(cx, environment.fog_mode, LX_FOG_EXP2) &&
           CHECK_VECTOR(cx, environment.fog_nits, 0, LARGEST) && CHECK_RANGE(cx, environment.fog_density, 0, LARGEST) &&
           CHECK_RANGE(cx, environment.fog_start, 0, LARGEST) &&
           CHECK_RANGE(cx, environment.fog_end, environment.fog_start, LARGEST);
}

bool read_environment_desc(lx_app *app, const lx_environment *given, Environment *whole) {
    Context *cx = &app->cx;
    lx_environment environment;
    if (!READ_DESCRIPTOR(cx, lx_environment, given, &environment) || !check_environment(cx, environment)) return false;
    const RegistryEntry *sky = NULL;
    if (!LX_IS_NULL(environment.sky_texture)) {
        sky = FIND(app, textures, environment.sky_texture);
        if (!sky || !check_host_pixels(cx, "environment.sky_texture", sky->asset)) return false;
    }
    environment.sky_texture = (lx_texture){0};
    *whole = (Environment){environment, sky ? sky->asset : NULL};
    return true;
}

static bool set_environment(lx_app *app, Entity *entity, const lx_environment *given) {
    Environment environment;
    if (!given) return world_set_environment(&app->cx, app->world, entity, NULL);
    return read_environment_desc(app, given, &environment) &&
           world_set_environment(&app->cx, app->world, entity, &environment);
}

lx_status lx_set_environment(lx_app *app, lx_entity entity, const lx_environment *environment) {
    Entity *found = find_entity(app, "entity", entity);
    return status_of(app, found && set_environment(app, found, environment));
}

lx_status lx_get_environment(lx_app *app, lx_entity entity, lx_environment *environment) {
    const Entity *found = find_entity(app, "entity", entity);
    if (!found || !has_component(app, found, found->environment, "environment")) return status_of(app, false);
    lx_environment whole = found->environment->settings;
    return status_of(app, READ_BACK_ID(app, textures, &whole.sky_texture, .asset = found->environment->sky) &&
                              WRITE_RESULT(&app->cx, lx_environment, &whole, environment));
}

lx_entity lx_find_main_environment(lx_app *app) {
    return id_of_main(app, app ? world_active_environment(app->world) : NULL, "environment");
}
