// What an entity's parts are made from, for src/scene alone.
#pragma once

#include "scene/store.h"
#include "world/deformer.h"

typedef struct EntityParts {
    World *world;
    const MeshRenderer *renderer;
    const Mesh *mesh; // A part for each of its primitives.
    const Posture *posture;
    PartSource source;
} EntityParts;

// The entity has a renderer, and is to be drawn with `lightmap`, which may be null.
static inline EntityParts entity_parts(World *world, Entity *entity, const Lightmap *lightmap) {
    const MeshRenderer *renderer = entity->renderer;
    const Placement *placement = entity_placement(entity);
    return (EntityParts){world,
                         renderer,
                         lightmap ? lightmap->mesh : renderer->mesh,
                         entity_posture(world, entity),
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
static inline const PartSource *entity_part(EntityParts *parts, uint32_t primitive) {
    PartSource *source = &parts->source;
    source->primitive = primitive;
    source->geometry = parts->mesh->primitives[primitive].geometry;
    source->posture = source->geometry->rig ? parts->posture : NULL;
    source->material = world_material(parts->world, parts->renderer, &parts->mesh->primitives[primitive]);
    return source;
}
