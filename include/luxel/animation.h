// Clips, skeletons and morph targets. A bone is an entity like any other: lx_find_node() finds it, and the mesh
// follows its transform.
//
// Units: seconds and metres. A speed of 1 is the clip's own.
// Ownership: clips belong to their model's asset. Arrays are copied. A rigged mesh is released like any other.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_ANIMATION_H
#define LUXEL_ANIMATION_H

#include <luxel/assets.h>

typedef struct lx_clip_info {
    uint32_t struct_size;
    float seconds;    // The time of its last key.
    const char *name; // Perhaps "". Owned by the asset.
} lx_clip_info;
#define lx_clip_info_DEFAULTS LX_SIZED(lx_clip_info)

// Clips are numbered from 0, as in their file. LX_ERROR_NOT_FOUND past the last one, or for a name that none has.
LX_API lx_status lx_get_clip_info(lx_app *app, lx_model_asset asset, uint32_t clip, lx_clip_info *info);
LX_API lx_status lx_find_clip(lx_app *app, lx_model_asset asset, const char *name, uint32_t *clip);

// A component of an entity that has a model, or else is one of a model's nodes: it plays one of that model's clips, and
// goes when the asset changes.
typedef struct lx_animator {
    uint32_t struct_size;
    uint32_t clip;
    bool loop;          // Or else it stops at either end.
    float speed;        // 0 pauses, and a negative one plays backwards.
    float fade_seconds; // For how long it fades in, when it takes the place of another clip.
    double seconds;     // Where it is in the clip.
} lx_animator;
#define lx_animator_DEFAULTS LX_SIZED(lx_animator), .loop = true, .speed = 1

// Poses the model at once. Null removes the animator, and returns what it moved to the pose that the file gave it.
LX_API lx_status lx_set_animator(lx_app *app, lx_entity model, const lx_animator *animator);
LX_API lx_status lx_get_animator(lx_app *app, lx_entity model, lx_animator *animator);

// Lets `seconds` pass for every animator, and poses their models. Nothing else moves a clip on.
LX_API lx_status lx_animate(lx_app *app, double seconds);

// Moves what a clip animates from where it is toward the clip's pose at `seconds`: all the way for a `weight` of 1.
// It needs no animator, and after lx_animate() it lays one clip over another.
LX_API lx_status lx_apply_clip(lx_app *app, lx_entity model, uint32_t clip, double seconds, float weight);

typedef enum lx_control LX_32_BITS {
    LX_CONTROL_POSITION = 1 << 0,
    LX_CONTROL_ROTATION = 1 << 1,
    LX_CONTROL_SCALE = 1 << 2,
    LX_CONTROL_WEIGHTS = 1 << 3, // Of its morph targets.
    LX_CONTROL_ALL = (1 << 4) - 1,
} lx_control;

// Which of a bone's or other node's properties are the program's, and are left alone by clips. 0 hands all back.
// Taking any needs LX_FEATURE_BONE_CONTROL.
LX_API lx_status lx_set_bone_control(lx_app *app, lx_entity bone, uint32_t controlled);
LX_API lx_status lx_get_bone_control(lx_app *app, lx_entity bone, uint32_t *controlled);

// The weights of the first `count` morph targets of the entity's mesh. Any others get 0.
LX_API lx_status lx_set_morph_weights(lx_app *app, lx_entity entity, const float *weights, uint32_t count);
// Sets `count` to how many targets the mesh has, and fills at most `capacity`.
LX_API lx_status lx_get_morph_weights(lx_app *app, lx_entity entity, float *weights, uint32_t capacity,
                                      uint32_t *count);

// A component that skins the entity's mesh. As in glTF, the joints alone decide where in the world a vertex lies.
// When read back, the lists are the app's and last until the component changes.
typedef struct lx_skeleton {
    uint32_t struct_size;
    uint32_t joint_count; // From 1 to 65,536.
    const lx_entity *joints;
    // 16 for each joint, column-major: from the mesh to the joint's space. Null binds the mesh to them as they stand.
    const double *inverse_bind_matrices;
} lx_skeleton;
#define lx_skeleton_DEFAULTS LX_SIZED(lx_skeleton)

LX_API lx_status lx_set_skeleton(lx_app *app, lx_entity entity, const lx_skeleton *skeleton);
LX_API lx_status lx_get_skeleton(lx_app *app, lx_entity entity, lx_skeleton *skeleton);

typedef struct lx_rig_desc {
    uint32_t struct_size;
    uint32_t joints_per_vertex; // Up to 64. 0 is a mesh that only morphs.
    const uint16_t *joints;     // That many for each vertex: places in a skeleton's list.
    const float *joint_weights; // Likewise. A vertex's are scaled to add up to 1; if all are 0, no joint moves it.
    uint32_t target_count;
    const lx_vec3 *target_positions; // For each morph target in turn, an offset for each vertex.
    const lx_vec3 *target_normals;   // Likewise, or null.
} lx_rig_desc;
#define lx_rig_desc_DEFAULTS LX_SIZED(lx_rig_desc)

// A mesh that a skeleton and morph weights can bend. The rig is kept in another form, and cannot be read back.
LX_API lx_mesh lx_create_rigged_mesh(lx_app *app, const lx_mesh_desc *desc, const lx_rig_desc *rig);

#endif
