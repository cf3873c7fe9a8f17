#include "formats/gltf/node_state.h"

#include "asset/rig.h"
#include "formats/gltf/component_fields.h"
#include "formats/gltf/grids.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/playback.h"

typedef struct NodeReader {
    const GltfDocument *document;
    ModelAsset *model;
    uint32_t node_count;   // Of the file.
    uint32_t *model_nodes; // The model's node for each of those, or NO_INDEX.
    Grids grids;
    double sky_bytes;
} NodeReader;

static void reader_free(NodeReader *reader) {
    mem_free(reader->model_nodes);
    grids_free(&reader->grids);
}

// Whether it is the file's node itself, and not one of the others that loading makes of it.
static bool is_primary(const ModelNode *node) {
    return node->source_node != NO_INDEX && node->source_instance == NO_INDEX && !node->has_light && !node->has_camera;
}

static bool read_key(Context *cx, Json extension, ModelNode *node) {
    const char *key = "";
    if (!field_string(cx, extension, "key", &key)) return false;
    if (*key) node->key = mem_string(cx, key);
    return !*key || node->key;
}

static bool read_mesh(Context *cx, Json extension, ModelNode *node) {
    bool casts = true, receives = true, pickable = true, enabled = true;
    if (!field_bool(cx, extension, "castShadows", &casts) || !field_bool(cx, extension, "receiveShadows", &receives) ||
        !field_bool(cx, extension, "pickable", &pickable) || !field_bool(cx, extension, "meshEnabled", &enabled))
        return false;
    node->shadows = (Shadows){!casts, !receives};
    node->unpickable = !pickable;
    node->mesh_disabled = !enabled;
    return true;
}

static bool read_post_process(Context *cx, Json extension, const char *key, ModelNode *node) {
    Json json;
    if (!field_object(cx, extension, key, &json)) return false;
    if (!json.value) return true;
    node->post_process = COPY(cx, &LX_DESC(lx_post_process), 1);
    return node->post_process && read_fields(cx, json, POST_PROCESS_FIELDS, node->post_process);
}

static bool read_camera(Context *cx, Json extension, ModelNode *node) {
    static const Field FIELDS[] = {{"cameraEnabled", offsetof(lx_camera, enabled), .type = FIELD_BOOL},
                                   {"cameraPriority", offsetof(lx_camera, priority), .type = FIELD_INT},
                                   {"cameraViewport", offsetof(lx_camera, viewport), .type = FIELD_VEC4, 0, 1},
                                   {"cameraAlwaysDrawn", offsetof(lx_camera, always_drawn), .type = FIELD_BOOL},
                                   {"cameraClearColor", offsetof(lx_camera, clear_color), .type = FIELD_VEC4, 0, 1},
                                   {0}};
    node->camera.has_clear_color = has_field(extension, "cameraClearColor");
    return read_fields(cx, extension, FIELDS, &node->camera) &&
           read_post_process(cx, extension, "cameraPostProcess", node);
}

static bool read_light(Context *cx, Json extension, const uint32_t *model_nodes, uint32_t node_count, ModelNode *node) {
    Json included, excluded;
    if (!field_bool(cx, extension, "lightEnabled", &node->light.enabled) ||
        !field_bool(cx, extension, "lightShadows", &node->light.cast_shadows) ||
        !field_float(cx, extension, "lightGlow", 0, (float)MOST, &node->light.glow) ||
        !field_indices(cx, extension, "lightIncludeOnly", node_count, &included) ||
        !field_indices(cx, extension, "lightExclude", node_count, &excluded))
        return false;
    if (!included.value && !excluded.value) return true;

    // An empty list of what is included stands for one whose entities have gone.
    uint32_t includes = included.value ? maxu(length_of(included), 1) : 0, excludes = length_of(excluded);
    node->listed = NEW(cx, uint32_t, (size_t)includes + excludes);
    if (!node->listed) return false;
    for (uint32_t i = 0; i < includes; i++)
        node->listed[i] = length_of(included) ? model_nodes[index_at(included, i)] : NO_INDEX;
    for (uint32_t i = 0; i < excludes; i++) node->listed[includes + i] = model_nodes[index_at(excluded, i)];
    node->include_count = includes;
    node->exclude_count = excludes;
    return true;
}

static bool read_skeleton(Context *cx, const NodeReader *reader, Json json, ModelNode *node) {
    Json joints = member_of(json, "joints");
    uint32_t count = length_of(joints);
    if (count < 1 || count > MAX_JOINTS)
        return fail_field(cx, json, "joints", LX_ERROR_BAD_FILE, "must be a list of 1 to %u", MAX_JOINTS);
    release(node->skin);
    Skin *skin = node->skin = skin_create(cx, count);
    if (!skin || !field_present(cx, json, "matrices") ||
        !field_doubles(cx, json, "matrices", 12 * (size_t)count, (double *)skin->joint_from_bound))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        json_t *item = item_of(joints, i).value;
        uint32_t index = index_from(item);
        if (index >= reader->node_count && !json_is_null(item))
            return fail_field(cx, json, "joints", LX_ERROR_BAD_FILE, "item %u must be a node's index, or null", i);
        bool spawned = index != NO_INDEX && reader->model_nodes[index] != NO_INDEX;
        skin->nodes[i] = spawned ? reader->model_nodes[index] : DESPAWNED_JOINT;
    }
    return true;
}

