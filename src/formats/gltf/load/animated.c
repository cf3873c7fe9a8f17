// What a file's animations change, so that a bake does not freeze it. Beside core channels, those of
// KHR_animation_pointer count: they reach any property of a node, a light or a material.
#include "formats/gltf/extensions.h"
#include "formats/gltf/load/loader.h"

static bool is_any_of(const char *property, const char *const *names, size_t count) {
    while (count && strcmp(property, names[count - 1]) != 0) count--;
    return count > 0;
}

static bool moves_node(const char *property) {
    static const char *const PROPERTIES[] = {"translation", "rotation", "scale",
                                             "matrix",      "weights",  "extensions/KHR_node_visibility/visible"};
    return is_any_of(property, PROPERTIES, COUNT_OF(PROPERTIES)) || !strncmp(property, "weights/", strlen("weights/"));
}

// Whether it changes the light that a material emits or lets through. A lightmap holds no albedo, so a change of
// colour, or a texture that scrolls, leaves it nearly right.
static bool changes_lighting(Json material, const char *property) {
    static const char *const PROPERTIES[] = {"emissiveFactor",
                                             "extensions/KHR_materials_emissive_strength/emissiveStrength",
                                             "extensions/KHR_materials_transmission/transmissionFactor",
                                             "extensions/KHR_materials_diffuse_transmission/diffuseTransmissionFactor"};
    static const char *const OF_ALPHA[] = {"pbrMetallicRoughness/baseColorFactor", "alphaCutoff"};
    const char *alpha_mode = json_string_value(member_of(material, "alphaMode").value);
    return is_any_of(property, PROPERTIES, COUNT_OF(PROPERTIES)) ||
           (alpha_mode && strcmp(alpha_mode, "OPAQUE") != 0 && is_any_of(property, OF_ALPHA, COUNT_OF(OF_ALPHA)));
}

// A pointer that leads nowhere animates nothing.
static void mark(Loader *loader, SettingsKind kind, uint32_t index) {
    if (index < length_of(loader->settings.objects[kind])) loader->animated[kind][index] = true;
}

static void follow_pointer(Loader *loader, const char *pointer) {
    uint32_t index;
    const char *property = gltf_pointer_within(pointer, "nodes", &index);
    if (property && moves_node(property)) mark(loader, OF_NODES, index);
    property = gltf_pointer_within(pointer, "materials", &index);
    if (property && changes_lighting(gltf_item(loader->document, "materials", index), property))
        mark(loader, OF_MATERIALS, index);
    if (gltf_pointer_within(pointer, "extensions/KHR_lights_punctual/lights", &index)) mark(loader, OF_LIGHTS, index);
}

static bool has_animated_material(const Loader *loader, Json primitive) {
    json_t *material = member_of(primitive, "material").value;
    double index = json_is_number(material) ? json_number_value(material) : -1;
    return index >= 0 && index < gltf_count(loader->document, "materials") &&
           loader->animated[OF_MATERIALS][(uint32_t)index];
}

// A mesh is movable only if all its materials are animated. Otherwise one blinking sign would leave a level that is a
// single mesh without a lightmap.
static void mark_meshes(Context *cx, Loader *loader) {
    bool warned = false;
    for (uint32_t i = 0; i < gltf_count(loader->document, "meshes"); i++) {
        Json mesh = gltf_item(loader->document, "meshes", i), primitives = member_of(mesh, "primitives");
        uint32_t count = 0;
        for (uint32_t k = 0; k < length_of(primitives); k++)
            count += has_animated_material(loader, item_of(primitives, k));
        if (count && count == length_of(primitives)) {
            mark(loader, OF_MESHES, i);
        } else if (count && !warned) {
            log_warning(
                cx,
                "%s: a material whose emission or opacity is animated is baked as it is at rest where it shares "
                "a mesh, as in \"%.60s\"; give it a mesh of its own",
                loader->path, gltf_name(mesh));
            warned = true;
        }
    }
}

bool find_animated(Context *cx, Loader *loader) {
    const GltfDocument *document = loader->document;
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++) {
        loader->animated[kind] = NEW(cx, bool, length_of(loader->settings.objects[kind]));
        if (!loader->animated[kind]) return false;
    }
    for (uint32_t i = 0; i < gltf_count(document, "animations"); i++) {
        Json channels, target;
        if (!field_objects(cx, gltf_item(document, "animations", i), "channels", &channels)) return false;
        for (uint32_t k = 0; k < length_of(channels); k++) {
            uint32_t node;
            if (!field_object(cx, item_of(channels, k), "target", &target) ||
                !gltf_reference(cx, document, target, "node", "nodes", &node))
                return false;
            mark(loader, OF_NODES, node);
            follow_pointer(loader, gltf_channel_pointer(item_of(channels, k)));
        }
    }
    mark_meshes(cx, loader);
    return true;
}

bool changes_over_time(const Loader *loader, uint32_t node, uint32_t mesh) {
    if (loader->animated[OF_NODES][node]) return true;
    if (mesh == NO_INDEX) return false;
    Json first_primitive = item_of(member_of(gltf_item(loader->document, "meshes", mesh), "primitives"), 0);
    return loader->animated[OF_MESHES][mesh] || has_field(gltf_item(loader->document, "nodes", node), "skin") ||
           length_of(member_of(first_primitive, "targets"));
}
