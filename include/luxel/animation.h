// Clips, skeletons and morph targets. A bone is an entity like any other: lx_find_node() finds it, and the mesh
// follows its transform.
//
// Units: seconds and metres. A speed of 1 is the clip's own.
// Ownership: clips belong to their model's asset. Arrays are copied. A rigged mesh is released like any other.
// Threads: one call at a time on an app, from any thread.
#ifndef LUXEL_ANIMATION_H
#define LUXEL_ANIMATION_H

#include <luxel/assets.h>

// A named moment of a clip, such as a footstep.
typedef struct lx_clip_event {
    char name[32]; // Up to 31 bytes.
    float seconds; // Its time in the clip.
} lx_clip_event;

// One animation clip of a model.
typedef struct lx_clip_info {
    uint32_t struct_size;        // Set by LX_DESC.
    float seconds;               // The time of its last key.
    const char *name;            // Its name, or "". The asset owns it.
    uint32_t event_count;        // How many events it has.
    const lx_clip_event *events; // In order of time. They last until they are replaced.
} lx_clip_info;
#define lx_clip_info_DEFAULTS LX_SIZED(lx_clip_info)

// Describes a clip. They are numbered from 0, as in their file. LX_ERROR_NOT_FOUND past the last.
LX_API lx_status lx_get_clip_info(lx_app *app, lx_model_asset asset, uint32_t clip, lx_clip_info *info);

// Finds the number of the clip of that name. LX_ERROR_NOT_FOUND if there is none.
LX_API lx_status lx_find_clip(lx_app *app, lx_model_asset asset, const char *name, uint32_t *clip);

// Replaces a clip's events. They may be in any order, and none may be past its end.
LX_API lx_status lx_set_clip_events(lx_app *app, lx_model_asset asset, uint32_t clip, const lx_clip_event *events,
                                    uint32_t count);

// A component that plays a clip: of the entity's volume if its grid has any, or else of its model, or else of the model
// of which it is a node. It goes when that grid or asset is replaced.
typedef struct lx_animator {
    uint32_t struct_size; // Set by LX_DESC.
    uint32_t clip;        // The clip's number.
    bool loop;            // Repeats the clip. Otherwise it stops at either end. Default: true.
    float speed;          // The playback rate. 0 pauses, and a negative one plays backwards. Default: 1.
    float fade_seconds;   // For how long it fades in, when it takes the place of another clip.
    double seconds;       // Where it is in the clip.
} lx_animator;
#define lx_animator_DEFAULTS LX_SIZED(lx_animator), .loop = true, .speed = 1

// Adds or replaces the animator, and poses the model at once. Null removes it, and returns what it moved to the pose
// that the file gave it.
LX_API lx_status lx_set_animator(lx_app *app, lx_entity model, const lx_animator *animator);

// Reads the entity's animator. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_animator(lx_app *app, lx_entity model, lx_animator *animator);

// Lets `seconds` pass for every animator, and poses their models. Nothing else moves a clip on. Automatic
// exposure and white balance adapt for as long in the next frame.
LX_API lx_status lx_animate(lx_app *app, double seconds);

// An event that an animator has passed.
typedef struct lx_animation_event {
    lx_entity entity; // Has the animator.
    uint32_t clip;    // The clip's number. It may be one that is fading out.
    char name[32];    // The event's.
    float seconds;    // Its time in the clip.
    float weight;     // The clip's part in the pose at that moment, from 0 to 1.
} lx_animation_event;

// Lists the events that the latest lx_animate() reached or passed, in either direction and once for each loop, up to
// 1,000 loops. Those of one clip of one animator are in the order in which they happened. The list is the app's, and
// lasts until the next lx_animate().
LX_API lx_status lx_get_animation_events(lx_app *app, const lx_animation_event **events, uint32_t *count);

// Moves what a model's clip animates from where it is toward the clip's pose at `seconds`: all the way for a `weight`
// of 1. It needs no animator, and after lx_animate() it lays one clip over another.
LX_API lx_status lx_apply_clip(lx_app *app, lx_entity model, uint32_t clip, double seconds, float weight);

// The properties of a node that a clip can animate, as bits.
typedef enum lx_control LX_32_BITS {
    LX_CONTROL_POSITION = 1 << 0,  // Its position.
    LX_CONTROL_ROTATION = 1 << 1,  // Its rotation.
    LX_CONTROL_SCALE = 1 << 2,     // Its scale.
    LX_CONTROL_WEIGHTS = 1 << 3,   // The weights of its morph targets.
    LX_CONTROL_ALL = (1 << 4) - 1, // All of those.
} lx_control;

// Sets which properties of a bone or other node the program controls, as bits of lx_control. Clips leave those alone,
// and 0 hands all back. Taking any needs LX_FEATURE_BONE_CONTROL.
LX_API lx_status lx_set_bone_control(lx_app *app, lx_entity bone, uint32_t controlled);

// Reads those bits.
LX_API lx_status lx_get_bone_control(lx_app *app, lx_entity bone, uint32_t *controlled);

// Sets the weights of the first `count` morph targets of the entity's mesh. Any others get 0.
LX_API lx_status lx_set_morph_weights(lx_app *app, lx_entity entity, const float *weights, uint32_t count);
// Sets `count` to how many targets the mesh has, and fills at most `capacity`.
LX_API lx_status lx_get_morph_weights(lx_app *app, lx_entity entity, float *weights, uint32_t capacity,
                                      uint32_t *count);

// A component that skins the entity's mesh, and poses its volume. As in glTF, the joints alone decide where in the
// world a vertex or a voxel lies. A grid's bones follow the joints of the same numbers, and a grid that has no bones is
// given some, from where the joints are bound. When read back, the lists are the app's and last until the component
// changes.
typedef struct lx_skeleton {
    uint32_t struct_size;    // Set by LX_DESC.
    uint32_t joint_count;    // How many joints it has, from 1 to 65,536.
    const lx_entity *joints; // The entities that are its joints.
    // 16 for each joint, column-major: from the mesh to the joint's space. Null binds the mesh to them as they stand.
    const double *inverse_bind_matrices;
} lx_skeleton;
#define lx_skeleton_DEFAULTS LX_SIZED(lx_skeleton)

// Adds or replaces the entity's skeleton. Null removes it.
LX_API lx_status lx_set_skeleton(lx_app *app, lx_entity entity, const lx_skeleton *skeleton);

// Reads the entity's skeleton. LX_ERROR_NOT_FOUND if it has none.
LX_API lx_status lx_get_skeleton(lx_app *app, lx_entity entity, lx_skeleton *skeleton);

// The skin weights and morph targets of a mesh.
typedef struct lx_rig_desc {
    uint32_t struct_size;            // Set by LX_DESC.
    uint32_t joints_per_vertex;      // Up to 64. 0 is a mesh that only morphs.
    const uint16_t *joints;          // That many for each vertex: indices into a skeleton's `joints`.
    const float *joint_weights;      // Likewise. A vertex's are scaled to add up to 1; if all are 0, no joint moves it.
    uint32_t target_count;           // How many morph targets it has.
    const lx_vec3 *target_positions; // For each morph target in turn, an offset for each vertex.
    const lx_vec3 *target_normals;   // Likewise, or null.
} lx_rig_desc;
#define lx_rig_desc_DEFAULTS LX_SIZED(lx_rig_desc)

// Creates a mesh that a skeleton and morph weights can deform. The rig is kept in another form, and cannot be read
// back.
LX_API lx_mesh lx_create_rigged_mesh(lx_app *app, const lx_mesh_desc *desc, const lx_rig_desc *rig);

#endif
