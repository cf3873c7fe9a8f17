#include "scene/bake_result.h"

bool bake_result_add_mesh(Context *cx, BakeResult *result, lx_entity entity, const Mesh *mesh,
                          const Lightmap *lightmap) {
    return array_push(cx, &result->meshes, (LightmapBinding){entity, retain(mesh), retain(lightmap)});
}

bool bake_result_add_light(Context *cx, BakeResult *result, lx_entity entity, const BakedLighting *baked_in) {
    return array_push(cx, &result->lights, (LightBinding){entity, .baked_in = retain(baked_in)});
}

bool bake_result_add_mixed_light(Context *cx, BakeResult *result, lx_entity entity, uint32_t shadowmask_channel) {
    return array_push(cx, &result->lights, (LightBinding){entity, .shadowmask_channel = shadowmask_channel});
}

void bake_result_free(BakeResult *result) {
    for (size_t i = 0; i < result->meshes.count; i++) {
        release(result->meshes.at[i].mesh);
        release(result->meshes.at[i].lightmap);
    }
    for (size_t i = 0; i < result->lights.count; i++) release(result->lights.at[i].baked_in);
    array_free(&result->meshes);
    array_free(&result->lights);
    release(TAKE(result->lighting));
}
