// What has the role `ignore`, such as a collision hull. It stays, since a game may want it, but is not to be drawn.
#include "export/steps.h"

#include "formats/gltf/save/steps.h"

bool is_ignored(const ModelAsset *model, const ModelNode *node) {
    while (!node->settings.role && node->parent != NO_INDEX) node = &model->nodes.at[node->parent];
    return node->settings.role == LX_ROLE_IGNORE;
}

// A role may come from a parent, a mesh or a pattern. An engine need only read the object's own extras.
static void mark(Writer *writer, json_t *object, bool is_node) {
    write_bake_settings(writer, object, is_node, &LX_DESC(lx_bake_settings, .role = LX_ROLE_IGNORE),
                        &LX_DESC(lx_bake_settings));
}

// A viewer knows nothing of roles, but draws nothing of this.
static json_t *invisible_material(void) {
    return json_pack("{sssss{s[iiii]}}", "name", "luxel_ignored", "alphaMode", "MASK", "pbrMetallicRoughness",
                     "baseColorFactor", 0, 0, 0, 0);
}

static void hide_node(Writer *writer, json_t *node, uint32_t *material) {
    if (*material == NO_INDEX) {
        *material = count_in(writer, "materials");
        json_decref(add_item(writer, "materials", invisible_material()));
    }
    json_t *mesh = json_deep_copy(item_in(writer, "meshes", index_from(json_object_get(node, "mesh"))));
    json_t *primitives = json_object_get(mesh, "primitives");
    for (size_t i = 0; i < json_array_size(primitives); i++)
        put(writer, json_array_get(primitives, i), "material", json_integer(*material));
    put(writer, node, "mesh", add_item(writer, "meshes", mesh));
}

static void mark_materials(Export *job, const ModelNode *node) {
    Json source = gltf_item(job->document, "nodes", node->source_node);
    Json mesh = gltf_item(job->document, "meshes", index_from(member_of(source, "mesh").value));
    for (uint32_t i = 0; i < node->mesh->primitive_count && !job->writer->failed; i++) {
        const Primitive *drawn = &node->mesh->primitives[i];
        const Material *material = material_of(job, drawn);
        if (material->role != LX_ROLE_IGNORE && !material->hidden_from_camera) continue;
        uint32_t index = index_from(member_of(item_of(member_of(mesh, "primitives"), drawn->slot), "material").value);
        if (is_form(job, LX_EXPORT_FORM_UNLIT)) replace_item(job->writer, "materials", index, invisible_material());
        mark(job->writer, item_in(job->writer, "materials", index), false);
    }
}

void mark_ignored(Export *job) {
    Writer *writer = job->writer;
    uint32_t material = NO_INDEX;
    for (size_t i = 0; i < job->model->nodes.count && !writer->failed; i++) {
        const ModelNode *node = &job->model->nodes.at[i];
        if (node->has_light && is_ignored(job->model, node)) remove_light(item_in(writer, "nodes", node->source_node));
        if (!node->mesh || (node->source_instance != NO_INDEX && node->source_instance > 0)) continue;
        mark_materials(job, node);
        if (!is_ignored(job->model, node)) continue;
        json_t *json = item_in(writer, "nodes", node->source_node);
        mark(writer, json, true);
        if (is_form(job, LX_EXPORT_FORM_UNLIT)) hide_node(writer, json, &material);
    }
}
