#include "formats/gltf/entities.h"

#include "formats/gltf/component_fields.h"
#include "formats/gltf/grids.h"
#include "formats/gltf/lighting.h"

#include <float.h>

#define WORLD_VERSION 1

// ---- Out ----

typedef struct Saving {
    Writer *writer;
    World *world;
    Map record_by_entity, node_by_entity, index_by_grid;
} Saving;

static void saving_free(Saving *saving) {
    map_free(&saving->record_by_entity);
    map_free(&saving->node_by_entity);
    map_free(&saving->index_by_grid);
}

static json_t *record_of(const Saving *saving, const Entity *entity) {
    return json_integer(map_get(&saving->record_by_entity, pointer_key(entity)));
}

// A list whose entities have all gone is still there, and empty.
static void write_list(const Saving *saving, json_t *light, const char *key, const lx_entity *listed, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        json_t *list = list_in(saving->writer, light, key);
        const Entity *entity = world_find(saving->world, listed[i]);
        if (entity) push(saving->writer, list, record_of(saving, entity));
    }
}

static json_t *write_component(Writer *writer, json_t *record, const char *key, const Field *fields, const void *from) {
    json_t *json = object_in(writer, record, key);
    write_fields(writer, json, fields, from);
    return json;
}

static void write_record(const Saving *saving, json_t *record, const Entity *entity) {
    Writer *writer = saving->writer;
    const Entity *owner = world_find(saving->world, entity->origin.owner);
    put_name(writer, record, entity->name);
    if (entity->key) put(writer, record, "key", new_text(entity->key));
    if (entity->parent) put(writer, record, "parent", record_of(saving, entity->parent));
    if (owner && owner->model && owner->model->asset == entity->origin.asset)
        put(writer, record, "owner", record_of(saving, owner));
    put(writer, record, "active", json_boolean(entity->active));
    put(writer, record, "position", new_doubles(entity->pose.position, 3));
    put(writer, record, "rotation", new_doubles(entity->pose.rotation, 4));
    put(writer, record, "scale", new_doubles(entity->pose.scale, 3));
    write_component(writer, record, "bake", BAKE_FIELDS, &entity->settings);

    if (entity->camera) write_component(writer, record, "camera", CAMERA_FIELDS, entity->camera);
    if (entity->stencil) put(writer, record, "stencil", json_integer(entity->stencil));
    if (entity->post_process) write_component(writer, record, "postProcess", STACK_FIELDS, entity->post_process);
    if (entity->model) write_component(writer, record, "model", MODEL_FIELDS, entity->model);
    if (entity->renderer)
        put(writer, write_component(writer, record, "meshRenderer", RENDERER_FIELDS, entity->renderer), "node",
            json_integer(map_get(&saving->node_by_entity, pointer_key(entity))));
    if (entity->environment) write_environment(writer, record, entity->environment);
    if (entity->volume)
        put(writer, write_component(writer, record, "volume", VOLUME_FIELDS, &entity->volume->settings), "grid",
            json_integer(map_get(&saving->index_by_grid, pointer_key(entity->volume->voxels))));
    const Light *light = entity->light;
    if (!light) return;
    json_t *json = write_component(writer, record, "light", LIGHT_FIELDS, &light->settings);
    put(writer, json, "baked", json_boolean(light->baked_in));
    write_list(saving, json, "includeOnly", light->listed, light->include_count);
    if (light->exclude_count)
        write_list(saving, json, "exclude", light->listed + light->include_count, light->exclude_count);
}

// Each once, however many volumes show it.
static void write_grids(Saving *saving, json_t *extension) {
    Writer *writer = saving->writer;
    Map *written = &saving->index_by_grid;
    for (const Entity *entity = world_oldest(saving->world); entity && !writer->failed; entity = entity->newer) {
        const Voxels *grid = entity->volume ? entity->volume->voxels : NULL;
        if (!grid || map_get(written, pointer_key(grid)) != MAP_ABSENT) continue;
        succeeds(writer, map_put(writer->cx, written, pointer_key(grid), (uint32_t)written->count));
        write_grid(writer, push(writer, list_in(writer, extension, "grids"), json_object()), grid);
    }
}

static void write_point_lights(Writer *writer, const World *world, json_t *extension) {
    for (uint32_t i = 0; world_point_light(world, i); i++)
        write_fields(writer, push(writer, list_in(writer, extension, "pointLights"), json_object()), POINT_LIGHT_FIELDS,
                     world_point_light(world, i));
}

