#include "world/describe_volumes.h"

#include "scene/light_groups.h"
#include "world/describe.h"
#include "world/internal.h"
#include "world/staleness.h"

static bool describe_volume(World *world, Entity *entity, VolumeInstance *instance) {
    if (!entity || !entity_volume(entity, instance)) return false;
    instance->is_unbaked = !entity_is_in_bake(world, entity);
    return true;
}

bool describe_volumes(Context *cx, World *world, SceneDesc *desc) {
    for (Entity *entity = world->oldest; entity; entity = entity->newer) {
        VolumeInstance instance;
        if (!describe_volume(world, entity, &instance)) continue;
        if (!array_push(cx, &desc->volumes, instance)) return false;
        retain(instance.voxels);
    }
    return true;
}

static bool update_volume(Context *cx, World *world, uint32_t index, SceneDesc *desc) {
    VolumeInstances *volumes = &desc->volumes;
    Entity *entity = world_entity_at(world, index);
    if (index >= volumes->count && !(entity && entity->volume)) return true;
    while (volumes->count <= index)
        if (!array_push(cx, volumes, (VolumeInstance){0})) return false;
    VolumeInstance *instance = &volumes->at[index];
    Voxels *former = instance->voxels;
    if (!describe_volume(world, entity, instance)) instance->voxels = NULL;
    if (instance->voxels != former) retain(instance->voxels), release(former);
    return !instance->voxels || scene_desc_list_group(cx, desc, instance->light_group.text);
}

bool describe_changed_volumes(Context *cx, World *world, const SceneChanges *changes, SceneDesc *desc) {
    size_t count = changes->all ? world_index_limit(world) : changes->volumes.count;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t ahead = i + PREFETCH_AHEAD < changes->volumes.count ? changes->volumes.at[i + PREFETCH_AHEAD] : NONE;
        if (ahead < desc->volumes.count) {
            entity_prefetch(world_entity_at(world, ahead));
            prefetch_bytes(&desc->volumes.at[ahead], sizeof(VolumeInstance));
        }
        if (!update_volume(cx, world, changes->all ? i : changes->volumes.at[i], desc)) return false;
    }
    return true;
}
