#include "world/describe_lights.h"

#include "world/internal.h"
#include "world/staleness.h"

#include <stdlib.h>

#define FEW_LIGHTS 64 // So many are all described anew, and then a frame does not depend on what came before it.

// ---- One light ----

bool entity_shines(Entity *entity) {
    if (!entity->light || !entity->light->settings.enabled) return false;
    return entity_is_included(entity) && fits_floats(&entity_placement(entity)->world_from_local);
}

LightInstance describe_light(World *world, Entity *entity) {
    const Placement *placement = entity_placement(entity);
    const Light *light = entity->light;
    bool is_baked = entity_is_in_bake(world, entity) &&
                    (entity_baked(entity)->baked_in || light->settings.mode == LX_LIGHT_MODE_MIXED);
    return (LightInstance){.entity = entity->id,
                           .world_from_local = affine_rigid(&placement->world_from_local),
                           .light = light->settings,
                           .profile = retain(light->profile),
                           .movable = placement->movable,
                           .is_unbaked = !is_baked,
                           .baked_in = retain(entity_baked(entity)->baked_in),
                           .has_lists = light_has_lists(light),
                           .includes = light->include_count > 0,
                           .light_group = group_name_from(placement->light_group),
                           .shadowmask_channel = entity_baked(entity)->shadowmask_channel};
}

static LightInstance describe_point_light(const lx_point_light *point) {
    lx_vec3 at = point->position;
    return (LightInstance){.world_from_local = {{{1, 0, 0, at.x}, {0, 1, 0, at.y}, {0, 0, 1, at.z}}},
                           .light = LX_DESC(lx_light, .type = LX_LIGHT_POINT, .mode = LX_LIGHT_MODE_REALTIME,
                                            .cast_shadows = point->cast_shadows, .color = point->color,
                                            .intensity = point->intensity, .range = point->range,
                                            .radius = point->radius, .glow = point->glow),
                           .movable = true,
                           .is_unbaked = true};
}

static bool add_listed(Context *cx, const World *world, const Light *light, SceneDesc *desc, LightInstance *instance) {
    if (desc->is_filling) return true;
    Indices *listed = &desc->listed;
    size_t first = listed->count;
    for (uint32_t i = 0; i < (light->include_count ? light->include_count : light->exclude_count); i++) {
        const Entity *root = world_find(world, light->listed[i]);
        for (const Entity *at = root; at; at = entity_next_within(at, root))
            if (at->renderer && !array_push(cx, listed, at->id.index)) return false;
    }
    if (listed->count > first) qsort(&listed->at[first], listed->count - first, sizeof *listed->at, compare_indices);
    instance->first_listed = (uint32_t)first;
    instance->listed_count = (uint32_t)(listed->count - first);
    return true;
}

// ---- All of them ----

static Entity *entity_at(const ListLink *link) { return LINKED(link, Light, link)->entity; }

static bool add_lights(Context *cx, World *world, SceneDesc *desc) {
    for (const ListLink *link = world->lights; link; link = link->next) {
        Entity *entity = entity_at(link);
        if (entity_shines(entity) &&
            !(array_push(cx, &desc->lights, describe_light(world, entity)) &&
              add_listed(cx, world, entity->light, desc, &desc->lights.at[desc->lights.count - 1])))
            return false;
    }
    lx_point_light point;
    for (uint32_t i = 0; world_point_light(world, i, &point); i++)
        if (!array_push(cx, &desc->lights, describe_point_light(&point))) return false;
    return true;
}

bool world_describe_lights(Context *cx, World *world, SceneDesc *desc) {
    return scene_desc_begin_lights(cx, desc) && add_lights(cx, world, desc);
}

static bool place_all_lights(Context *cx, World *world, SceneDesc *desc) {
    LightPlaces *places = &desc->light_places;
    for (size_t i = 0; i < desc->lights.count; i++)
        if (!LX_IS_NULL(desc->lights.at[i].entity)) map_remove(&places->by_entity, desc->lights.at[i].entity.index);
    places->vacant.count = places->of_point_lights.count = 0;
    if (!scene_desc_begin_lights(cx, desc) ||
        (!desc->lights.count && !array_push(cx, &desc->lights, (LightInstance){0})) || !add_lights(cx, world, desc))
        return false;
    for (uint32_t place = 1; place < desc->lights.count; place++) {
        lx_entity entity = desc->lights.at[place].entity;
        if (!(LX_IS_NULL(entity) ? array_push(cx, &places->of_point_lights, place)
                                 : map_put(cx, &places->by_entity, entity.index, place)))
            return false;
    }
    return true;
}