void write_entity_records(Writer *writer, World *world, const SavedNodes *nodes) {
    SCOPED(saving_free) Saving saving = {.writer = writer, .world = world};
    uint32_t count = 0;
    for (const Entity *entity = world_oldest(world); entity && !writer->failed; entity = entity->newer)
        succeeds(writer, map_put(writer->cx, &saving.record_by_entity, pointer_key(entity), count++));
    for (size_t i = 0; i < nodes->count && !writer->failed; i++)
        succeeds(writer,
                 map_put(writer->cx, &saving.node_by_entity, pointer_key(nodes->at[i].entity), nodes->at[i].index));

    json_t *extension = extension_in(writer, writer->root, WORLD_EXTENSION),
           *records = list_in(writer, extension, "entities");
    put(writer, extension, "version", json_integer(WORLD_VERSION));
    const Entity *active = world_active_environment(world);
    if (active) put(writer, extension, "activeEnvironment", record_of(&saving, active));
    write_grids(&saving, extension);
    write_point_lights(writer, world, extension);
    for (const Entity *entity = world_oldest(world); entity && !writer->failed; entity = entity->newer)
        write_record(&saving, push(writer, records, json_object()), entity);
}

// ---- In ----

typedef struct Loading {
    World *world;
    const ModelAsset *file;
    BakedLighting *lighting; // Null unless the file holds baked light.
    uint32_t count;
    ARRAY(lx_entity) spawned;
    ARRAY(Voxels *) grids; // Held.
    Map mesh_by_node;      // To the file's ModelNode that has it.
} Loading;

static void loading_free(Loading *loading) {
    for (size_t i = 0; i < loading->grids.count; i++) release(loading->grids.at[i]);
    array_free(&loading->grids);
    array_free(&loading->spawned);
    map_free(&loading->mesh_by_node);
}

static Entity *entity_at(const Loading *loading, uint32_t record) {
    return record == NO_INDEX ? NULL : world_find(loading->world, loading->spawned.at[record]);
}

static bool read_pose(Context *cx, Json record, Pose *pose) {
    *pose = POSE_IDENTITY;
    if (!field_doubles(cx, record, "position", 3, pose->position) ||
        !field_doubles(cx, record, "scale", 3, pose->scale) ||
        !field_doubles(cx, record, "rotation", 4, pose->rotation))
        return false;
    for (int axis = 0; axis < 3; axis++)
        if (fabs(pose->position[axis]) > MOST || fabs(pose->scale[axis]) > MOST)
            return fail_field(cx, record, NULL, LX_ERROR_LIMIT, "its position or scale passes %g", MOST);
    const double *q = pose->rotation;
    return fabs(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3] - 1) < 1e-3 ||
           fail_field(cx, record, "rotation", LX_ERROR_BAD_FILE, "must be of unit length");
}

static bool read_placement(Context *cx, const Loading *loading, Json record, Entity *entity) {
    World *world = loading->world;
    const char *key = "";
    uint32_t parent = NO_INDEX, stencil = 0;
    bool active = true;
    Pose pose;
    Json bake;
    lx_bake_settings settings = LX_DESC(lx_bake_settings);
    if (!field_string(cx, record, "key", &key) || !field_index(cx, record, "parent", loading->count, &parent) ||
        !field_bool(cx, record, "active", &active) || !read_pose(cx, record, &pose) ||
        !field_object(cx, record, "bake", &bake) || !read_fields(cx, bake, BAKE_FIELDS, &settings) ||
        !field_uint(cx, record, "stencil", UINT8_MAX, &stencil) ||
        !world_set_stencil(cx, world, entity, (uint8_t)stencil))
        return false;
    if (parent != NO_INDEX && entity_is_within(entity_at(loading, parent), entity))
        return fail_field(cx, record, "parent", LX_ERROR_BAD_FILE, "closes a cycle");
    if (*key && world_find_key(world, key))
        return fail_field(cx, record, "key", LX_ERROR_INVALID_ARGUMENT, "the world has \"%.60s\" already", key);
    world_set_parent(world, entity, entity_at(loading, parent));
    world_set_pose(world, entity, &pose);
    world_set_active(world, entity, active);
    world_set_bake_settings(world, entity, &settings);
    return !*key || world_set_key(cx, world, entity, key);
}

static bool read_camera(Context *cx, const Loading *loading, Json json, Entity *entity) {
    lx_camera camera = LX_DESC(lx_camera);
    if (!read_fields(cx, json, CAMERA_FIELDS, &camera)) return false;
    if (camera.far_plane == FLT_MAX) camera.far_plane = INFINITY;
    if (camera.far_plane <= camera.near_plane)
        return fail_field(cx, json, "far", LX_ERROR_BAD_FILE, "must be past \"near\"");
    return world_set_camera(cx, loading->world, entity, &camera);
}

