#include "asset/model.h"

static void node_clear(ModelNode *node) {
    if (node->environment) release(node->environment->sky);
    void *blocks[] = {node->name,         node->key,      node->listed,    node->weights,      node->environment,
                      node->post_process, node->animator, node->rest_pose, node->rest_weights, node->camera_name};
    for (size_t i = 0; i < COUNT_OF(blocks); i++) mem_free(blocks[i]);
    release(node->mesh);
    release(node->lightmap);
    release(node->skin);
    release(node->voxels);
    release(node->light_profile);
}

static void model_asset_clear(void *object) {
    ModelAsset *model = object;
    for (size_t i = 0; i < model->nodes.count; i++) node_clear(&model->nodes.at[i]);
    for (size_t i = 0; i < model->materials.count; i++) release(model->materials.at[i]);
    for (size_t i = 0; i < model->clips.count; i++) {
        mem_free(model->clips.at[i].name);
        array_free(&model->clips.at[i].tracks);
        array_free(&model->clips.at[i].events);
    }
    for (size_t i = 0; i < model->keys.count; i++) mem_free(model->keys.at[i]);
    array_free(&model->nodes);
    array_free(&model->clips);
    array_free(&model->keys);
    array_free(&model->materials);
    array_free(&model->point_lights);
    release(model->key_owner);
    release(model->lighting);
    for (size_t i = 0; i < model->probes.count; i++) release(model->probes.at[i].lighting);
    array_free(&model->probes);
    release(model->source);
    mem_free(model->name);
}

ModelAsset *model_asset_create(Context *cx, const char *name) {
    HELD ModelAsset *model = ref_counted_create(cx, sizeof(ModelAsset), model_asset_clear);
    if (!model) return NULL;
    model->name = mem_string(cx, name);
    model->scale = 1;
    return model->name ? TAKE(model) : NULL;
}

ModelNode *model_asset_add_node(Context *cx, ModelAsset *model, const char *name, uint32_t parent) {
    if (!array_reserve(cx, &model->nodes, model->nodes.count + 1)) return NULL;
    ModelNode *node = &model->nodes.at[model->nodes.count];
    *node = (ModelNode){.name = mem_string(cx, name),
                        .parent = parent,
                        .pose = POSE_IDENTITY,
                        .settings = LX_DESC(lx_bake_settings),
                        .light = LX_DESC(lx_light),
                        .camera = LX_DESC(lx_camera),
                        .volume = LX_DESC(lx_volume),
                        .coarser = NO_INDEX,
                        .source_node = NO_INDEX,
                        .source_instance = NO_INDEX};
    if (!node->name) return NULL;
    model->nodes.count++;
    return node;
}

Affine *model_node_transforms(Context *cx, const ModelAsset *model) {
    Affine *transforms = NEW(cx, Affine, model->nodes.count);
    for (size_t i = 0; transforms && i < model->nodes.count; i++) {
        const ModelNode *node = &model->nodes.at[i];
        Affine local = affine_from_pose(&node->pose);
        transforms[i] = node->parent == NO_INDEX ? local : affine_multiply(&transforms[node->parent], &local);
    }
    return transforms;
}
