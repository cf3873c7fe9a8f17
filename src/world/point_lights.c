// The list of point lights that have no entity.
#include "world/internal.h"

#define FARTHEST 1e15 // As for the public calls.

void world_unlist_point_lights(World *world, Entity *owner) {
    if (!owner->lists_point_lights) return;
    world_unlist(&world->point_light_models, owner);
    owner->lists_point_lights = false;
    world->changes.point_lights = true;
}

void world_set_point_lights(World *world, lx_point_light *lights, uint32_t count) {
    Entities *models = &world->point_light_models;
    while (models->count) world_unlist_point_lights(world, models->at[models->count - 1]);
    mem_free(world->point_lights);
    world->point_lights = lights;
    world->point_light_count = count;
    world->changes.point_lights = true;
}

bool world_add_point_lights(Context *cx, World *world, const lx_point_light *lights, uint32_t count) {
    if (!count) return true;
    lx_point_light *all = mem_extend(cx, world->point_lights, (size_t)world->point_light_count + count, sizeof *all);
    if (!all) return false;
    memcpy(all + world->point_light_count, lights, count * sizeof *all);
    world->point_lights = all;
    world->point_light_count += count;
    world->changes.point_lights = true;
    return true;
}

static lx_vec3 world_position(Entity *owner, lx_vec3 local) {
    double at[3];
    affine_apply(&entity_placement(owner)->world_from_local, (double[]){local.x, local.y, local.z}, 1, at);
    for (int axis = 0; axis < 3; axis++) at[axis] = fmin(fmax(at[axis], -FARTHEST), FARTHEST);
    return (lx_vec3){(float)at[0], (float)at[1], (float)at[2]};
}

bool world_point_light(const World *world, uint32_t index, lx_point_light *light) {
    if (index < world->point_light_count) {
        *light = world->point_lights[index];
        return true;
    }
    size_t rest = index - world->point_light_count;
    for (size_t i = 0; i < world->point_light_models.count; i++) {
        Entity *owner = world->point_light_models.at[i];
        const ModelAsset *asset = owner->model->asset;
        if (!entity_is_shown(owner) || !owner->model->enabled) continue;
        if (rest < asset->point_lights.count) {
            *light = asset->point_lights.at[rest];
            light->position = world_position(owner, light->position);
            return true;
        }
        rest -= asset->point_lights.count;
    }
    return false;
}
