// The inside of a DeviceScene, for src/scene alone. It is changed part by part on the host, and scene_commit() then
// sends the device all that has changed. After a failure it must be emptied or freed.
#pragma once

#include "asset/rig.h"
#include "scene/device_scene.h"
#include "scene/light_tree.h"
#include "scene/residents.h"
#include "scene/table.h"
#include "scene/volumes.h"

// What a part is made from. All zeros is a vacant one.
typedef struct PartSource {
    const Geometry *geometry;
    const Material *material;
    const Lightmap *lightmap; // Or null. If so, `geometry` is that of its mesh's primitive `primitive`.
    uint32_t primitive;
    const Posture *posture; // Or null. If so, the geometry has a rig.
    const Affine *world_from_local;
    lx_entity entity;
    bool shown, movable, cast_shadows, receive_shadows, pickable;
} PartSource;

typedef enum TracerKind { TRACER_SOLID, TRACER_SHEER, TRACER_KINDS } TracerKind;

// Tracers that were built ahead of their scene, each from a list in which the other's parts are empty.
typedef struct TracerDrafts {
    ARRAY(TracedPart) parts[TRACER_KINDS];
    Tracer tracers[TRACER_KINDS];
} TracerDrafts;

enum { STILL_COMMITS = 256 }; // After this many, a loose part has lain still for a while.

typedef struct PartState {
    const Geometry *geometry; // Null while it is vacant.
    const Material *material;
    TracerKind kind;
    bool built;       // Its tracer was built with it, just where it is.
    bool loose;       // It is loose, and not posed.
    uint8_t pending;  // A bit for each list of `pending` that it is in.
    bool glows;       // It is shown, and emits.
    uint32_t touched; // The commit that last placed it.
    Buffer vertices;  // Its own, while it is posed.
    uint64_t stamp;   // Of the posture that they have.
} PartState;

// The work for the kernel pose_vertices that has gathered since the last commit.
typedef struct Posing {
    ARRAY(struct PoseJob) jobs;
    ARRAY(Joint) joints;
    ARRAY(float) weights;
    uint32_t vertices;
    uint64_t latest_stamp;
    Buffer job_buffer, joint_buffer, weight_buffer;
} Posing;

// What decides how the parts that use a material are traced and sampled.
typedef struct MaterialTraits {
    bool sheer, veil, glass, two_sided, ignored, glows;
} MaterialTraits;

typedef struct UsedMaterial {
    const Material *material; // Held. Null while its finish is vacant.
    uint32_t edits;
    MaterialTraits traits;
    uint32_t textures[TEXTURE_ROLES]; // The rows that are its own, or NONE.
} UsedMaterial;

typedef struct SceneStore {
    SceneOptions options;
    Residents residents;
    Parcel parcel;
    Buffer root, decode_tables;
    Scene sent_root;

    ARRAY(Part) parts;
    ARRAY(PartState) states;
    ARRAY(TracedPart) traced;
    Table part_table;
    uint32_t shown_parts;
    Posing posing;

    Tracer tracers[TRACER_KINDS];
    Bytes masks[TRACER_KINDS]; // Of the parts that were there when the tracers were built.
    bool masks_changed[TRACER_KINDS], loose_changed[TRACER_KINDS];
    Indices pending[TRACER_KINDS]; // The parts for a tracer's next update: those that have changed, or are posed.
    // What decides when the tracers are best built anew.
    uint64_t built_triangles, departed_triangles, arrived_triangles;
    uint32_t commits, loose_parts;
    uint32_t placed_lately[STILL_COMMITS]; // How many of those were last placed by each of the latest commits.
    bool has_new_bake;

    ARRAY(UsedMaterial) materials; // One for each finish.
    Indices vacant_finishes;
    Map finish_by_material;
    ARRAY(Finish) finishes;
    ARRAY(Texture) textures;
    Table finish_table, texture_table;

    const Image *sharp_sky, *blurred_sky; // Held, or null: the latest that was blurred, and the result.
    float sky_blur;

    ARRAY(Page) pages;
    ARRAY(Lamp) lamps;
    ARRAY(Emitter) emitters;
    bool emitters_changed;
    ARRAY(LightBound) light_bounds; // These two are scratch.
    ARRAY(LightNode) light_nodes;
    Table page_table;
    Buffer lamp_buffer, listed_buffer, lamp_tree, emitter_buffer, emitter_tree;

    Buffer range_tree, halo_tree;
    VolumeStore volumes;
    ARRAY(BoxNode) boxes; // Scratch, for scene/box_tree.h.

    uint64_t parts_written, tracer_builds, tracer_updates;
} SceneStore;

