#include "world/describe.h"

#include "asset/light_groups.h"
#include "scene/light_groups.h"
#include "world/deformer.h"
#include "world/describe_lights.h"
#include "world/describe_volumes.h"
#include "world/internal.h"
#include "world/staleness.h"
#include "world/weather.h"

// ---- Meshes ----

bool entity_is_in_scene(Entity *entity) {
    if (!entity->renderer || !entity->renderer->enabled || !entity->renderer->mesh->primitive_count) return false;
    const Placement *placement = entity_placement(entity);
    return entity_is_shown(entity) && placement->role != LX_ROLE_IGNORE && is_traceable(&placement->world_from_local);
}

bool entity_is_drawn(Entity *entity) { return entity_is_in_scene(entity) && entity_is_included(entity); }

static uint32_t slot_count(const Mesh *mesh) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) count = maxu(count, mesh->primitives[i].slot + 1);
    return count;
}

bool describe_mesh(Context *cx, World *world, Entity *entity, MeshInstance *instance) {
    const MeshRenderer *renderer = entity->renderer;
    if (!instance->mesh || instance->mesh != renderer->mesh) {
        mesh_instance_free(instance);
        uint32_t slots = slot_count(renderer->mesh);
        instance->materials = NEW(cx, Material *, slots);
        if (!instance->materials) return false;
        instance->material_count = slots;
        instance->mesh = retain(renderer->mesh);
    }
    for (uint32_t i = 0; i < renderer->mesh->primitive_count; i++) {
        const Primitive *primitive = &renderer->mesh->primitives[i];
        const Material *material = world_material(world, renderer, primitive);
        if (instance->materials[primitive->slot] != material)
            REPLACE_HELD(instance->materials[primitive->slot], material);
    }
    if (instance->lightmap != entity_lightmap(entity)) REPLACE_HELD(instance->lightmap, entity_lightmap(entity));

    const Placement *placement = entity_placement(entity);
    instance->entity = entity->id;
    instance->serial = entity->serial;
    instance->world_from_local = placement->world_from_local;
    instance->shown = entity_is_drawn(entity);
    instance->pickable = renderer->pickable && placement->model_pickable;
    instance->movable = placement->movable;
    instance->role = placement->role;
    instance->density = placement->density;
    instance->cast_shadows = renderer->cast_shadows && placement->model_casts_shadows;
    instance->receive_shadows = renderer->receive_shadows && placement->model_receives_shadows;
    instance->is_unbaked = !entity_is_in_bake(world, entity);
    instance->light_group = group_name_from(placement->light_group);
    instance->listed_by = placement->listed_by;
    return true;
}

// ---- The environment and probes ----

bool describe_environment(World *world, SceneDesc *desc) {
    Environment before = desc->environment;
    const Entity *sky = world_active_environment(world);
    desc->environment.settings = sky ? sky->environment->settings : LX_DESC(lx_environment);
    REPLACE_HELD(desc->environment.sky, sky ? sky->environment->sky : NULL);
    uint32_t edits_before = desc->sky_edits;
    desc->sky_edits = desc->environment.sky ? desc->environment.sky->edits : 0;
    return desc->sky_edits != edits_before || !same_bits(&before, &desc->environment, sizeof before);
}

// Sets `changed` if they have.
static bool describe_probes(Context *cx, World *world, SceneDesc *desc, bool *changed) {
    size_t count = 0;
    for (size_t i = 0; i < world->probes.count; i++) {
        const PlacedProbes *placed = &world->probes.at[i];
        Affine world_from_bake;
        if (!placed_probes_are_shown(placed) || !placed_probes_transform(placed, &world_from_bake)) continue;
        if (count == desc->probes.count && !array_push(cx, &desc->probes, (ProbeInstance){0})) return false;
        ProbeInstance *instance = &desc->probes.at[count++], before = *instance;
        REPLACE_HELD(instance->lighting, placed->lighting);
        instance->world_from_bake = world_from_bake;
        *changed |= !same_bits(&before, instance, sizeof before);
    }
    *changed |= count < desc->probes.count;
    while (count < desc->probes.count) release(desc->probes.at[--desc->probes.count].lighting);
    return true;
}

static bool shows_group(const SceneDesc *desc, const char *name) {
    bool shows = false;
    for (size_t i = 0; i < desc->bakes.count; i++) shows |= baked_group(desc->bakes.at[i], name) != NO_GROUP;
    for (size_t i = 0; i < desc->probes.count; i++) shows |= baked_group(desc->probes.at[i].lighting, name) != NO_GROUP;
    return shows;
}

// A weight counts only while a bake has its group, or else the sources would not match their baked light. Sets
// `changed` if they have.
static bool describe_weights(Context *cx, const World *world, SceneDesc *desc, bool *changed) {
    for (size_t i = 0; i < world->weights.count; i++)
        if (!scene_desc_list_group(cx, desc, world->weights.at[i].name.text)) return false;
    for (LightGroup *group = desc->groups.at; group < desc->groups.at + desc->groups.count; group++) {
        uint32_t index = shows_group(desc, group->name.text) ? find_group(&world->weights, group->name.text) : NO_GROUP;
        lx_vec3 weight = public_from(group_weight(&world->weights, index));
        *changed |= !same_bits(&weight, &group->weight, sizeof weight);
        group->weight = weight;
    }
    return true;
}

