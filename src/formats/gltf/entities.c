#include "formats/gltf/entities.h"

#include "asset/voxel_rig.h"
#include "base/color_temperature.h"
#include "formats/gltf/component_fields.h"
#include "formats/gltf/grids.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/profiles.h"
#include "formats/gltf/weather.h"
#include "world/adopt.h"
#include "world/animator.h"
#include "world/staleness.h"
#include "world/weather.h"

#include <float.h>

#define WORLD_VERSION 1

// ---- Out ----

typedef struct Saving {
    Writer *writer;
    World *world;
    const SavedNodes *nodes;
    json_t *extension;
    Map record_by_entity, index_by_grid;
} Saving;

static void saving_free(Saving *saving) {
    map_free(&saving->record_by_entity);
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

static json_t *material_or_null(Writer *writer, const Material *material) {
    return material ? write_material(writer, material) : json_null();
}

// The node's mesh has the materials that are drawn. Where the renderer has a list, this tells that from the mesh's own.
static void write_material_lists(Writer *writer, json_t *json, const MeshRenderer *renderer) {
    const Mesh *mesh = drawn_mesh(renderer);
    if (!renderer->material_count) return;
    json_t *own = list_in(writer, json, "meshMaterials"), *listed = list_in(writer, json, "materials");
    bool keeps_slots = true; // A primitive's slot in the file is its place there.
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        push(writer, own, material_or_null(writer, mesh->primitives[i].material));
        keeps_slots &= mesh->primitives[i].slot == i;
    }
    for (uint32_t i = 0; i < (keeps_slots ? renderer->material_count : mesh->primitive_count); i++) {
        uint32_t slot = keeps_slots ? i : mesh->primitives[i].slot;
        push(writer, listed,
             material_or_null(writer, slot < renderer->material_count ? renderer->materials[slot] : NULL));
    }
}

static void write_model(const Saving *saving, json_t *record, const Model *model) {
    Writer *writer = saving->writer;
    json_t *json = write_component(writer, record, "model", MODEL_FIELDS, model);
    if (!model->asset->clips.count) return;
    put(writer, json, "firstClip", json_integer(map_get(&saving->nodes->first_clip_by_model, pointer_key(model))));
    put(writer, json, "clipCount", json_integer((json_int_t)model->asset->clips.count));
}

static void write_record(Saving *saving, json_t *record, const Entity *entity) {
    Writer *writer = saving->writer;
    uint32_t node = saved_node_of(saving->nodes, entity)->index;
    const Entity *owner = world_find(saving->world, entity->origin.owner);
    put_name(writer, record, entity->name);
    put(writer, record, "node", json_integer(node));
    if (entity->key) put(writer, record, "key", new_text(entity->key));
    if (entity->parent) put(writer, record, "parent", record_of(saving, entity->parent));
    if (owner && owner->model && owner->model->asset == entity->origin.asset)
        put(writer, record, "owner", record_of(saving, owner));
    put(writer, record, "active", json_boolean(entity->active));
    write_pose_members(writer, record, &entity->pose);
    write_component(writer, record, "bake", BAKE_FIELDS, &entity->settings);

    if (entity->camera) write_component(writer, record, "camera", CAMERA_FIELDS, entity->camera);
    if (entity->stencil) put(writer, record, "stencil", json_integer(entity->stencil));
    if (entity->post_process) write_component(writer, record, "postProcess", POST_PROCESS_FIELDS, entity->post_process);
    if (entity->model) write_model(saving, record, entity->model);
    if (entity->renderer) {
        json_t *json = write_component(writer, record, "meshRenderer", RENDERER_FIELDS, entity->renderer);
        put(writer, json, "node", json_integer(node));
        write_material_lists(writer, json, entity->renderer);
    }
    if (entity->environment) write_environment(writer, record, entity->environment);
    if (entity->volume)
        write_volume(writer, object_in(writer, record, "volume"), entity->volume, saving->extension,
                     &saving->index_by_grid);
    const Light *light = entity->light;
    if (!light) return;
    json_t *json = write_component(writer, record, "light", LIGHT_FIELDS, &light->settings);
    if (light->profile) put(writer, json, "profile", write_profile(writer, light->profile));
    put(writer, json, "baked", json_boolean(entity_baked(entity)->baked_in));
    write_shadowmask_channel(writer, json, "shadowmaskChannel", entity_baked(entity)->shadowmask_channel);
    write_list(saving, json, "includeOnly", light->listed, light->include_count);
    if (light->exclude_count)
        write_list(saving, json, "exclude", light->listed + light->include_count, light->exclude_count);
}

