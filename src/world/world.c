// Entities and their hierarchy.
#include "world/internal.h"
#include "world/next_bake.h"
#include "world/weather.h"

World *world_create(Context *cx) {
    OWNED World *world = NEW(cx, World, 1);
    if (!world) return NULL;
    world->lights_end = &world->lights;
    world->neutral = material_create_neutral(cx);
    if (world->neutral && world_reserve_probes(cx, world, 0)) return TAKE(world);
    release(world->neutral);
    return NULL;
}

void world_clear(World *world) {
    while (world->newest) world_despawn(world, world->newest);
    world_set_point_lights(world, NULL, 0);
    world_set_lighting(world, NULL);
    level_free(&world->own_level);
    world_remove_probes(world, NULL);
    world->weights.count = world->animation_events.count = 0;
    world_set_weather(world, NULL);
    world->changes.all = true;
}

void world_destroy(World *world) {
    if (!world) return;
    snapshot_free(world_end_capture(world));
    world_clear(world);
    world_forget_edits(world);
    while (world->materials_in_use) link_remove(world->materials_in_use); // Another world uses them too.
    array_free(&world->ids.slots);
    array_free(&world->cameras);
    array_free(&world->environments);
    array_free(&world->post_processes);
    array_free(&world->stencilled);
    array_free(&world->distant_lights);
    array_free(&world->linked_lights);
    array_free(&world->animators.list);
    array_free(&world->animation_events);
    array_free(&world->changes.volumes);
    array_free(&world->point_light_models);
    array_free(&world->changes.meshes);
    array_free(&world->changes.edited_materials);
    array_free(&world->changes.edited_images);
    array_free(&world->moved);
    array_free(&world->listed_in);
    map_free(&world->index_by_name);
    map_free(&world->index_by_key);
    release(world->neutral);
    array_free(&world->baked_models);
    array_free(&world->probes);
    world_drop_next_bake(world);
    bake_result_free(&world->next_bake.result);
    array_free(&world->weights);
    mem_free(world);
}

static bool make_room_for_changes(Context *cx, World *world) {
    size_t slots = world->ids.slots.count + 1;
    return array_reserve(cx, &world->changes.meshes, slots) && array_reserve(cx, &world->changes.volumes, slots) &&
           array_reserve(cx, &world->moved, slots) &&
           (world->listed_in.count >= slots || array_push(cx, &world->listed_in, 0));
}

Entity *world_spawn(Context *cx, World *world, const char *name) {
    OWNED Entity *entity = NEW(cx, Entity, 1);
    OWNED char *name_copy = entity ? mem_string(cx, name) : NULL;
    Id id;
    if (!name_copy || !make_room_for_changes(cx, world) || !id_add(cx, &world->ids, entity, &id)) return NULL;
    *entity = (Entity){.id = {id.index, id.generation},
                       .serial = world->next_serial++,
                       .name = name_copy,
                       .active = true,
                       .pose = POSE_IDENTITY,
                       .settings = LX_DESC(lx_bake_settings),
                       .current_bake = &world->current_bake,
                       .older = world->newest};
    if (!world_list_name(cx, world, entity)) {
        id_remove(&world->ids, id);
        return NULL;
    }
    name_copy = NULL;
    *(world->newest ? &world->newest->newer : &world->oldest) = entity;
    world->newest = entity;
    return TAKE(entity);
}

static void detach(Entity *child) {
    Entity *parent = child->parent, *previous = child->previous_sibling, *next = child->next_sibling;
    if (!parent) return;
    *(previous ? &previous->next_sibling : &parent->first_child) = next;
    *(next ? &next->previous_sibling : &parent->last_child) = previous;
    child->parent = child->previous_sibling = child->next_sibling = NULL;
}

static void invalidate_levels(World *world, Entity *finest) {
    for (Entity *level = finest; level; level = level->coarser) world_invalidate_placements(world, level);
}

