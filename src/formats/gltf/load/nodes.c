// Converts the default scene's nodes to a model's.
#include "formats/gltf/load/loader.h"

#include "formats/gltf/lighting.h"

#include <stdio.h>

// What an instance comes to cost, with its entity and its records on a device.
#define INSTANCE_BYTES 1024.0
#define INSTANCED_PRIMITIVE_BYTES 64.0

// What a node's children inherit from it.
typedef struct Inherited {
    uint32_t model_node;
    Settings settings;
    bool hidden;
} Inherited;

static ModelNode *add_node(Context *cx, Loader *loader, const char *name, uint32_t parent, uint32_t source, Pose pose) {
    ModelNode *node = model_asset_add_node(cx, loader->model, name, parent);
    if (!node) return NULL;
    node->source_node = source;
    node->pose = pose;
    return node;
}

// Null `values` for an attribute that is missing.
static bool read_instance_attribute(Context *cx, const Loader *loader, Json attributes, const char *name,
                                    uint32_t count, uint32_t width, float **values) {
    OWNED GltfElements elements = {0};
    if (!has_field(attributes, name)) return true;
    if (!gltf_read_accessor(cx, loader->document, attributes, name, &elements)) return false;
    *values = gltf_elements_to_floats(cx, &elements, width);
    if (!*values) return fail_within_field(cx, attributes, name);
    for (size_t i = 0; i < (size_t)count * width; i++)
        if (fabsf((*values)[i]) > MAX_COORDINATE)
            return fail_field(cx, attributes, name, LX_ERROR_LIMIT, "element %zu passes %g", i / width, MAX_COORDINATE);
    return true;
}

static bool count_instances(Context *cx, const Loader *loader, Json attributes, uint32_t *count) {
    const char *name;
    json_t *value;
    *count = NO_INDEX;
    json_object_foreach(attributes.value, name, value) {
        GltfElements elements;
        if (!gltf_describe_accessor(cx, loader->document, attributes, name, &elements)) return false;
        if (*count != NO_INDEX && elements.count != *count)
            return fail_field(cx, attributes, name, LX_ERROR_BAD_FILE, "has %u elements, for %u instances",
                              elements.count, *count);
        *count = elements.count;
    }
    return true;
}

static bool add_instances(Context *cx, Loader *loader, Json attributes, uint32_t parent, Mesh *mesh) {
    uint32_t count;
    OWNED float *positions = NULL;
    OWNED float *rotations = NULL;
    OWNED float *scales = NULL;
    if (!count_instances(cx, loader, attributes, &count) ||
        !plan_bytes(cx, loader, attributes,
                    count * (INSTANCE_BYTES + INSTANCED_PRIMITIVE_BYTES * mesh->primitive_count)) ||
        !read_instance_attribute(cx, loader, attributes, "TRANSLATION", count, 3, &positions) ||
        !read_instance_attribute(cx, loader, attributes, "ROTATION", count, 4, &rotations) ||
        !read_instance_attribute(cx, loader, attributes, "SCALE", count, 3, &scales))
        return false;

    for (uint32_t i = 0; i < count; i++) {
        Pose pose = POSE_IDENTITY;
        for (size_t k = 0; positions && k < 3; k++) pose.position[k] = positions[3 * (size_t)i + k];
        for (size_t k = 0; rotations && k < 4; k++) pose.rotation[k] = rotations[4 * (size_t)i + k];
        for (size_t k = 0; scales && k < 3; k++) pose.scale[k] = scales[3 * (size_t)i + k];
        normalize_rotation(pose.rotation);

        const ModelNode *above = &loader->model->nodes.at[parent];
        char name[256];
        snprintf(name, sizeof name, "%s#%u", strnlen(above->name, 240) < 240 ? above->name : "", i);
        ModelNode *node = add_node(cx, loader, name, parent, above->source_node, pose);
        if (!node) return false;
        node->source_instance = i;
        node->mesh = retain(mesh);
    }
    return true;
}

static bool add_mesh(Context *cx, Loader *loader, uint32_t index, uint32_t mesh_index, const Inherited *state) {
    Json json = gltf_item(loader->document, "nodes", index), instancing, attributes;
    HELD Mesh *mesh = plan_mesh(cx, loader, mesh_index, index, state->settings.glass);
    if (!mesh || !field_extension(cx, json, "EXT_mesh_gpu_instancing", &instancing) ||
        !field_object(cx, instancing, "attributes", &attributes))
        return false;
    if (!mesh->primitive_count) return true;
    if (json_object_size(attributes.value)) return add_instances(cx, loader, attributes, state->model_node, mesh);
    loader->model->nodes.at[state->model_node].mesh = retain(mesh);
    return plan_bytes(cx, loader, json, INSTANCED_PRIMITIVE_BYTES * mesh->primitive_count);
}