// What the table of fields cannot say.
static bool check_light(Context *cx, Json json, const lx_light *light) {
    if (light->spot_inner_degrees > light->spot_degrees)
        return fail_field(cx, json, "spotInnerDegrees", LX_ERROR_BAD_FILE, "must not pass \"spotDegrees\"");
    if (light->type == LX_LIGHT_DIRECTIONAL && light->radius > 90)
        return fail_field(cx, json, "radius", LX_ERROR_BAD_FILE, "must not pass 90 degrees");
    return light->type != LX_LIGHT_DISC || light->radius > 0 ||
           fail_field(cx, json, "radius", LX_ERROR_BAD_FILE, "must be above 0");
}

static bool read_light(Context *cx, const Loading *loading, Json json, Entity *entity) {
    lx_light light = LX_DESC(lx_light);
    bool baked = false;
    Json included, excluded;
    if (!read_fields(cx, json, LIGHT_FIELDS, &light) || !check_light(cx, json, &light) ||
        !field_bool(cx, json, "baked", &baked) || !field_indices(cx, json, "includeOnly", loading->count, &included) ||
        !field_indices(cx, json, "exclude", loading->count, &excluded) ||
        !world_set_light(cx, loading->world, entity, &light))
        return false;
    if (baked) entity->light->baked_in = retain(loading->lighting);

    // An empty list of what is included stands for one whose entities have gone, as the null id does.
    uint32_t includes = included.value ? maxu(length_of(included), 1) : 0, excludes = length_of(excluded);
    OWNED lx_entity *listed = NEW(cx, lx_entity, (size_t)includes + excludes);
    if (!listed) return false;
    for (uint32_t i = 0; i < length_of(included); i++) listed[i] = loading->spawned.at[index_at(included, i)];
    for (uint32_t i = 0; i < excludes; i++) listed[includes + i] = loading->spawned.at[index_at(excluded, i)];
    return world_set_light_lists(cx, loading->world, entity,
                                 &(lx_light_lists){0, includes, excludes, listed, listed + includes});
}

static bool read_renderer(Context *cx, const Loading *loading, Json json, Entity *entity) {
    MeshRenderer renderer = {.enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true};
    uint32_t node = NO_INDEX;
    if (!read_fields(cx, json, RENDERER_FIELDS, &renderer) ||
        !field_index(cx, json, "node", gltf_count(loading->file->source, "nodes"), &node))
        return false;
    uint32_t holder = map_get(&loading->mesh_by_node, node);
    if (holder == MAP_ABSENT) return true;
    renderer.mesh = loading->file->nodes.at[holder].mesh;
    if (!world_set_renderer(cx, loading->world, entity, &renderer)) return false;
    entity->renderer->lightmap = retain(loading->file->nodes.at[holder].lightmap);
    return true;
}

static bool read_surroundings(Context *cx, const Loading *loading, Json json, Entity *entity) {
    Environment environment = {.settings = LX_DESC(lx_environment)};
    bool ok = read_environment(cx, loading->file->source, json, &environment) &&
              world_set_environment(cx, loading->world, entity, &environment);
    release(environment.sky);
    return ok;
}

static bool read_stack(Context *cx, const Loading *loading, Json json, Entity *entity) {
    lx_post_process stack = LX_DESC(lx_post_process);
    return read_fields(cx, json, STACK_FIELDS, &stack) && world_set_post_process(cx, loading->world, entity, &stack);
}

static bool read_volume(Context *cx, const Loading *loading, Json json, Entity *entity) {
    lx_volume volume = LX_DESC(lx_volume);
    uint32_t grid = 0;
    return read_fields(cx, json, VOLUME_FIELDS, &volume) && field_present(cx, json, "grid") &&
           field_index(cx, json, "grid", (uint32_t)loading->grids.count, &grid) &&
           world_set_volume(cx, loading->world, entity, &(VoxelVolume){volume, loading->grids.at[grid]});
}

// Its asset starts empty, and is given the nodes that name it as their owner.
static bool read_model(Context *cx, const Loading *loading, Json json, Entity *entity) {
    HELD ModelAsset *asset = model_asset_create(cx, entity->name);
    Model model = {true, true, true, true, asset, NULL};
    return asset && read_fields(cx, json, MODEL_FIELDS, &model) && world_set_model(cx, loading->world, entity, &model);
}

static bool read_components(Context *cx, const Loading *loading, Json record, Entity *entity) {
    static const struct {
        const char *key;
        bool (*read)(Context *, const Loading *, Json, Entity *);
    } components[] = {{"camera", read_camera},         {"light", read_light},
                      {"meshRenderer", read_renderer}, {"environment", read_surroundings},
                      {"postProcess", read_stack},     {"model", read_model},
                      {"volume", read_volume}};
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        Json json;
        if (!field_object(cx, record, components[i].key, &json) ||
            (json.value && !components[i].read(cx, loading, json, entity)))
            return false;
    }
    return true;
}

