// Cameras, renderers and environments.
#include "world/internal.h"

void world_unlist(Entities *list, const Entity *entity) {
    size_t at = list->count - 1;
    while (list->at[at] != entity) at--;
    memmove(&list->at[at], &list->at[at + 1], (--list->count - at) * sizeof(Entity *));
}

static void remove_camera(World *world, Entity *entity) {
    if (!entity->camera) return;
    world_unlist(&world->cameras, entity);
    mem_free(TAKE(entity->camera));
}

static void remove_environment(World *world, Entity *entity) {
    if (!entity->environment) return;
    world_mark_dirty(world, entity);
    world_unlist(&world->environments, entity);
    release(entity->environment->sky);
    mem_free(TAKE(entity->environment));
}

static void remove_post_process(World *world, Entity *entity) {
    if (!entity->post_process) return;
    world_unlist(&world->post_processes, entity);
    mem_free(TAKE(entity->post_process));
}

static void remove_renderer(World *world, Entity *entity) {
    if (!entity->renderer) return;
    world_mark_dirty(world, entity);
    world_unlink_assets(world, entity);
    OWNED MeshRenderer *renderer = TAKE(entity->renderer);
    for (uint32_t slot = 0; slot < renderer->material_count; slot++) release(renderer->materials[slot]);
    mem_free(renderer->materials);
    mem_free(renderer->material_ids);
    release(renderer->mesh);
}

void world_remove_components(World *world, Entity *entity) {
    world_mark_dirty(world, entity);
    remove_camera(world, entity);
    remove_environment(world, entity);
    remove_post_process(world, entity);
    world_set_stencil(NULL, world, entity, 0);
    world_remove_light(world, entity);
    world_set_renderer(NULL, world, entity, NULL);
    world_remove_animator(world, entity);
    entity_remove_deformer(entity);
    world_set_volume(NULL, world, entity, NULL);
    world_unlist_point_lights(world, entity);
    world_remove_own_probes(world, entity);
    world_remove_model_bake(world, entity);
    if (!entity->model) return;
    release(entity->model->asset);
    mem_free(entity->model->nodes);
    mem_free(TAKE(entity->model));
}

bool world_set_camera(Context *cx, World *world, Entity *entity, const lx_camera *camera) {
    if (!camera) {
        remove_camera(world, entity);
        return true;
    }
    if (!entity->camera) {
        OWNED lx_camera *added = NEW(cx, lx_camera, 1);
        if (!added || !array_push(cx, &world->cameras, entity)) return false;
        entity->camera = TAKE(added);
    }
    *entity->camera = *camera;
    return true;
}

bool world_set_environment(Context *cx, World *world, Entity *entity, const Environment *environment) {
    if (!environment) {
        remove_environment(world, entity);
        return true;
    }
    if (!entity->environment) {
        OWNED Environment *added = NEW(cx, Environment, 1);
        if (!added || !array_push(cx, &world->environments, entity)) return false;
        entity->environment = TAKE(added);
    }
    entity->environment->settings = environment->settings;
    REPLACE_HELD(entity->environment->sky, environment->sky);
    world_mark_dirty(world, entity);
    return true;
}

bool world_set_post_process(Context *cx, World *world, Entity *entity, const lx_post_process *stack) {
    if (!stack) {
        remove_post_process(world, entity);
        return true;
    }
    if (!entity->post_process) {
        OWNED lx_post_process *added = NEW(cx, lx_post_process, 1);
        if (!added || !array_push(cx, &world->post_processes, entity)) return false;
        entity->post_process = TAKE(added);
    }
    *entity->post_process = *stack;
    return true;
}

bool world_set_stencil(Context *cx, World *world, Entity *entity, uint8_t value) {
    if (value && !entity->stencil && !array_push(cx, &world->stencilled, entity)) return false;
    if (!value && entity->stencil) world_unlist(&world->stencilled, entity);
    entity->stencil = value;
    return true;
}

Entity *world_stencilled(const World *world, size_t index) {
    return index < world->stencilled.count ? world->stencilled.at[index] : NULL;
}

