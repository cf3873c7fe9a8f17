#include "formats/gltf/save/light_links.h"

#include "formats/gltf/lighting.h"
#include "world/light_groups.h"

void begin_light_links(Writer *writer, World *world) {
    for (uint32_t i = 0; i < count_in(writer, "nodes"); i++) {
        json_t *node = item_in(writer, "nodes", i);
        remove_member(node, "shadowmaskChannel"), remove_member(node, "lightGroup"),
            remove_member(node, "emissionGroup");
    }
    for (uint32_t i = 0; i < count_in(writer, "materials"); i++)
        remove_member(item_in(writer, "materials", i), "emissionGroup");

    OWNED LightGroups groups = {0};
    succeeds(writer, world_list_light_groups(writer->cx, world, &groups) &&
                         (groups.count <= MAX_GROUPS_IN_FILE ||
                          fail(writer->cx, LX_ERROR_LIMIT, "the levels have %zu light groups, and a file holds %d",
                               groups.count, MAX_GROUPS_IN_FILE)));
    for (size_t i = 0; i < groups.count; i++) {
        json_t *list = list_in(writer, extension_in(writer, writer->root, LIGHTMAP_EXTENSION), "lightGroups");
        put(writer, push(writer, list, json_object()), "name", new_text(groups.at[i].name.text));
    }
}

static void link_to_group(Writer *writer, json_t *object, const char *key, const char *name) {
    uint32_t index = written_group(writer, name);
    if (object && index != NO_GROUP)
        put(writer, extension_in(writer, object, LIGHTMAP_EXTENSION), key, json_integer(index));
}

void write_light_links(Writer *writer, Entity *entity, uint32_t node) {
    const Placement *placement = entity_placement(entity);
    const Light *light = entity->light;
    link_to_group(writer, item_in(writer, "nodes", node), "lightGroup",
                  group_of_light(placement->light_group, &light->settings, placement->movable));
    uint32_t channel = entity_baked(entity)->shadowmask_channel;
    if (channel && light->settings.mode == LX_LIGHT_MODE_MIXED)
        write_shadowmask_channel(writer, members_of(writer, node), "shadowmaskChannel", channel);
}

// It has been written anew, or else is the source's.
static json_t *material_json(const Writer *writer, const SavedNode *node, const Primitive *primitive,
                             const Material *material) {
    uint32_t index = map_get(&writer->materials, pointer_key(material));
    if (index == MAP_ABSENT && node->original) {
        Json source = gltf_item(writer->source, "nodes", node->original->source_node);
        Json mesh = gltf_item(writer->source, "meshes", index_from(member_of(source, "mesh").value));
        index = index_from(member_of(item_of(member_of(mesh, "primitives"), primitive->slot), "material").value);
    }
    return item_in(writer, "materials", index);
}

void write_emission_links(Writer *writer, World *world, const SavedNodes *nodes) {
    for (size_t i = 0; i < nodes->count; i++) {
        const SavedNode *node = &nodes->at[i];
        const MeshRenderer *renderer = node->entity->renderer;
        const Placement *placement = entity_placement(node->entity);
        for (uint32_t k = 0; renderer && k < renderer->mesh->primitive_count; k++) {
            const Primitive *primitive = &renderer->mesh->primitives[k];
            const Material *material = world_material(world, renderer, primitive);
            if (!material_emits(material)) continue;
            link_to_group(writer,
                          *material->light_group ? material_json(writer, node, primitive, material)
                                                 : item_in(writer, "nodes", node->mesh_node),
                          "emissionGroup", group_of_emission(placement->light_group, material, placement->movable));
        }
    }
}
