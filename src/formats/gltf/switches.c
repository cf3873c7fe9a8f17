#include "formats/gltf/switches.h"

#include "formats/gltf/component_fields.h"
#include "formats/gltf/lighting.h"

// Whether it is the file's node itself, and not one of the others that loading makes of it.
static bool is_principal(const ModelNode *node) {
    return node->source_node != NO_INDEX && node->source_instance == NO_INDEX && !node->has_light && !node->has_camera;
}

static bool read_key(Context *cx, Json extension, ModelNode *node) {
    const char *key = "";
    if (!field_string(cx, extension, "key", &key)) return false;
    if (*key) node->key = mem_string(cx, key);
    return !*key || node->key;
}

static bool read_mesh(Context *cx, Json extension, ModelNode *node) {
    bool casts = true, receives = true, pickable = true;
    if (!field_bool(cx, extension, "castShadows", &casts) || !field_bool(cx, extension, "receiveShadows", &receives) ||
        !field_bool(cx, extension, "pickable", &pickable))
        return false;
    node->shadows = (Shadows){!casts, !receives};
    node->unpickable = !pickable;
    return true;
}

static bool read_camera(Context *cx, Json extension, lx_camera *camera) {
    static const Field FIELDS[] = {{"cameraPriority", offsetof(lx_camera, priority), .type = FIELD_INT},
                                   {"cameraViewport", offsetof(lx_camera, viewport), .type = FIELD_VEC4, 0, 1},
                                   {"cameraAlwaysDrawn", offsetof(lx_camera, always_drawn), .type = FIELD_BOOL},
                                   {"cameraClearColor", offsetof(lx_camera, clear_color), .type = FIELD_VEC4, 0, 1},
                                   {0}};
    camera->has_clear_color = has_field(extension, "cameraClearColor");
    return read_fields(cx, extension, FIELDS, camera);
}

static bool read_light(Context *cx, Json extension, const uint32_t *principals, uint32_t node_count, ModelNode *node) {
    Json included, excluded;
    if (!field_bool(cx, extension, "lightShadows", &node->light.cast_shadows) ||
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
        node->listed[i] = length_of(included) ? principals[index_at(included, i)] : NO_INDEX;
    for (uint32_t i = 0; i < excludes; i++) node->listed[includes + i] = principals[index_at(excluded, i)];
    node->include_count = includes;
    node->exclude_count = excludes;
    return true;
}

static bool read_stack(Context *cx, const GltfDocument *document, ModelAsset *model) {
    Json extension, json;
    if (!field_extension(cx, document->json, LIGHTMAP_EXTENSION, &extension) ||
        !field_object(cx, extension, "postProcess", &json))
        return false;
    model->has_post_process = json.value != NULL;
    model->post_process = LX_DESC(lx_post_process);
    return read_fields(cx, json, STACK_FIELDS, &model->post_process);
}

bool read_switches(Context *cx, const GltfDocument *document, ModelAsset *model) {
    uint32_t node_count = gltf_count(document, "nodes");
    OWNED uint32_t *principals = NEW(cx, uint32_t, node_count);
    if (!principals) return false;
    for (uint32_t i = 0; i < node_count; i++) principals[i] = NO_INDEX;
    for (uint32_t i = 0; i < model->nodes.count; i++)
        if (is_principal(&model->nodes.at[i])) principals[model->nodes.at[i].source_node] = i;

    for (size_t i = 0; i < model->nodes.count; i++) {
        ModelNode *node = &model->nodes.at[i];
        Json extension;
        if (!field_extension(cx, gltf_item(document, "nodes", node->source_node), LIGHTMAP_EXTENSION, &extension) ||
            (is_principal(node) && !read_key(cx, extension, node)) || (node->mesh && !read_mesh(cx, extension, node)) ||
            (node->has_camera && !read_camera(cx, extension, &node->camera)) ||
            (node->has_light && !read_light(cx, extension, principals, node_count, node)))
            return false;
    }
    return read_stack(cx, document, model);
}