bool world_set_renderer(Context *cx, World *world, Entity *entity, const MeshRenderer *renderer) {
    world_capture_entity(world, entity);
    if (!renderer) {
        entity_drop_lightmap(entity);
        remove_renderer(world, entity);
        return true;
    }
    size_t uses = 1 + (size_t)renderer->mesh->primitive_count;
    OWNED MeshRenderer *copy = mem_alloc(cx, 1, sizeof *copy + uses * sizeof(AssetUse));
    if (!copy) return false;
    *copy = *renderer;
    copy->uses = (AssetUse *)(copy + 1);
    copy->materials = NULL;
    copy->material_ids = NULL;
    if (copy->material_count) {
        copy->materials = mem_copy(cx, renderer->materials, copy->material_count, sizeof(Material *));
        if (!copy->materials) return false;
        for (uint32_t slot = 0; slot < copy->material_count; slot++) retain(copy->materials[slot]);
    }
    retain(copy->mesh);
    if (entity->renderer && entity->renderer->mesh != copy->mesh) entity_drop_lightmap(entity);

    remove_renderer(world, entity);
    entity->renderer = TAKE(copy);
    world_link_assets(world, entity);
    world_mark_dirty(world, entity);
    return true;
}

static bool outranks(const Entity *a, const Entity *b) {
    return a->camera->priority != b->camera->priority ? a->camera->priority > b->camera->priority
                                                      : a->serial < b->serial;
}

Entity *world_active_camera(World *world) {
    Entity *best = NULL;
    for (size_t i = 0; i < world->cameras.count; i++) {
        Entity *entity = world->cameras.at[i];
        if (entity->camera->enabled && entity_is_included(entity) && (!best || outranks(entity, best))) best = entity;
    }
    return best;
}

Entity *world_next_camera(World *world, const Entity *previous) {
    Entity *main = world_active_camera(world), *next = NULL;
    if (!previous) return main;
    for (size_t i = 0; i < world->cameras.count; i++) {
        Entity *entity = world->cameras.at[i];
        if (entity == main || !entity->camera->always_drawn || !entity->camera->enabled || !entity_is_included(entity))
            continue;
        if ((previous == main || outranks(entity, previous)) && (!next || outranks(next, entity))) next = entity;
    }
    return next;
}

Entity *world_active_environment(World *world) {
    for (size_t i = world->environments.count; i--;) {
        Entity *entity = world->environments.at[i];
        if (entity->environment->settings.enabled && entity_is_shown(entity)) return entity;
    }
    return NULL;
}

bool world_has_rival_environments(World *world) {
    size_t count = 0;
    for (size_t i = 0; i < world->environments.count; i++)
        count += world->environments.at[i]->environment->settings.enabled && entity_is_shown(world->environments.at[i]);
    return count > 1;
}

Entity *world_active_post_process(World *world) {
    Entity *camera = world_active_camera(world);
    if (camera && camera->post_process) return camera->post_process->enabled ? camera : NULL;
    return world_default_post_process(world);
}

Entity *world_default_post_process(World *world) {
    for (size_t i = world->post_processes.count; i--;) {
        Entity *entity = world->post_processes.at[i];
        if (!entity->camera && entity->post_process->enabled && entity_is_shown(entity)) return entity;
    }
    return NULL;
}

static Entity *listed_at(const Entities *list, size_t index) { return index < list->count ? list->at[index] : NULL; }

Entity *world_environment_at(const World *world, size_t index) { return listed_at(&world->environments, index); }
Entity *world_post_process_at(const World *world, size_t index) { return listed_at(&world->post_processes, index); }

static void move_to_end(Entities *list, Entity *entity) {
    world_unlist(list, entity);
    list->at[list->count++] = entity;
}

void world_renew_environment(World *world, Entity *entity) {
    move_to_end(&world->environments, entity);
    world_mark_dirty(world, entity);
}

void world_renew_post_process(World *world, Entity *entity) { move_to_end(&world->post_processes, entity); }

Material *world_material(const World *world, const MeshRenderer *renderer, const Primitive *primitive) {
    if (primitive->slot < renderer->material_count && renderer->materials[primitive->slot])
        return renderer->materials[primitive->slot];
    return primitive->material ? primitive->material : world->neutral;
}