static bool read_owner(Context *cx, const Loading *loading, Json record, Entity *entity) {
    uint32_t index = NO_INDEX;
    if (!field_index(cx, record, "owner", loading->count, &index)) return false;
    Entity *owner = entity_at(loading, index);
    if (owner && !owner->model) return fail_field(cx, record, "owner", LX_ERROR_BAD_FILE, "has no model");
    return !owner || world_adopt_node(cx, loading->world, owner, entity);
}

static bool spawn_records(Context *cx, Loading *loading, Json extension) {
    Json records;
    uint32_t active = NO_INDEX;
    if (!field_objects(cx, extension, "entities", &records)) return false;
    loading->count = length_of(records);
    if (!field_index(cx, extension, "activeEnvironment", loading->count, &active) ||
        !array_reserve(cx, &loading->spawned, loading->count))
        return false;
    for (uint32_t i = 0; i < loading->count; i++) {
        const Entity *entity = world_spawn(cx, loading->world, gltf_name(item_of(records, i)));
        if (!entity) return false;
        loading->spawned.at[loading->spawned.count++] = entity->id;
    }
    bool (*const rounds[])(Context *, const Loading *, Json, Entity *) = {read_placement, read_components, read_owner};
    for (size_t round = 0; round < COUNT_OF(rounds); round++)
        for (uint32_t i = 0; i < loading->count; i++)
            if (!rounds[round](cx, loading, item_of(records, i), entity_at(loading, i))) return false;

    // The newest environment is the one in use, so that one is set again.
    Entity *entity = entity_at(loading, active);
    if (!entity || !entity->environment) return true;
    Environment environment = *entity->environment;
    retain(environment.sky);
    bool ok = world_set_environment(cx, loading->world, entity, NULL) &&
              world_set_environment(cx, loading->world, entity, &environment);
    release(environment.sky);
    return ok;
}

static bool read_grids(Context *cx, Loading *loading, Json extension) {
    Json list;
    if (!field_objects(cx, extension, "grids", &list) || !array_reserve(cx, &loading->grids, length_of(list)))
        return false;
    for (uint32_t i = 0; i < length_of(list); i++) {
        Voxels *grid = read_grid(cx, loading->file->source, item_of(list, i));
        if (!grid) return false;
        loading->grids.at[loading->grids.count++] = grid;
    }
    return true;
}

// They come after those that the world has. A failure changes nothing.
static bool add_point_lights(Context *cx, World *world, Json extension) {
    Json list;
    if (!field_objects(cx, extension, "pointLights", &list)) return false;
    if (!length_of(list)) return true;
    uint32_t count = 0;
    while (world_point_light(world, count)) count++;
    OWNED lx_point_light *lights = NEW(cx, lx_point_light, (size_t)count + length_of(list));
    if (!lights) return false;
    for (uint32_t i = 0; i < count; i++) lights[i] = *world_point_light(world, i);
    for (uint32_t i = 0; i < length_of(list); i++, count++) {
        lights[count] = LX_DESC(lx_point_light);
        if (!read_fields(cx, item_of(list, i), POINT_LIGHT_FIELDS, &lights[count])) return false;
    }
    world_set_point_lights(world, TAKE(lights), count);
    return true;
}

bool spawn_entity_records(Context *cx, World *world, const ModelAsset *file) {
    const GltfDocument *document = file->source;
    Json extension;
    uint32_t version = 0;
    if (!field_extension(cx, document->json, WORLD_EXTENSION, &extension) ||
        !field_uint(cx, extension, "version", UINT32_MAX, &version))
        return false;
    if (!extension.value) return fail(cx, LX_ERROR_BAD_FILE, "it is no saved world; load it as a model");
    if (version != WORLD_VERSION)
        return fail_field(cx, extension, "version", LX_ERROR_UNSUPPORTED, "is %u, and only %d is known", version,
                          WORLD_VERSION);

    BakedLighting *lighting = file->lighting;
    bool baked = lighting && (lighting->page_count || lighting->probes.probe_count);
    SCOPED(loading_free) Loading loading = {.world = world, .file = file, .lighting = baked ? lighting : NULL};
    for (uint32_t i = 0; i < file->nodes.count; i++)
        if (file->nodes.at[i].mesh && !map_put(cx, &loading.mesh_by_node, file->nodes.at[i].source_node, i))
            return false;
    if (read_grids(cx, &loading, extension) && spawn_records(cx, &loading, extension) &&
        add_point_lights(cx, world, extension)) {
        if (baked && !world_lighting(world)) world_set_lighting(world, lighting);
        return true;
    }
    for (uint32_t i = 0; i < loading.spawned.count; i++)
        if (entity_at(&loading, i)) world_despawn(world, entity_at(&loading, i));
    return false;
}
