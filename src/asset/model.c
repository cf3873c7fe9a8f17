#include "asset/model.h"

static void model_asset_clear(void *object) {
    ModelAsset *model = object;
    for (size_t i = 0; i < model->nodes.count; i++) {
        mem_free(model->nodes.at[i].name);
        mem_free(model->nodes.at[i].key);
        mem_free(model->nodes.at[i].listed);
        release(model->nodes.at[i].mesh);
        release(model->nodes.at[i].lightmap);
        release(model->nodes.at[i].skin);
        mem_free(model->nodes.at[i].weights);
        release(model->nodes.at[i].voxels);
    }
    for (size_t i = 0; i < model->clips.count; i++) {
        mem_free(model->clips.at[i].name);
        array_free(&model->clips.at[i].tracks);
    }
    for (size_t i = 0; i < model->keys.count; i++) mem_free(model->keys.at[i]);
    array_free(&model->nodes);
    array_free(&model->clips);
    array_free(&model->keys);
    release(model->lighting);
    release(model->source);
    mem_free(model->name);
}

ModelAsset *model_asset_create(Context *cx, const char *name) {
    HELD ModelAsset *model = shared_create(cx, sizeof(ModelAsset), model_asset_clear);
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
                        .source_node = NO_INDEX,
                        .source_instance = NO_INDEX};
    if (!node->name) return NULL;
    model->nodes.count++;
    return node;
}
