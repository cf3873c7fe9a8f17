// A loaded scene file: a tree of nodes, ready to be spawned any number of times.
#pragma once

#include "asset/clip.h"
#include "asset/lighting.h"
#include "base/array.h"

#include <luxel/effects.h>
#include <luxel/voxels.h>

#define NO_INDEX UINT32_MAX
#define LEAST_UNIT 1e-6 // Metres in one unit of a file.
#define MOST_UNIT 1e6

typedef struct Voxels Voxels;

// Of a node's mesh. All zeros is the usual.
typedef struct Shadows {
    bool casts_none, receives_none;
} Shadows;

typedef struct ModelNode {
    char *name;
    char *key;       // Owned, or null.
    uint32_t parent; // An earlier node, or NO_INDEX.
    Pose pose;
    uint32_t coarser;   // The root of the next level of detail, or NO_INDEX.
    bool is_substitute; // As an Entity's.
    lx_bake_settings settings;
    Mesh *mesh;         // Held, or null.
    Lightmap *lightmap; // Held, or null.
    struct Skin *skin;  // Held, or null.
    float *weights;     // Owned: one for each of the mesh's morph targets.
    uint32_t weight_count;
    Voxels *voxels;   // Held, or null.
    lx_volume volume; // How they are shown.
    Shadows shadows;
    bool unpickable;
    bool has_light, has_camera;
    bool light_is_baked;         // Its direct light is in the model's lightmaps.
    uint32_t shadowmask_channel; // Of its light.
    lx_light light;              // Both point along the node's +Z.
    lx_camera camera;
    LightProfile *light_profile; // Held, or null.
    char *camera_name;           // Owned, or null.
    uint32_t include_count, exclude_count;
    uint32_t *listed; // Owned, or null: the nodes that its light includes, then those it excludes. Any may be NO_INDEX.

    // The state of the entity from which a file's node was saved. Each pointer is owned, or null.
    bool inactive, mesh_disabled;
    bool weights_applied;                             // Its mesh's shape at rest is not the one that `weights` give.
    bool has_main_environment, has_main_post_process; // It takes the model's.
    uint8_t stencil;
    uint32_t controlled; // Of lx_control.
    Environment *environment;
    lx_post_process *post_process;
    Animator *animator; // It plays this model's clips.
    Pose *rest_pose;    // These two are where it returns when a clip ends, if it was saved elsewhere.
    float *rest_weights;

    // The file's node. One of those may give several: a child turned to face along +Z for its light or camera, and a
    // child for each of its GPU instances, which `source_instance` numbers. That is NO_INDEX for any other.
    uint32_t source_node;
    uint32_t source_instance;
} ModelNode;

static inline const Pose *node_rest_pose(const ModelNode *node) {
    return node->rest_pose ? node->rest_pose : &node->pose;
}
static inline const float *node_rest_weights(const ModelNode *node) {
    return node->rest_weights ? node->rest_weights : node->weights;
}

typedef ARRAY(lx_point_light) PointLights;

// Where a model has a probe volume.
typedef struct ModelProbes {
    BakedLighting *lighting; // Held. It has probes.
    uint32_t node;           // The one that they move and hide with, or NO_INDEX for the whole model.
    Affine model_from_bake, node_from_bake;
} ModelProbes;

typedef struct ModelAsset {
    RefCounted ref;
    char *name;
    ARRAY(ModelNode) nodes;
    ARRAY(Clip) clips;
    ARRAY(float *) keys;          // The blocks into which their tracks point.
    struct ModelAsset *key_owner; // Held, or null: another that has those blocks instead.
    ARRAY(Material *) materials;  // Held. Of a saved world alone: all of the file's, by index.
    PointLights point_lights;
    BakedLighting *lighting; // Held, or null.
    bool bake_is_stale;      // The world had changed between its bake and its saving.
    ARRAY(ModelProbes) probes;
    bool has_environment; // Of a file that is not baked.
    lx_environment environment;
    bool has_post_process;
    lx_post_process post_process;
    uint32_t voxel_frames;
    double scale; // As lx_model_info has it.
    void *source; // A held RefCounted: the parsed file, from which a bake copies all that it does not change.
} ModelAsset;

ModelAsset *model_asset_create(Context *cx, const char *name);

// Each node's transform to the model's space. The caller frees them.
Affine *model_node_transforms(Context *cx, const ModelAsset *model);

// A node at the origin with nothing on it. The pointer lasts until the next one is added.
ModelNode *model_asset_add_node(Context *cx, ModelAsset *model, const char *name, uint32_t parent);
