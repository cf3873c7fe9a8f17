// What an entity's parts are made from, for src/gpu_scene alone.
#pragma once

#include "gpu_scene/store.h"
#include "world/deformer.h"

typedef struct EntityInstances {
    World *world;
    const MeshRenderer *renderer;
    const Mesh *mesh; // A part for each of its primitives.
    const SkinPose *skin_pose;
    InstanceDesc source;
} EntityInstances;

// The entity has a renderer, and is to be drawn with `lightmap`, which may be null.
static inline EntityInstances entity_instances(World *world, Entity *entity, const Lightmap *lightmap) {
    const MeshRenderer *renderer = entity->renderer;
    const Placement *placement = entity_placement(entity);
    return (EntityInstances){world,
                             renderer,
                             lightmap ? lightmap->layout->mesh : renderer->mesh,
                             entity_skin_pose(world, entity),
                             {.lightmap = lightmap,
                              .world_from_local = &placement->world_from_local,
                              .entity = entity->id,
                              .shown = entity_is_drawn(entity),
                              .movable = placement->movable,
                              .cast_shadows = renderer->cast_shadows && placement->model_casts_shadows,
                              .receive_shadows = renderer->receive_shadows && placement->model_receives_shadows,
                              .pickable = renderer->pickable && placement->model_pickable}};
}

// It holds until the next call.
static inline const InstanceDesc *entity_instance(EntityInstances *instances, uint32_t primitive) {
    InstanceDesc *source = &instances->source;
    source->primitive = primitive;
    source->geometry = instances->mesh->primitives[primitive].geometry;
    source->skin_pose = source->geometry->rig ? instances->skin_pose : NULL;
    source->material = world_material(instances->world, instances->renderer, &instances->mesh->primitives[primitive]);
    return source;
}