// The order in which entities got a component decides whose is in use.
static void write_order(const Saving *saving, const char *key, Entity *(*entity_at)(const World *, size_t)) {
    for (size_t i = 0; entity_at(saving->world, i); i++)
        push(saving->writer, list_in(saving->writer, saving->extension, key),
             record_of(saving, entity_at(saving->world, i)));
}

void write_entity_records(Writer *writer, World *world, const SavedNodes *nodes) {
    json_t *extension = extension_in(writer, writer->root, WORLD_EXTENSION);
    SCOPED(saving_free) Saving saving = {.writer = writer, .world = world, .nodes = nodes, .extension = extension};
    uint32_t count = 0;
    for (const Entity *entity = world_oldest(world); entity && !writer->failed; entity = entity->newer)
        succeeds(writer, map_put(writer->cx, &saving.record_by_entity, pointer_key(entity), count++));

    json_t *records = list_in(writer, extension, "entities");
    put(writer, extension, "version", json_integer(WORLD_VERSION));
    const Entity *active = world_active_environment(world);
    if (active) put(writer, extension, "activeEnvironment", record_of(&saving, active));
    write_order(&saving, "environments", world_environment_at);
    write_order(&saving, "postProcesses", world_post_process_at);
    write_point_lights(writer, extension, world);
    write_weather(writer, extension, world_weather(world));
    for (const Entity *entity = world_oldest(world); entity && !writer->failed; entity = entity->newer)
        write_record(&saving, push(writer, records, json_object()), entity);
}

// ---- In ----

// What is known of a record besides its JSON.
typedef struct Spawned {
    lx_entity entity;
    uint32_t node;                    // Among the ModelNodes of the file, or NO_INDEX.
    uint32_t owner;                   // A record, or NO_INDEX.
    uint32_t next_owned;              // The next record that has the same owner, or NO_INDEX.
    uint32_t first_owned, first_clip; // These two are of its model.
} Spawned;

typedef struct Loading {
    World *world;
    ModelAsset *file;
    BakedLighting *lighting; // Null unless the file holds baked light.
    uint32_t count;
    ARRAY(Spawned) spawned;
    Grids grids;
    Map model_node_by_node;    // From a glTF node to the first of the file's ModelNodes that it gave.
    lx_entity *entity_by_node; // For each of those, or null.
    ModelAsset *keys;          // Held. It has the file's keys, for the clips of all models.
    uint32_t clips_taken;
} Loading;

static void loading_free(Loading *loading) {
    grids_free(&loading->grids);
    array_free(&loading->spawned);
    map_free(&loading->model_node_by_node);
    mem_free(loading->entity_by_node);
    release(loading->keys);
}

static Entity *entity_at(const Loading *loading, uint32_t record) {
    return record == NO_INDEX ? NULL : world_find(loading->world, loading->spawned.at[record].entity);
}

static const ModelNode *node_at(const Loading *loading, uint32_t index) {
    return index == NO_INDEX ? NULL : &loading->file->nodes.at[index];
}

