#include "world/light_groups.h"

#include "world/internal.h"

static bool add_groups_of(Context *cx, const World *world, const BakedLighting *lighting, LightGroups *groups) {
    for (uint32_t i = 0; lighting && i < lighting->group_count; i++) {
        GroupName name = lighting->group_names[i];
        vec3 weight = group_weight(&world->weights, find_group(&world->weights, name.text));
        if (find_group(groups, name.text) == NO_GROUP &&
            !array_push(cx, groups, (LightGroup){name, public_from(weight)}))
            return false;
    }
    return true;
}

bool world_list_light_groups(Context *cx, World *world, LightGroups *groups) {
    Affine unused;
    const BakedLighting *latest = world_active_lighting(world, &unused);
    if (!add_groups_of(cx, world, latest, groups)) return false;
    for (const Entity *entity = world->oldest; entity; entity = entity->newer) {
        const Lightmap *lightmap = entity_lightmap(entity);
        if (!lightmap || lightmap->lighting == latest) continue;
        latest = lightmap->lighting;
        if (!add_groups_of(cx, world, latest, groups)) return false;
    }
    for (size_t i = 0; i < world->probes.count; i++)
        if (!add_groups_of(cx, world, world->probes.at[i].lighting, groups)) return false;
    return true;
}

// Entities come last, since a bake is nearly always the world's own or a model's.
bool world_has_light_group(const World *world, const char *name) {
    bool found = baked_group(world->lighting, name) != NO_GROUP;
    for (size_t i = 0; i < world->probes.count && !found; i++)
        found = baked_group(world->probes.at[i].lighting, name) != NO_GROUP;
    for (size_t i = 0; i < world->baked_models.count && !found; i++)
        found = baked_group(world->baked_models.at[i]->level->lighting, name) != NO_GROUP;
    for (const Entity *entity = world->oldest; entity && !found; entity = entity->newer)
        found = entity_lightmap(entity) && baked_group(entity_lightmap(entity)->lighting, name) != NO_GROUP;
    return found;
}

bool world_set_group_weight(Context *cx, World *world, const LightGroup *group) {
    uint32_t index = find_group(&world->weights, group->name.text);
    world->changes.environment = true;
    if (index != NO_GROUP) world->weights.at[index] = *group;
    return index != NO_GROUP || array_push(cx, &world->weights, *group);
}
