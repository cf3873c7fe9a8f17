// The baked light of a scene, entity by entity: what the baker returns, and what a world is given.
#pragma once

#include "asset/lighting.h"

typedef struct LightmapBinding {
    lx_entity entity;
    Mesh *mesh; // The one that was baked. An entity that has another by now gets no lightmap.
    Lightmap *lightmap;
} LightmapBinding;

typedef struct LightBinding {
    lx_entity entity;
    BakedLighting *baked_in; // The bake that holds its direct light, or null.
    uint32_t shadowmask_channel;
} LightBinding;

// It holds all that it points to. All zeros is no baked light at all.
typedef struct BakeResult {
    BakedLighting *lighting;       // Or null.
    ARRAY(LightmapBinding) meshes; // Those that have a lightmap.
    ARRAY(LightBinding) lights;
    bool partial; // It is of a partial rebake.
} BakeResult;

bool bake_result_add_mesh(Context *cx, BakeResult *result, lx_entity entity, const Mesh *mesh,
                          const Lightmap *lightmap);
bool bake_result_add_light(Context *cx, BakeResult *result, lx_entity entity, const BakedLighting *baked_in);
bool bake_result_add_mixed_light(Context *cx, BakeResult *result, lx_entity entity, uint32_t shadowmask_channel);
void bake_result_free(BakeResult *result);