// Reads the member "node" as an index among the file's ModelNodes, or as NO_INDEX.
static bool read_node(Context *cx, const Loading *loading, Json json, uint32_t *model_node) {
    uint32_t node;
    if (!gltf_reference(cx, loading->file->source, json, "node", "nodes", &node)) return false;
    *model_node = map_get(&loading->model_node_by_node, node);
    return true;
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
        !field_bool(cx, record, "active", &active) || !read_pose_members(cx, record, &pose) ||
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
static bool check_light(Context *cx, Json json, const lx_light *light, bool has_profile) {
    if (has_profile && !takes_profile(light))
        return fail_field(cx, json, "profile", LX_ERROR_BAD_FILE, "does not go with this type of light");
    if (light->temperature_kelvin > 0 && light->temperature_kelvin < MIN_KELVIN)
        return fail_field(cx, json, "temperatureKelvin", LX_ERROR_BAD_FILE, "must be 0, or at least %d", MIN_KELVIN);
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
    const GltfProfiles *profiles = &((const GltfDocument *)loading->file->source)->profiles;
    uint32_t profile = NO_INDEX;
    if (!read_fields(cx, json, LIGHT_FIELDS, &light) ||
        !field_index(cx, json, "profile", (uint32_t)profiles->count, &profile) ||
        !check_light(cx, json, &light, profile != NO_INDEX) || !field_bool(cx, json, "baked", &baked) ||
        !field_indices(cx, json, "includeOnly", loading->count, &included) ||
        !field_indices(cx, json, "exclude", loading->count, &excluded) ||
        !world_set_light(cx, loading->world, entity, &light,
                         profile == NO_INDEX ? NULL : profiles->at[profile].profile))
        return false;
    if (baked) entity_baked(entity)->baked_in = retain(loading->lighting);
    if (!read_shadowmask_channel(cx, json, "shadowmaskChannel", &entity_baked(entity)->shadowmask_channel))
        return false;

    // An empty list of what is included stands for one whose entities have gone, as the null id does.
    uint32_t includes = included.value ? maxu(length_of(included), 1) : 0, excludes = length_of(excluded);
    OWNED lx_entity *listed = NEW(cx, lx_entity, (size_t)includes + excludes);
    if (!listed) return false;
    for (uint32_t i = 0; i < length_of(included); i++) listed[i] = loading->spawned.at[index_at(included, i)].entity;
    for (uint32_t i = 0; i < excludes; i++) listed[includes + i] = loading->spawned.at[index_at(excluded, i)].entity;
    return world_set_light_lists(cx, loading->world, entity,
                                 &(lx_light_lists){0, includes, excludes, listed, listed + includes});
}

typedef ARRAY(Material *) Materials;

static bool read_materials(Context *cx, const Loading *loading, Json json, const char *key, Materials *materials) {
    Json list = member_of(json, key);
    if (has_field(json, key) && !json_is_array(list.value))
        return fail_field(cx, json, key, LX_ERROR_BAD_FILE, "must be a list");
    for (uint32_t i = 0; i < length_of(list); i++) {
        json_t *item = item_of(list, i).value;
        uint32_t index = index_from(item);
        if (index >= loading->file->materials.count && !json_is_null(item))
            return fail_field(cx, json, key, LX_ERROR_BAD_FILE, "item %u must be a material's index, or null", i);
        if (!array_push(cx, materials, index == NO_INDEX ? NULL : loading->file->materials.at[index])) return false;
    }
    return true;
}

static bool read_renderer(Context *cx, const Loading *loading, Json json, Entity *entity) {
    MeshRenderer renderer = {.enabled = true, .cast_shadows = true, .receive_shadows = true, .pickable = true};
    uint32_t index;
    OWNED Materials own = {0};
    OWNED Materials listed = {0};
    if (!read_fields(cx, json, RENDERER_FIELDS, &renderer) || !read_node(cx, loading, json, &index) ||
        !read_materials(cx, loading, json, "meshMaterials", &own) ||
        !read_materials(cx, loading, json, "materials", &listed))
        return false;
    const ModelNode *node = node_at(loading, index);
    if (!node || !node->mesh) return true;
    Mesh *mesh = renderer.mesh = node->mesh;
    if (own.count == mesh->primitive_count) { // A bake of the file may have split them since.
        for (size_t i = 0; i < own.count; i++) {
            release(mesh->primitives[i].material); // The file still holds it.
            mesh->primitives[i].material = retain(own.at[i]);
        }
        renderer.materials = listed.at;
        renderer.material_count = (uint32_t)listed.count;
    }
    if (!world_set_renderer(cx, loading->world, entity, &renderer)) return false;
    entity_baked(entity)->lightmap = retain(node->lightmap);
    return true;
}

static bool read_entity_environment(Context *cx, const Loading *loading, Json json, Entity *entity) {
    Environment environment = {.settings = LX_DESC(lx_environment)};
    bool ok = read_environment(cx, loading->file->source, json, &environment) &&
              world_set_environment(cx, loading->world, entity, &environment);
    release(environment.sky);
    return ok;
}

static bool read_post_process(Context *cx, const Loading *loading, Json json, Entity *entity) {
    lx_post_process stack = LX_DESC(lx_post_process);
    return read_fields(cx, json, POST_PROCESS_FIELDS, &stack) &&
           world_set_post_process(cx, loading->world, entity, &stack);
}

static bool read_voxel_volume(Context *cx, const Loading *loading, Json json, Entity *entity) {
    VoxelVolume volume;
    return read_volume(cx, json, &loading->grids, &volume) && world_set_volume(cx, loading->world, entity, &volume);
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
    } components[] = {{"camera", read_camera},
                      {"light", read_light},
                      {"meshRenderer", read_renderer},
                      {"environment", read_entity_environment},
                      {"postProcess", read_post_process},
                      {"model", read_model},
                      {"volume", read_voxel_volume}};
    for (size_t i = 0; i < COUNT_OF(components); i++) {
        Json json;
        if (!field_object(cx, record, components[i].key, &json) ||
            (json.value && !components[i].read(cx, loading, json, entity)))
            return false;
    }
    return true;
}