static void destroy_leaf(World *world, Entity *entity) {
    world_capture_tree(world, entity);
    if (entity->finer) entity->finer->coarser = entity->coarser;
    if (entity->coarser) entity->coarser->finer = entity->finer;
    invalidate_levels(world, entity->coarser);
    world_note_loss(world, entity);
    if (world->next_to_relist == entity) world->next_to_relist = entity->newer;
    world_remove_components(world, entity);
    world_set_key(NULL, world, entity, NULL);
    world_unlist_name(world, entity);
    detach(entity);
    *(entity->older ? &entity->older->newer : &world->oldest) = entity->newer;
    *(entity->newer ? &entity->newer->older : &world->newest) = entity->older;
    id_remove(&world->ids, ID_OF(entity->id));
    release(entity->origin.asset);
    mem_free(entity->name);
    mem_free(entity);
}

void world_despawn(World *world, Entity *entity) {
    world_capture_tree(world, entity);
    detach(entity);
    while (entity) {
        while (entity->last_child) entity = entity->last_child;
        Entity *parent = entity->parent;
        destroy_leaf(world, entity);
        entity = parent;
    }
}

Entity *world_find(const World *world, lx_entity id) { return id_find(&world->ids, ID_OF(id)); }
Entity *world_oldest(const World *world) { return world->oldest; }

Entity *entity_next_after_descendants(const Entity *entity, const Entity *root) {
    while (entity != root && !entity->next_sibling) entity = entity->parent;
    return entity == root ? NULL : entity->next_sibling;
}

Entity *entity_next_within(const Entity *entity, const Entity *root) {
    return entity->first_child ? entity->first_child : entity_next_after_descendants(entity, root);
}

bool entity_is_within(const Entity *entity, const Entity *root) {
    if (!root->first_child) return entity == root; // So building a long chain does not take quadratic time.
    while (entity && entity != root) entity = entity->parent;
    return entity != NULL;
}

static bool may_be_drawn(const Entity *level) { return level->active && level->settings.role != LX_ROLE_IGNORE; }

static void place_among_levels(const Entity *entity, Placement *placement) {
    const Entity *first = entity, *drawn = entity;
    uint32_t level = 0;
    while (first->finer) {
        first = first->finer;
        if (may_be_drawn(first)) drawn = first, level++;
    }
    if (entity->is_substitute) placement->active &= !first->is_substitute && may_be_drawn(first);
    LevelOfDetail *lod = &placement->lod;
    if (!lod->level && (entity->finer || entity->coarser))
        *lod = (LevelOfDetail){drawn->serial + 1, lod->outermost ? lod->outermost : drawn->serial + 1, level};
}

static void place(Entity *entity) {
    static const Placement ABOVE_ROOTS = {.world_from_local = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}},
                                          .active = true,
                                          .role = LX_ROLE_RECEIVER,
                                          .density = 1,
                                          .light_group = ""};
    const Entity *parent = entity->parent;
    const Placement *above = parent ? &parent->placement : &ABOVE_ROOTS;
    Placement *placement = &entity->placement;
    memcpy(placement, above, sizeof *placement);
    Affine parent_from_local = affine_from_pose(&entity->pose);
    placement->world_from_local = affine_multiply(&above->world_from_local, &parent_from_local);
    placement->active &= entity->active;
    placement->active_in_model &= entity->active;
    if (entity->settings.mobility) placement->movable = entity->settings.mobility == LX_MOBILITY_MOVABLE;
    if (entity->settings.role) placement->role = entity->settings.role;
    if (entity->settings.density > 0) placement->density = entity->settings.density;
    if (*entity->settings.light_group) placement->light_group = entity->settings.light_group;
    if (entity->is_listed_by_light) placement->listed_by += hash_u64(entity->serial + 1);
    place_among_levels(entity, placement);

    // A Model's flags reach its own nodes, and not what a program hangs on them.
    const Origin *origin = &entity->origin;
    bool is_node = parent && origin->asset;
    if (is_node && parent->model && parent->model->asset == origin->asset && LX_IS_SAME(parent->id, origin->owner)) {
        placement->active_in_model = entity->active;
        placement->model_enabled = parent->model->enabled;
        placement->model_casts_shadows = parent->model->cast_shadows;
        placement->model_receives_shadows = parent->model->receive_shadows;
        placement->model_pickable = parent->model->pickable;
    } else if (!is_node || parent->origin.asset != origin->asset || !LX_IS_SAME(parent->origin.owner, origin->owner)) {
        placement->model_enabled = placement->model_casts_shadows = placement->model_receives_shadows = true;
        placement->model_pickable = true;
    }
}