// ---- Those that have changed ----

static bool take_place(Context *cx, SceneDesc *desc, uint32_t *place) {
    Indices *vacant = &desc->light_places.vacant;
    bool reused = vacant->count;
    *place = reused ? vacant->at[--vacant->count] : (uint32_t)desc->lights.count;
    return reused || array_push(cx, &desc->lights, (LightInstance){0});
}

// Takes over what `light` holds.
static bool set_place(Context *cx, SceneDesc *desc, uint32_t place, LightInstance light) {
    light_instance_free(&desc->lights.at[place]);
    desc->lights.at[place] = light;
    return array_push(cx, &desc->light_places.changed, place);
}

static bool vacate_place(Context *cx, SceneDesc *desc, uint32_t place) {
    return set_place(cx, desc, place, (LightInstance){0}) && array_push(cx, &desc->light_places.vacant, place);
}

static bool update_light(Context *cx, World *world, uint32_t index, SceneDesc *desc, SceneChanges *changes) {
    Map *by_entity = &desc->light_places.by_entity;
    Entity *entity = world_entity_at(world, index);
    uint32_t place = map_get(by_entity, index);
    if (!entity || !entity_shines(entity)) {
        if (place != MAP_ABSENT) map_remove(by_entity, index);
        return place == MAP_ABSENT || vacate_place(cx, desc, place);
    }
    if (place == MAP_ABSENT && !(take_place(cx, desc, &place) && map_put(cx, by_entity, index, place))) return false;
    const LightInstance *former = &desc->lights.at[place];
    LightInstance light = describe_light(world, entity);
    changes->light_lists |= light.has_lists && !LX_IS_SAME(former->entity, light.entity);
    if (light.has_lists) light.first_listed = former->first_listed, light.listed_count = former->listed_count;
    return set_place(cx, desc, place, light);
}

static bool update_point_lights(Context *cx, const World *world, SceneDesc *desc) {
    Indices *places = &desc->light_places.of_point_lights;
    uint32_t count = 0;
    for (lx_point_light point; world_point_light(world, count, &point); count++) {
        uint32_t place;
        if (count == places->count && !(take_place(cx, desc, &place) && array_push(cx, places, place))) return false;
        place = places->at[count];
        LightInstance light = describe_point_light(&point);
        if (!same_bits(&light, &desc->lights.at[place], sizeof light) && !set_place(cx, desc, place, light))
            return false;
    }
    while (places->count > count)
        if (!vacate_place(cx, desc, places->at[--places->count])) return false;
    return true;
}

static bool update_lists(Context *cx, const World *world, SceneDesc *desc) {
    desc->listed.count = 0;
    for (size_t i = 0; i < world->linked_lights.count; i++) {
        const Entity *entity = world->linked_lights.at[i];
        uint32_t place = map_get(&desc->light_places.by_entity, entity->id.index);
        if (place != MAP_ABSENT && !(add_listed(cx, world, entity->light, desc, &desc->lights.at[place]) &&
                                     array_push(cx, &desc->light_places.changed, place)))
            return false;
    }
    return true;
}

bool world_update_lights(Context *cx, World *world, SceneDesc *desc, SceneChanges *changes) {
    desc->light_places.changed.count = 0;
    changes->lights |= changes->all_lights || changes->point_lights || changes->light_lists;
    if (!changes->lights) return true;
    changes->all_lights |= world->light_count + desc->light_places.of_point_lights.count <= FEW_LIGHTS;
    if (changes->all_lights) return place_all_lights(cx, world, desc);
    if (!desc->lights.count && !array_push(cx, &desc->lights, (LightInstance){0})) return false;
    for (size_t i = 0; i < changes->meshes.count; i++)
        if (!update_light(cx, world, changes->meshes.at[i], desc, changes)) return false;
    return set_place(cx, desc, 0, scene_desc_sun(desc)) &&
           (!changes->point_lights || update_point_lights(cx, world, desc)) &&
           (!changes->light_lists || update_lists(cx, world, desc));
}