// ---- Whole descriptions ----

bool world_describe(Context *cx, World *world, SceneDesc *desc) {
    for (Entity *entity = world->oldest; entity; entity = entity->newer) {
        if (!entity_is_drawn(entity)) continue;
        if (!array_push(cx, &desc->meshes, (MeshInstance){0})) return false;
        MeshInstance *instance = &desc->meshes.at[desc->meshes.count - 1];
        if (!describe_mesh(cx, world, entity, instance)) return false;
        instance->name = mem_string(cx, entity->name);
        if (!instance->name) return false;
    }
    describe_environment(world, desc);
    return describe_probes(cx, world, desc, &(bool){0}) && scene_desc_list_bakes(cx, desc) &&
           describe_volumes(cx, world, desc) && world_describe_lights(cx, world, desc);
}

// ---- Updates ----

static bool update_mesh(Context *cx, World *world, uint32_t index, SceneDesc *desc, bool *lightmaps_changed) {
    while (desc->meshes.count <= index)
        if (!array_push(cx, &desc->meshes, (MeshInstance){0})) return false;
    MeshInstance *instance = &desc->meshes.at[index];
    Entity *entity = world_entity_at(world, index);
    const MeshRenderer *renderer = entity ? entity->renderer : NULL;
    const Lightmap *lightmap = renderer ? entity_lightmap(entity) : NULL;
    *lightmaps_changed |= instance->lightmap != lightmap;
    if (instance->lightmap != lightmap && !scene_desc_swap_lightmap(cx, desc, instance->lightmap, lightmap))
        return false;
    if (!renderer) {
        mesh_instance_free(instance);
        return true;
    }
    if (!describe_mesh(cx, world, entity, instance)) return false;
    instance->skin_pose = entity_skin_pose(world, entity);
    for (uint32_t slot = 0; slot < instance->material_count; slot++)
        if (instance->materials[slot] && !scene_desc_list_group(cx, desc, instance->materials[slot]->light_group))
            return false;
    return scene_desc_list_group(cx, desc, instance->light_group.text);
}

bool world_update_desc(Context *cx, World *world, SceneDesc *desc, SceneChanges *changes) {
    bool all = changes->all, weights_may_differ = changes->environment, lightmaps_changed = false;
    if (all) scene_desc_free(desc);
    size_t groups = desc->groups.count;
    if (!scene_desc_list_group(cx, desc, EMISSIVE_GROUP)) return false;
    for (const Entity *entity = all ? world->oldest : NULL; entity; entity = entity->newer)
        if (entity->renderer && !update_mesh(cx, world, entity->id.index, desc, &lightmaps_changed)) return false;
    for (size_t i = 0; !all && i < changes->meshes.count; i++) {
        uint32_t index = changes->meshes.at[i];
        uint64_t listed_by = index < desc->meshes.count ? desc->meshes.at[index].listed_by : 0;
        if (!update_mesh(cx, world, index, desc, &lightmaps_changed)) return false;
        changes->light_lists |= desc->meshes.at[index].listed_by != listed_by;
    }

    // An environment is marked dirty whenever its entity moves, which is often a camera.
    if (all || changes->environment) {
        changes->environment = describe_environment(world, desc);
        if (!describe_probes(cx, world, desc, &changes->environment)) return false;
    }
    if ((all || weights_may_differ || lightmaps_changed) && !describe_weights(cx, world, desc, &changes->environment))
        return false;
    world_update_weather(world, desc, changes);
    desc->bake_is_stale =
        world_update_staleness(world, changes, &desc->environment) || world_weather_outdates_bake(world);
    if (!describe_changed_volumes(cx, world, changes, desc)) return false;
    changes->environment |= desc->groups.count != groups;
    changes->all_lights |= all;
    changes->lights |= changes->environment || lightmaps_changed;
    return world_update_lights(cx, world, desc, changes);
}

Bounds world_bounds(World *world, Entity *root) {
    Bounds bounds = BOUNDS_EMPTY;
    world_update_skin_poses(world);
    for (Entity *at = root ? root : world->oldest; at; at = root ? entity_next_within(at, root) : at->newer) {
        VolumeInstance volume;
        if (entity_volume(at, &volume)) bounds = bounds_join(bounds, volume_instance_bounds(&volume));
        if (!entity_is_drawn(at)) continue;
        const Affine *world_from_local = &entity_placement(at)->world_from_local;
        for (uint32_t i = 0; i < at->renderer->mesh->primitive_count; i++) {
            const Primitive *primitive = &at->renderer->mesh->primitives[i];
            if (world_material(world, at->renderer, primitive)->role != LX_ROLE_IGNORE)
                bounds = bounds_join(
                    bounds, primitive_bounds(primitive->geometry, entity_skin_pose(world, at), world_from_local));
        }
    }
    return bounds;
}