// Spawns a record's entity, with nothing but its name.
static bool spawn_record(Context *cx, Loading *loading, Json record) {
    Spawned spawned = {.owner = NO_INDEX, .first_owned = NO_INDEX};
    if (!read_node(cx, loading, record, &spawned.node) ||
        !field_index(cx, record, "owner", loading->count, &spawned.owner))
        return false;
    if (spawned.node != NO_INDEX && !LX_IS_NULL(loading->entity_by_node[spawned.node]))
        return fail_field(cx, record, "node", LX_ERROR_BAD_FILE, "is another entity's too");
    const Entity *entity = world_spawn(cx, loading->world, gltf_name(record));
    if (!entity) return false;
    spawned.entity = entity->id;
    if (spawned.node != NO_INDEX) loading->entity_by_node[spawned.node] = entity->id;
    loading->spawned.at[loading->spawned.count++] = spawned;
    return true;
}

// The nodes have children in their order, which need not be that of their records.
static void order_children(const Loading *loading) {
    for (size_t i = 0; i < loading->file->nodes.count; i++) {
        Entity *entity = world_find(loading->world, loading->entity_by_node[i]),
               *parent = entity ? entity->parent : NULL;
        if (!parent) continue;
        world_set_parent(loading->world, entity, NULL);
        world_set_parent(loading->world, entity, parent);
    }
}

static bool link_owners(Context *cx, const Loading *loading, Json records) {
    for (uint32_t i = loading->count; i--;) {
        Spawned *spawned = &loading->spawned.at[i];
        if (spawned->owner == NO_INDEX) continue;
        if (!entity_at(loading, spawned->owner)->model)
            return fail_field(cx, item_of(records, i), "owner", LX_ERROR_BAD_FILE, "has no model");
        spawned->next_owned = loading->spawned.at[spawned->owner].first_owned;
        loading->spawned.at[spawned->owner].first_owned = i;
    }
    return true;
}

static bool adopt_nodes(Context *cx, const Loading *loading, uint32_t owner) {
    OWNED ARRAY(AdoptedNode) nodes = {0};
    const Spawned *spawned = loading->spawned.at;
    for (uint32_t i = spawned[owner].first_owned; i != NO_INDEX; i = spawned[i].next_owned)
        if (!array_push(cx, &nodes, ((AdoptedNode){entity_at(loading, i), node_at(loading, spawned[i].node)})))
            return false;
    return world_adopt_nodes(cx, loading->world, entity_at(loading, owner), nodes.at, (uint32_t)nodes.count);
}