static bool read_rest(Context *cx, Json json, ModelNode *node) {
    node->rest_pose = NEW(cx, Pose, 1);
    if (!node->rest_pose || !read_pose_members(cx, json, node->rest_pose)) return false;
    if (!node->weight_count || !has_field(json, "weights")) return true;
    node->rest_weights = NEW(cx, float, node->weight_count);
    return node->rest_weights && field_floats(cx, json, "weights", node->weight_count, node->rest_weights);
}

static bool read_animation(Context *cx, const NodeReader *reader, Json extension, ModelNode *node) {
    Json skeleton, rest, animator;
    if (!field_uint(cx, extension, "boneControl", LX_CONTROL_ALL, &node->controlled) ||
        !field_bool(cx, extension, "weightsApplied", &node->weights_applied) ||
        !field_object(cx, extension, "skeleton", &skeleton) || !field_object(cx, extension, "rest", &rest) ||
        !field_object(cx, extension, "animator", &animator) ||
        (skeleton.value && !read_skeleton(cx, reader, skeleton, node)) || (rest.value && !read_rest(cx, rest, node)))
        return false;
    if (!animator.value) return true;
    node->animator = NEW(cx, Animator, 1);
    return node->animator && read_animator(cx, animator, (uint32_t)reader->model->clips.count, node->animator);
}

static bool read_node_environment(Context *cx, NodeReader *reader, Json json, ModelNode *node) {
    node->environment = COPY(cx, &(Environment){.settings = LX_DESC(lx_environment)}, 1);
    if (!node->environment || !read_environment(cx, reader->document, json, node->environment)) return false;
    if (node->environment->sky) reader->sky_bytes += (double)image_size(node->environment->sky);
    return gltf_check_pixel_bytes(cx, reader->document, reader->sky_bytes) || fail_within_field(cx, json, NULL);
}

static bool read_components(Context *cx, NodeReader *reader, Json extension, ModelNode *node) {
    bool active = true;
    uint32_t stencil = 0;
    Json environment, volume_json;
    VoxelVolume volume = {.settings = node->volume};
    if (!field_bool(cx, extension, "active", &active) || !field_uint(cx, extension, "stencil", UINT8_MAX, &stencil) ||
        !field_bool(cx, extension, "mainEnvironment", &node->has_main_environment) ||
        !field_bool(cx, extension, "mainPostProcess", &node->has_main_post_process) ||
        !read_post_process(cx, extension, "postProcess", node) ||
        !field_object(cx, extension, "environment", &environment) ||
        !field_object(cx, extension, "volume", &volume_json) ||
        (environment.value && !read_node_environment(cx, reader, environment, node)) ||
        (volume_json.value && !read_volume(cx, volume_json, &reader->grids, &volume)))
        return false;
    node->inactive = !active;
    node->stencil = (uint8_t)stencil;
    node->voxels = retain(volume.voxels);
    node->volume = volume.settings;
    return true;
}

static bool read_node(Context *cx, NodeReader *reader, ModelNode *node) {
    Json extension;
    if (!field_extension(cx, gltf_item(reader->document, "nodes", node->source_node), LIGHTMAP_EXTENSION, &extension))
        return false;
    if (is_primary(node) && !(read_key(cx, extension, node) && read_components(cx, reader, extension, node) &&
                              read_animation(cx, reader, extension, node)))
        return false;
    return (!node->mesh || read_mesh(cx, extension, node)) && (!node->has_camera || read_camera(cx, extension, node)) &&
           (!node->has_light || read_light(cx, extension, reader->model_nodes, reader->node_count, node));
}

static bool read_root(Context *cx, NodeReader *reader) {
    ModelAsset *model = reader->model;
    Json extension = luxel_extension(reader->document->json), json;
    if (!field_object(cx, extension, "postProcess", &json)) return false;
    model->has_post_process = json.value != NULL;
    model->post_process = LX_DESC(lx_post_process);
    return read_fields(cx, json, POST_PROCESS_FIELDS, &model->post_process) &&
           read_point_lights(cx, extension, &model->point_lights) &&
           read_grids(cx, reader->document, extension, &reader->grids);
}

bool read_node_state(Context *cx, const GltfDocument *document, ModelAsset *model) {
    SCOPED(reader_free) NodeReader reader = {document, model, .node_count = gltf_count(document, "nodes")};
    reader.model_nodes = NEW(cx, uint32_t, reader.node_count);
    if (!reader.model_nodes || !read_root(cx, &reader)) return false;
    for (uint32_t i = 0; i < reader.node_count; i++) reader.model_nodes[i] = NO_INDEX;
    for (uint32_t i = 0; i < model->nodes.count; i++)
        if (is_primary(&model->nodes.at[i])) reader.model_nodes[model->nodes.at[i].source_node] = i;
    for (size_t i = 0; i < model->nodes.count; i++)
        if (!read_node(cx, &reader, &model->nodes.at[i])) return false;
    return true;
}
