// The Model component: a loaded file's nodes, spawned as entities.
#include "world/animator.h"
#include "world/deformer.h"
#include "world/internal.h"

static Entity *spawn_node(Context *cx, World *world, const char *name, Entity *parent, Origin origin) {
    Entity *entity = world_spawn(cx, world, name);
    if (!entity) return NULL;
    entity->origin = origin;
    retain(origin.asset);
    world_set_parent(world, entity, parent);
    return entity;
}

static bool add_components(Context *cx, World *world, Entity *entity, const ModelAsset *asset, const ModelNode *node) {
    world_set_pose(world, entity, &node->pose);
    world_set_bake_settings(world, entity, &node->settings);
    world_set_active(world, entity, !node->inactive);
    if (!world_set_stencil(cx, world, entity, node->stencil) ||
        !world_set_environment(cx, world, entity, node->environment) ||
        !world_set_post_process(cx, world, entity, node->post_process) ||
        (node->animator && !world_restore_animator(cx, world, entity, node->animator)))
        return false;
    if (node->key && !world_find_key(world, node->key) && !world_set_key(cx, world, entity, node->key)) return false;
    if (node->mesh) {
        MeshRenderer renderer = {.enabled = !node->mesh_disabled,
                                 .cast_shadows = !node->shadows.casts_none,
                                 .receive_shadows = !node->shadows.receives_none,
                                 .pickable = !node->unpickable,
                                 .mesh = node->mesh};
        if (!world_set_renderer(cx, world, entity, &renderer)) return false;
        entity_baked(entity)->lightmap = retain(node->lightmap);
    }
    VoxelVolume volume = {node->volume, node->voxels};
    if (node->voxels && !world_set_volume(cx, world, entity, &volume)) return false;
    if (node->has_light) {
        if (!world_set_light(cx, world, entity, &node->light, node->light_profile)) return false;
        if (node->light_is_baked) entity_baked(entity)->baked_in = retain(asset->lighting);
        entity_baked(entity)->shadowmask_channel = node->shadowmask_channel;
    }
    return !node->has_camera || world_set_camera(cx, world, entity, &node->camera);
}

bool world_rig_entity(Context *cx, World *world, Entity *entity, const ModelNode *node, const lx_entity *spawned,
                      lx_entity root) {
    entity->controlled = node->controlled;
    if (node->weight_count && !world_set_weights(cx, world, entity, node->weights, node->weight_count)) return false;
    if (node->weight_count && node->weights_applied) world_mark_weights_edited(world, entity);
    const Skin *skin = node->skin;
    if (!skin) return true;
    OWNED lx_entity *joints = NEW(cx, lx_entity, skin->joint_count);
    for (uint32_t i = 0; joints && i < skin->joint_count; i++)
        if (skin->nodes[i] != DESPAWNED_JOINT) joints[i] = skin->nodes[i] == NO_INDEX ? root : spawned[skin->nodes[i]];
    return joints && world_set_skeleton(cx, world, entity, joints, skin->joint_from_bound, skin->joint_count);
}

static bool add_light_lists(Context *cx, World *world, const lx_entity *spawned, Entity *entity,
                            const ModelNode *node) {
    if (!node->listed) return true;
    size_t count = (size_t)node->include_count + node->exclude_count;
    OWNED lx_entity *listed = NEW(cx, lx_entity, count);
    for (size_t i = 0; listed && i < count; i++)
        if (node->listed[i] != NO_INDEX) listed[i] = spawned[node->listed[i]];
    return listed && world_set_light_lists(cx, world, entity,
                                           &(lx_light_lists){0, node->include_count, node->exclude_count, listed,
                                                             listed + node->include_count});
}

// A key that is taken stays with its holder, unless that is a node of the model that this one replaces.
static void inherit_keys(World *world, const Entity *owner, const ModelAsset *asset, const lx_entity *spawned) {
    for (uint32_t i = 0; i < asset->nodes.count; i++) {
        Entity *holder = asset->nodes.at[i].key ? world_find_key(world, asset->nodes.at[i].key) : NULL;
        if (holder && holder->origin.asset == owner->model->asset && entity_is_within(holder->parent, owner))
            world_pass_key(world, holder, world_find(world, spawned[i]));
    }
}

// The main environment and post-process stack go on the nodes that had them, or else on an entity of their own.
static bool spawn_environment(Context *cx, World *world, Entity *owner, ModelAsset *asset, const lx_entity *spawned) {
    bool has_sky = asset->lighting || asset->has_environment;
    Entity *sky = NULL, *stack = NULL;
    for (uint32_t i = 0; i < asset->nodes.count; i++) {
        if (asset->nodes.at[i].has_main_environment) sky = world_find(world, spawned[i]);
        if (asset->nodes.at[i].has_main_post_process) stack = world_find(world, spawned[i]);
    }
    if ((has_sky && !sky) || (asset->has_post_process && !stack)) {
        Entity *entity = spawn_node(cx, world, "environment", owner, (Origin){owner->id, asset, NO_INDEX});
        if (!entity) return false;
        if (!sky) sky = entity;
        if (!stack) stack = entity;
    }
    Environment environment =
        asset->lighting ? asset->lighting->environment : (Environment){.settings = asset->environment};
    return (!has_sky || world_set_environment(cx, world, sky, &environment)) &&
           (!asset->has_post_process || world_set_post_process(cx, world, stack, &asset->post_process));
}

