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

bool world_set_group_weight(Context *cx, World *world, const LightGroup *group) {
    uint32_t index = find_group(&world->weights, group->name.text);
    world->changes.environment = true;
    if (index != NO_GROUP) {
        world->weights.at[index] = *group;
        return true;
    }
    // Emitters learn their places in the list.
    for (const Entity *entity = world->oldest; entity; entity = entity->newer) world_mark_dirty(world, entity);
    return array_push(cx, &world->weights, *group);
}
