// The components of a baked file that glTF has no place for, as members of LUXEL_lightmap.
#include "formats/gltf/component_fields.h"
#include "formats/gltf/grids.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/save/steps.h"

bool has_extra_components(const Entity *entity, const Entity *main_environment, const Entity *main_post_process) {
    return entity->stencil || entity->volume || (entity->environment && entity != main_environment) ||
           (entity->post_process && !entity->camera && entity != main_post_process);
}

static void write_post_process(Writer *writer, uint32_t node, const char *key, const Entity *entity) {
    write_fields(writer, object_in(writer, members_of(writer, node), key), POST_PROCESS_FIELDS, entity->post_process);
}

void write_extra_components(Writer *writer, World *world, const SavedNodes *nodes) {
    json_t *root = extension_in(writer, writer->root, LIGHTMAP_EXTENSION);
    const Entity *main_environment = world_active_environment(world),
                 *main_post_process = world_default_post_process(world);
    OWNED Map index_by_grid = {0};
    for (size_t i = 0; i < nodes->count && !writer->failed; i++) {
        const Entity *entity = nodes->at[i].entity;
        uint32_t node = nodes->at[i].index;
        if (entity->stencil) put(writer, members_of(writer, node), "stencil", json_integer(entity->stencil));
        if (entity->volume)
            write_volume(writer, object_in(writer, members_of(writer, node), "volume"), entity->volume, root,
                         &index_by_grid);
        if (entity == main_environment)
            put(writer, members_of(writer, node), "mainEnvironment", json_true());
        else if (entity->environment)
            write_environment(writer, members_of(writer, node), entity->environment);
        if (entity == main_post_process)
            put(writer, members_of(writer, node), "mainPostProcess", json_true());
        else if (entity->post_process && !entity->camera)
            write_post_process(writer, node, "postProcess", entity);
    }
    for (size_t i = 0; world_post_process_at(world, i); i++) {
        const Entity *entity = world_post_process_at(world, i);
        if (entity->camera)
            write_post_process(writer, map_get(&nodes->node_by_camera, pointer_key(entity)), "cameraPostProcess",
                               entity);
    }
    write_point_lights(writer, root, world);
}