const Placement *entity_placement(Entity *entity) {
    Entity *top = NULL;
    for (Entity *at = entity; at && !at->placement_is_valid; at = at->parent) {
        at->next_to_place = top;
        top = at;
    }
    for (Entity *at = top; at; at = at->next_to_place) {
        place(at);
        at->placement_is_valid = true;
    }
    return &entity->placement;
}

bool entity_is_shown(Entity *entity) {
    const Placement *placement = entity_placement(entity);
    return placement->active && placement->model_enabled;
}

bool entity_is_included(Entity *entity) {
    const Placement *placement = entity_placement(entity);
    return entity_is_shown(entity) && placement->role != LX_ROLE_IGNORE && !placement->lod.level;
}

void world_invalidate_placements(World *world, Entity *root) {
    for (Entity *at = root; at;) {
        bool was_valid = at->placement_is_valid;
        at->placement_is_valid = false;
        world_mark_dirty(world, at);
        at = was_valid ? entity_next_within(at, root) : entity_next_after_descendants(at, root);
    }
}

void world_set_parent(World *world, Entity *child, Entity *parent) {
    if (child->parent == parent) return;
    world_capture_tree(world, child);
    detach(child);
    if (parent) {
        child->parent = parent;
        child->attached = world->attachments++;
        child->previous_sibling = parent->last_child;
        *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
        parent->last_child = child;
    }
    world_invalidate_placements(world, child);
}

void world_set_pose(World *world, Entity *entity, const Pose *pose) {
    world_capture_tree(world, entity);
    entity->pose = *pose;
    world_invalidate_placements(world, entity);
}

void world_set_position(World *world, Entity *entity, double x, double y, double z) {
    world_capture_tree(world, entity);
    double *position = entity->pose.position;
    position[0] = x, position[1] = y, position[2] = z;
    world_invalidate_placements(world, entity);
}

void world_set_rotation(World *world, Entity *entity, const double unit[4]) {
    world_capture_tree(world, entity);
    for (int i = 0; i < 4; i++) entity->pose.rotation[i] = unit[i];
    world_invalidate_placements(world, entity);
}

void world_link_levels(World *world, const ModelAsset *asset, const lx_entity *spawned) {
    for (size_t i = 0; i < asset->nodes.count; i++) {
        const ModelNode *node = &asset->nodes.at[i];
        Entity *entity = world_find(world, spawned[i]);
        if (!entity || (node->coarser == NO_INDEX && !node->is_substitute)) continue;
        entity->is_substitute = node->is_substitute;
        entity->coarser = node->coarser == NO_INDEX ? NULL : world_find(world, spawned[node->coarser]);
        if (entity->coarser) entity->coarser->finer = entity;
        invalidate_levels(world, entity);
    }
}

void world_set_active(World *world, Entity *entity, bool active) {
    if (entity->active == active) return;
    world_capture_tree(world, entity);
    entity->active = active;
    invalidate_levels(world, entity);
}

void world_set_bake_settings(World *world, Entity *entity, const lx_bake_settings *settings) {
    world_capture_tree(world, entity);
    entity->settings = *settings;
    invalidate_levels(world, entity);
}