// Numbers a clip's nodes as the asset's, and drops the tracks of any others.
static void renumber_tracks(const Loading *loading, const ModelAsset *asset, Clip *clip) {
    size_t kept = 0;
    for (size_t i = 0; i < clip->tracks.count; i++) {
        Track track = clip->tracks.at[i];
        const Entity *target = world_find(loading->world, loading->entity_by_node[track.node]);
        if (!target || target->origin.asset != asset) continue;
        track.node = target->origin.node;
        clip->tracks.at[kept++] = track;
    }
    clip->tracks.count = kept;
    clip_sort_tracks(clip);
}

// Moves a model's clips from the file to its asset. Models have theirs in the order of their records.
static bool take_clips(Context *cx, Loading *loading, Json json, uint32_t record) {
    ModelAsset *file = loading->file, *asset = entity_at(loading, record)->model->asset;
    uint32_t first = loading->clips_taken, count = 0, all = (uint32_t)file->clips.count;
    if (!field_uint(cx, json, "firstClip", all, &first) || !field_uint(cx, json, "clipCount", all - first, &count))
        return false;
    if (first < loading->clips_taken)
        return fail_field(cx, json, "firstClip", LX_ERROR_BAD_FILE, "must come after an earlier model's clips");
    if (!array_reserve(cx, &asset->clips, count)) return false;
    loading->spawned.at[record].first_clip = first;
    loading->clips_taken = first + count;
    if (count) asset->key_owner = retain(loading->keys);
    for (uint32_t i = 0; i < count; i++) {
        asset->clips.at[asset->clips.count++] = file->clips.at[first + i];
        file->clips.at[first + i] = (Clip){0};
        renumber_tracks(loading, asset, &asset->clips.at[i]);
    }
    return true;
}

static bool restore_animator(Context *cx, const Loading *loading, Json record, uint32_t index) {
    const Spawned *spawned = &loading->spawned.at[index];
    const ModelNode *node = node_at(loading, spawned->node);
    if (!node || !node->animator) return true;
    Entity *entity = entity_at(loading, index);
    if (node->animator->is_of_volume) {
        if (!entity->volume || !animator_fits(node->animator, voxel_clip_count(entity->volume->voxels)))
            return fail_field(cx, record, NULL, LX_ERROR_BAD_FILE, "its animator plays a clip that its volume lacks");
        return world_restore_animator(cx, loading->world, entity, node->animator);
    }
    const Model *model = animated_model(loading->world, entity);
    if (!model) return fail_field(cx, record, NULL, LX_ERROR_BAD_FILE, "has an animator, and no model");
    Animator animator = *node->animator;
    uint32_t first = loading->spawned.at[entity->model ? index : spawned->owner].first_clip;
    for (uint32_t i = 0; i < animator.count; i++) animator.playbacks[i].settings.clip -= first;
    if (!animator_fits(&animator, model->asset->clips.count))
        return fail_field(cx, record, NULL, LX_ERROR_BAD_FILE, "its animator plays a clip that is not its model's");
    return world_restore_animator(cx, loading->world, entity, &animator);
}

static bool restore_models(Context *cx, Loading *loading, Json records) {
    for (uint32_t i = 0; i < loading->count; i++) {
        const ModelNode *node = node_at(loading, loading->spawned.at[i].node);
        if (node &&
            !world_rig_entity(cx, loading->world, entity_at(loading, i), node, loading->entity_by_node, (lx_entity){0}))
            return false;
    }
    if (!link_owners(cx, loading, records)) return false;
    for (uint32_t i = 0; i < loading->count; i++)
        if (entity_at(loading, i)->model &&
            !(adopt_nodes(cx, loading, i) && take_clips(cx, loading, member_of(item_of(records, i), "model"), i)))
            return false;
    for (uint32_t i = 0; i < loading->count; i++)
        if (!restore_animator(cx, loading, item_of(records, i), i)) return false;
    return true;
}

