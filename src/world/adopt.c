#include "world/adopt.h"

#include "world/deformer.h"
#include "world/internal.h"

static uint32_t node_within(const ModelAsset *asset, const Entity *entity) {
    return entity && entity->origin.asset == asset ? entity->origin.node : NO_INDEX;
}

static bool add_node(Context *cx, ModelAsset *asset, const Entity *entity, const ModelNode *source) {
    ModelNode *node = model_asset_add_node(cx, asset, entity->name, node_within(asset, entity->parent));
    if (!node) return false;
    node->pose = source && source->rest_pose ? *source->rest_pose : entity->pose;
    node->settings = entity->settings;
    if (entity->renderer) {
        node->mesh = retain(entity->renderer->mesh);
        node->shadows = (Shadows){!entity->renderer->cast_shadows, !entity->renderer->receive_shadows};
        node->unpickable = !entity->renderer->pickable;
    }
    if (entity->volume) node->voxels = retain(entity->volume->voxels), node->volume = entity->volume->settings;
    if (entity->light) node->has_light = true, node->light = entity->light->settings;
    if (entity->light) node->light_profile = retain(entity->light->profile);
    if (entity->camera) node->has_camera = true, node->camera = *entity->camera;
    if (!source || !source->weight_count) return true;
    node->weights = COPY(cx, node_rest_weights(source), source->weight_count);
    if (node->weights) node->weight_count = source->weight_count;
    node->weights_applied = source->weights_applied;
    return node->weights;
}

// A joint outside the model is not spawned with it, so in a copy its vertices stay as they were bound.
static bool add_skin(Context *cx, const World *world, const Entity *owner, const Entity *entity) {
    ModelAsset *asset = owner->model->asset;
    const Deformer *deformer = entity->deformer;
    if (!deformer || !deformer->skin_pose.joint_count) return true;
    Skin *skin = asset->nodes.at[entity->origin.node].skin = skin_create(cx, deformer->skin_pose.joint_count);
    for (uint32_t i = 0; skin && i < skin->joint_count; i++) {
        const Entity *joint = world_find(world, deformer->joints[i]);
        bool outside = joint != owner && node_within(asset, joint) == NO_INDEX;
        skin->nodes[i] = outside ? DESPAWNED_JOINT : node_within(asset, joint);
        skin->joint_from_bound[i] = outside ? AFFINE_IDENTITY : deformer->joint_from_bound[i];
    }
    return skin;
}

bool world_adopt_nodes(Context *cx, World *world, Entity *owner, const AdoptedNode *nodes, uint32_t count) {
    Model *model = owner->model;
    lx_entity *ids = NEW(cx, lx_entity, count);
    if (!ids) return false;
    mem_free(model->nodes);
    model->nodes = ids;
    for (uint32_t i = 0; i < count; i++) {
        Entity *entity = nodes[i].entity;
        if (!add_node(cx, model->asset, entity, nodes[i].source)) return false;
        ids[i] = entity->id;
        entity->origin = (Origin){owner->id, retain(model->asset), i};
        world_invalidate_placements(world, entity);
    }
    for (uint32_t i = 0; i < count; i++)
        if (!add_skin(cx, world, owner, nodes[i].entity)) return false;
    return true;
}