// `scene` starts as all zeros.
bool scene_open(Context *cx, Device *device, const SceneOptions *options, DeviceScene *scene);
// Drops the parts, and the assets that nothing else holds. The scene's zero moves to `origin`.
bool scene_empty(Context *cx, DeviceScene *scene, const double origin[3]);
bool scene_commit(Context *cx, DeviceScene *scene);

// An origin for what lies in `bounds`: the world's own, unless that is far off.
void choose_origin(Bounds bounds, double origin[3]);

bool scene_add_parts(Context *cx, DeviceScene *scene, uint32_t count); // They are vacant.
bool scene_set_part(Context *cx, DeviceScene *scene, uint32_t index, const PartSource *source);

TracedPart traced_part_from(const DeviceScene *scene, const PartSource *source, MaterialTraits traits); // Unposed.

bool scene_set_lamps(Context *cx, DeviceScene *scene, const Snapshot *snapshot); // After the parts, which bring bakes.
bool scene_set_volumes(Context *cx, DeviceScene *scene, const Snapshot *snapshot);
bool scene_set_sky(Context *cx, DeviceScene *scene, const Environment *environment);
bool scene_set_field(Context *cx, DeviceScene *scene, const Snapshot *snapshot);
bool scene_find_emitters(Context *cx, DeviceScene *scene);

MaterialTraits material_traits(const Material *material);
bool scene_use_material(Context *cx, DeviceScene *scene, const Material *material, uint32_t *finish);
// Follows edits. Where one has changed a material's traits, the caller must set the parts that use it again.
bool scene_refresh_materials(Context *cx, DeviceScene *scene, bool *traits_changed);
bool scene_sweep_materials(Context *cx, DeviceScene *scene); // Lets go of those that nothing else holds.

// Points `part` and `traced` at vertices of the part's own, which scene_run_poses() fills.
bool scene_pose_part(Context *cx, DeviceScene *scene, uint32_t index, const PartSource *source, Part *part,
                     TracedPart *traced);
bool scene_run_poses(Context *cx, DeviceScene *scene);
void scene_drop_poses(SceneStore *store);

// Records how a part is to be traced from now on.
bool tracers_follow_part(Context *cx, SceneStore *store, uint32_t index, const TracedPart *traced, TracerKind kind);
bool tracers_want_rebuilding(const SceneStore *store);
// For a scene that has had no commit since it was emptied: takes the drafts' tracers, and follows the parts from there.
bool tracers_adopt(Context *cx, SceneStore *store, TracerDrafts *drafts);
bool tracers_commit(Context *cx, DeviceScene *scene);

// These set the device address at `member`, to null when there is no data. The first is for an array of `asset`.
bool scene_borrow(Context *cx, DeviceScene *scene, const void *asset, const void *data, size_t size, void *member);
bool scene_send(Context *cx, DeviceScene *scene, const void *data, size_t size, Buffer *buffer, void *member);

// The arguments of a scene_borrow() that is to come.
typedef struct Loan {
    const void *asset, *data;
    size_t size;
} Loan;
typedef ARRAY(Loan) Loans;

bool loans_add_geometry(Context *cx, Loans *loans, const DeviceScene *scene, const Geometry *geometry);
bool loans_add_lighting(Context *cx, Loans *loans, const BakedLighting *lighting);

#define SEND_ARRAY(cx, scene, array, buffer, member) \
    scene_send(cx, scene, (array).at, (array).count * sizeof *(array).at, buffer, member)

// Builds a tree over `light_bounds`, into `light_nodes`.
bool scene_build_light_tree(Context *cx, SceneStore *store);

Transform transform_from(const Affine *affine);

// NONE if no part is lit by it.
uint32_t bake_index(const DeviceScene *scene, const BakedLighting *lighting);

// 1 - cos, without the cancellation.
static inline float cone_height(float degrees) { return 2 * square(sinf(radians_from(degrees) / 2)); }