// The newest environment, and the newest post-process stack, are the ones in use.
static bool restore_order(Context *cx, const Loading *loading, Json extension) {
    Json environments, stacks;
    uint32_t active = NO_INDEX;
    if (!field_indices(cx, extension, "environments", loading->count, &environments) ||
        !field_indices(cx, extension, "postProcesses", loading->count, &stacks) ||
        !field_index(cx, extension, "activeEnvironment", loading->count, &active))
        return false;
    for (uint32_t i = 0; i < (environments.value ? length_of(environments) : 1); i++) {
        Entity *entity = entity_at(loading, environments.value ? index_at(environments, i) : active);
        if (entity && entity->environment) world_renew_environment(loading->world, entity);
    }
    for (uint32_t i = 0; i < length_of(stacks); i++) {
        Entity *entity = entity_at(loading, index_at(stacks, i));
        if (entity->post_process) world_renew_post_process(loading->world, entity);
    }
    return true;
}

static bool spawn_records(Context *cx, Loading *loading, Json extension) {
    Json records;
    if (!field_objects(cx, extension, "entities", &records)) return false;
    loading->count = length_of(records);
    if (!array_reserve(cx, &loading->spawned, loading->count)) return false;
    for (uint32_t i = 0; i < loading->count; i++)
        if (!spawn_record(cx, loading, item_of(records, i))) return false;
    for (uint32_t i = 0; i < loading->count; i++)
        if (!read_placement(cx, loading, item_of(records, i), entity_at(loading, i))) return false;
    order_children(loading);
    world_link_levels(loading->world, loading->file, loading->entity_by_node);
    for (uint32_t i = 0; i < loading->count; i++)
        if (!read_components(cx, loading, item_of(records, i), entity_at(loading, i))) return false;
    return restore_models(cx, loading, records) && restore_order(cx, loading, extension);
}

static bool prepare(Context *cx, Loading *loading) {
    _Static_assert(MAP_ABSENT == NO_INDEX, "a node that was not loaded is none");
    ModelAsset *file = loading->file;
    loading->entity_by_node = NEW(cx, lx_entity, file->nodes.count);
    loading->keys = model_asset_create(cx, NULL);
    if (!loading->entity_by_node || !loading->keys) return false;
    loading->keys->keys = file->keys;
    memset(&file->keys, 0, sizeof file->keys);
    for (uint32_t i = (uint32_t)file->nodes.count; i--;) {
        uint32_t source = file->nodes.at[i].source_node;
        if (source != NO_INDEX && !map_put(cx, &loading->model_node_by_node, source, i)) return false;
    }
    return true;
}

// A second saved world joins the first, whose sky and sun are then taken for those of both.
static void adopt_bake(const Loading *loading) {
    World *world = loading->world;
    if (!world_lighting(world)) {
        world_set_lighting(world, loading->lighting);
        world_begin_own_bake(world);
    }
    for (uint32_t i = 0; i < loading->spawned.count; i++)
        if (entity_at(loading, i)) world_add_to_bake(world, entity_at(loading, i));
    if (loading->file->bake_is_stale) world_mark_bake_stale(world);
}

bool spawn_entity_records(Context *cx, World *world, ModelAsset *file) {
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
    OWNED PointLights lights = {0};
    Weather weather;
    if (read_weather(cx, extension, &weather) && prepare(cx, &loading) &&
        read_grids(cx, document, extension, &loading.grids) && read_point_lights(cx, extension, &lights) &&
        spawn_records(cx, &loading, extension) && world_reserve_probes(cx, world, file->probes.count) &&
        world_add_point_lights(cx, world, lights.at, (uint32_t)lights.count)) {
        world_add_model_probes(world, file, loading.entity_by_node, NULL);
        if (baked) adopt_bake(&loading);
        if (weather.exists) world_restore_weather(world, &weather);
        return true;
    }
    for (uint32_t i = 0; i < loading.spawned.count; i++)
        if (entity_at(&loading, i)) world_despawn(world, entity_at(&loading, i));
    return false;
}