// glTF's lights and cameras point along -Z and Luxel's along +Z, so they go on a child that is rotated by 180 degrees.
static bool add_light_and_camera(Context *cx, Loader *loader, uint32_t index, Settings inherited,
                                 const Inherited *own) {
    ModelNode parts = {0};
    if (!load_camera(cx, loader, index, &parts) || (!own->hidden && !load_light(cx, loader, index, inherited, &parts)))
        return false;
    if (!parts.has_camera && !parts.has_light) return true;

    const char *name = gltf_name(gltf_item(loader->document, "nodes", index));
    ModelNode *node = add_node(cx, loader, name, own->model_node, index, (Pose){{0, 0, 0}, {0, 1, 0, 0}, {1, 1, 1}});
    if (!node) return false;
    if (parts.has_camera) node->has_camera = true, node->camera = parts.camera;
    if (parts.has_light) node->has_light = true, node->light = parts.light;
    node->light_profile = retain(parts.light_profile);
    if (!parts.has_camera) return true;
    node->camera_name = mem_string(cx, camera_name_of(loader, index));
    return node->camera_name;
}

// `replaced` is the model's node for which it is a substitute, or NO_INDEX. It takes that one's settings.
static bool load_node(Context *cx, Loader *loader, uint32_t index, Inherited above, uint32_t replaced,
                      Inherited *state) {
    Json json = gltf_item(loader->document, "nodes", index), visibility;
    GltfTransform transform;
    uint32_t mesh;
    bool visible = true, auto_movable = true;
    if (!gltf_node_transform(cx, json, &transform) ||
        !gltf_reference(cx, loader->document, json, "mesh", "meshes", &mesh) ||
        !field_extension(cx, json, "KHR_node_visibility", &visibility) ||
        !field_bool(cx, visibility, "visible", &visible) ||
        !field_bool(cx, luxel_extension(json), "autoMovable", &auto_movable))
        return false;
    // What Luxel has hidden is loaded, and comes back inactive or disabled.
    visible |= has_field(luxel_extension(json), "active");

    Settings own = loader->settings.of[OF_NODES][index];
    uint32_t light = settings_attachment(&loader->settings, index, OF_LIGHTS);
    if (light != NO_INDEX && !own.role) own.role = loader->settings.of[OF_LIGHTS][light].role;
    if (light != NO_INDEX && !*own.light_group.text)
        own.light_group = loader->settings.of[OF_LIGHTS][light].light_group;
    if (mesh != NO_INDEX) own = settings_overlay(loader->settings.of[OF_MESHES][mesh], own);
    if (replaced != NO_INDEX) {
        lx_bake_settings finest = loader->model->nodes.at[replaced].settings;
        own = settings_overlay((Settings){.mobility = finest.mobility,
                                          .role = finest.role,
                                          .density = finest.density,
                                          .light_group = group_name_from(finest.light_group)},
                               own);
    }
    *state = (Inherited){.settings = settings_overlay(above.settings, own),
                         .hidden = above.hidden || !(visible || loader->shows_all)};
    if (!state->settings.mobility && auto_movable && changes_over_time(loader, index, mesh))
        own.mobility = LX_MOBILITY_MOVABLE;

    uint32_t parent = above.model_node;
    if (transform.shears) {
        if (!add_node(cx, loader, NULL, parent, NO_INDEX, transform.outer)) return false;
        parent = (uint32_t)loader->model->nodes.count - 1;
    }
    state->model_node = (uint32_t)loader->model->nodes.count;
    ModelNode *node = add_node(cx, loader, gltf_name(json), parent, index, transform.inner);
    if (!node) return false;
    node->settings = LX_DESC(lx_bake_settings, .mobility = own.mobility, .role = own.role, .density = own.density);
    node->settings.reflection_probe = own.reflection_probe;
    node->settings.reflection_box = own.reflection_box;
    copy_group_name(node->settings.light_group, own.light_group.text);
    node->is_substitute = loader->hierarchy.nodes[index].replaces != NO_INDEX;

    return (mesh == NO_INDEX || state->hidden || add_mesh(cx, loader, index, mesh, state)) &&
           add_light_and_camera(cx, loader, index, above.settings, state);
}

bool load_nodes(Context *cx, Loader *loader) {
    const GltfHierarchy *hierarchy = &loader->hierarchy;
    OWNED Inherited *by_depth = NEW(cx, Inherited, MAX_NODE_DEPTH + 1);
    uint32_t count = gltf_count(loader->document, "nodes");
    OWNED uint32_t *model_nodes = NEW(cx, uint32_t, count);
    if (!by_depth || !model_nodes || !find_animated(cx, loader) ||
        !array_reserve(cx, &loader->model->nodes, hierarchy->shown.count))
        return false;

    memset(model_nodes, 0xff, count * sizeof *model_nodes);
    by_depth[0].model_node = NO_INDEX;
    for (size_t i = 0; i < hierarchy->shown.count; i++) {
        uint32_t index = hierarchy->shown.at[i], depth = hierarchy->nodes[index].depth;
        uint32_t finest = hierarchy->nodes[index].replaces,
                 replaced = finest == NO_INDEX ? NO_INDEX : model_nodes[finest];
        Inherited above = by_depth[depth - 1];
        above.hidden |= finest != NO_INDEX && replaced == NO_INDEX;
        if (!load_node(cx, loader, index, above, replaced, &by_depth[depth])) return false;
        if (!by_depth[depth].hidden) model_nodes[index] = by_depth[depth].model_node;
    }
    return link_levels_of_detail(cx, loader, model_nodes);
}