static bool spawn_nodes(Context *cx, World *world, Entity *owner, ModelAsset *asset, lx_entity *spawned) {
    for (uint32_t i = 0; i < asset->nodes.count; i++) {
        const ModelNode *node = &asset->nodes.at[i];
        Entity *parent = node->parent == NO_INDEX ? owner : world_find(world, spawned[node->parent]);
        Entity *entity = spawn_node(cx, world, node->name, parent, (Origin){owner->id, asset, i});
        if (!entity || !add_components(cx, world, entity, asset, node)) return false;
        spawned[i] = entity->id;
    }
    for (uint32_t i = 0; i < asset->nodes.count; i++) {
        Entity *entity = world_find(world, spawned[i]);
        if (!world_rig_entity(cx, world, entity, &asset->nodes.at[i], spawned, owner->id) ||
            !add_light_lists(cx, world, spawned, entity, &asset->nodes.at[i]))
            return false;
    }
    world_link_levels(world, asset, spawned);
    return spawn_environment(cx, world, owner, asset, spawned);
}

static void despawn_nodes(World *world, Entity *owner, const ModelAsset *asset) {
    for (Entity *child = owner->last_child, *previous; child; child = previous) {
        previous = child->previous_sibling;
        if (child->origin.asset == asset && world_find(world, child->origin.owner) == owner)
            world_despawn(world, child);
    }
}

// A node that has been taken out of the model outlives it, and is then in no bake.
void world_remove_model_bake(World *world, Entity *owner) {
    for (size_t i = 0; owner->level && i < owner->model->asset->nodes.count; i++) {
        const Entity *node = world_find(world, owner->model->nodes[i]);
        if (node) world_mark_dirty(world, node);
    }
    world_remove_level(world, owner);
}

bool world_set_model(Context *cx, World *world, Entity *entity, const Model *model) {
    world_capture_tree(world, entity);
    OWNED Model *copy = model ? COPY(cx, model, 1) : NULL;
    if (model && !copy) return false;
    ModelAsset *asset = model ? model->asset : NULL, *former = entity->model ? entity->model->asset : NULL;
    bool is_new = asset && asset != former;
    bool brings_lights = is_new && asset->point_lights.count;
    Entities *light_models = &world->point_light_models;
    if (brings_lights && !array_reserve(cx, light_models, light_models->count + 1)) return false;
    if (asset && !world_reserve_probes(cx, world, asset->probes.count)) return false;
    bool brings_bake = is_new && asset->lighting;
    OWNED BakedLevel *level = brings_bake ? NEW(cx, BakedLevel, 1) : NULL;
    if (brings_bake && !(level && array_reserve(cx, &world->baked_models, world->baked_models.count + 1))) return false;
    OWNED lx_entity *nodes = is_new ? NEW(cx, lx_entity, asset->nodes.count) : NULL;
    if (is_new && (!nodes || !spawn_nodes(cx, world, entity, asset, nodes))) {
        despawn_nodes(world, entity, asset);
        return false;
    }
    if (copy) copy->nodes = asset == former && former ? TAKE(entity->model->nodes) : TAKE(nodes);
    if (asset != former) {
        world_remove_animator(world, entity);
        world_unlist_point_lights(world, entity);
        world_remove_model_bake(world, entity);
        if (former) world_remove_own_probes(world, entity);
        if (asset) world_add_model_probes(world, asset, copy->nodes, entity);
    }
    if (brings_lights) {
        light_models->at[light_models->count++] = entity;
        entity->lists_point_lights = true;
    }
    if (former && asset != former) {
        if (asset) inherit_keys(world, entity, asset, copy->nodes);
        despawn_nodes(world, entity, former);
        mem_free(entity->model->nodes);
    }
    world_mark_dirty(world, entity);
    retain(asset);
    release(former);
    mem_free(entity->model);
    entity->model = TAKE(copy);
    world_invalidate_placements(world, entity);
    if (brings_bake) world_note_baked_model(world, entity, TAKE(level));
    return true;
}

Entity *model_next_node(const Entity *owner, const Entity *previous) {
    Entity *at = entity_next_within(previous, owner);
    while (at && !(at->origin.asset == owner->model->asset && LX_IS_SAME(at->origin.owner, owner->id)))
        at = entity_next_within(at, owner);
    return at;
}

static bool make_slot(Context *cx, MeshRenderer *renderer, uint32_t slot) {
    if (slot < renderer->material_count) return true;
    Material **materials = mem_extend(cx, renderer->materials, (size_t)slot + 1, sizeof(Material *));
    if (!materials) return false;
    while (renderer->material_count <= slot) materials[renderer->material_count++] = NULL;
    renderer->materials = materials;
    mem_free(TAKE(renderer->material_ids));
    return true;
}

// The first round makes the slots, which can fail but changes nothing that is drawn, and the second fills them.
bool world_override_material(Context *cx, World *world, Entity *owner, const char *name, Material *material,
                             size_t *slots) {
    world_capture_tree(world, owner);
    *slots = 0;
    for (int filling = 0; filling < 2; filling++) {
        for (Entity *node = model_next_node(owner, owner); node; node = model_next_node(owner, node)) {
            MeshRenderer *renderer = node->renderer;
            if (renderer && filling) world_unlink_assets(world, node);
            for (uint32_t i = 0; renderer && i < renderer->mesh->primitive_count; i++) {
                const Primitive *primitive = &renderer->mesh->primitives[i];
                if (!primitive->material || strcmp(primitive->material->name, name) != 0) continue;
                if (!make_slot(cx, renderer, primitive->slot)) return false;
                if (!filling) continue;
                REPLACE_HELD(renderer->materials[primitive->slot], material);
                world_mark_dirty(world, node);
                ++*slots;
            }
            if (renderer && filling) world_link_assets(world, node);
        }
    }
    return true;
}
