// The inside of a GpuScene, for src/gpu_scene alone. It is changed piecemeal on the host, and scene_commit() then
// sends the device all that has changed. After a failure it must be emptied or freed.
#pragma once

#include "asset/rig.h"
#include "device/table.h"
#include "gpu_scene/asset_cache.h"
#include "gpu_scene/backdrops.h"
#include "gpu_scene/bakes.h"
#include "gpu_scene/bulbs.h"
#include "gpu_scene/emission_map.h"
#include "gpu_scene/emitter_runs.h"
#include "gpu_scene/gpu_scene.h"
#include "gpu_scene/image_users.h"
#include "gpu_scene/instance_ranges.h"
#include "gpu_scene/light_groups.h"
#include "gpu_scene/lights.h"
#include "gpu_scene/prebuilt_accels.h"
#include "gpu_scene/unbaked_objects.h"
#include "gpu_scene/volumes.h"
#include "gpu_scene/weather.h"

// What an instance is made from. All zeros is a vacant one.
typedef struct InstanceDesc {
    const Geometry *geometry;
    const Material *material;
    const Lightmap *lightmap; // Or null. If so, `geometry` is that of its mesh's primitive `primitive`.
    uint32_t primitive;
    bool bounds_solid;         // If its material is thick.
    const SkinPose *skin_pose; // Or null. If so, the geometry has a rig.
    const Affine *world_from_local;
    lx_entity entity;
    uint32_t mesh;  // Its place in the description.
    uint32_t group; // Of its emission.
    bool shown, movable, cast_shadows, receive_shadows, pickable, is_unbaked;
} InstanceDesc;

typedef struct InstanceState {
    const Geometry *geometry; // Null while it is vacant.
    const Material *material;
    AccelKind kind;
    uint32_t mesh;                     // Its place in the description.
    uint32_t previous_user, next_user; // Of its material, or NONE.
    uint32_t bake_slot;                // Or NONE.
    bool changed_since_listed;         // For the rebuild that is under way.
    bool emits;                        // It is shown, and emits.
    bool is_listed_emitter;
    bool unlit, thick, is_backdrop, may_be_backdrop;
    bool is_unbaked;        // It is shown, and no bake saw it.
    Bounds bounds;          // While it is shown.
    uint8_t shadow_mask;    // The bits of its mask that it has unless it is a backdrop.
    Buffer vertices;        // Its own, while it is skinned or morphed.
    uint64_t stamp;         // Of the skin pose that they have.
    bool is_refitted;       // Its mesh was updated, and keeps the tree of an earlier revision.
    Buffer former_vertices; // Where that update took them from, or no buffer.
    uint32_t updated_in;    // The frame of that update.
    uint64_t refit_stamp;   // As that of a skin pose.
} InstanceState;

// The work for the kernel skin_vertices that has gathered since the last commit.
typedef struct SkinningBatch {
    ARRAY(struct SkinJob) jobs;
    ARRAY(Transform) joints;
    ARRAY(float) weights;
    uint32_t vertices;
    uint64_t latest_stamp;
    Buffer job_buffer, joint_buffer, weight_buffer;
} SkinningBatch;

// What decides how the instances that use a material are traced and sampled.
typedef struct MaterialTraits {
    bool non_opaque, transparency, glass, thick, frosted, two_sided, ignored, emits, unlit;
    uint8_t hidden_from; // Ray masks.
} MaterialTraits;

typedef struct UsedMaterial {
    const Material *material; // Held. Null while its GpuMaterial is vacant.
    uint32_t edits;
    uint32_t first_user; // An instance, or NONE.
    MaterialTraits traits;
    uint32_t textures[TEXTURE_ROLES]; // The rows that are its own, or NONE.
} UsedMaterial;

// Only a successor is not built by its first commit. Until it is, no ray can be traced.
typedef enum SceneStage {
    SCENE_BUILT,
    SCENE_FILLING,  // A commit leaves out what needs the whole scene.
    SCENE_BUILDING, // It is whole, and a commit does a step of its acceleration structures.
} SceneStage;

typedef struct SceneStore {
    SceneOptions options;
    AssetCache asset_cache;
    ScatterBuffer scatter;
    Buffer root, decode_tables;
    Scene sent_root;
    SceneStage stage;

    InstanceRanges ranges;
    ARRAY(GpuInstance) instances;
    ARRAY(InstanceState) states;
    ARRAY(AccelInstance) traced;
    Table instance_table;
    uint32_t shown_instances;
    uint64_t shown_triangles, arrived_triangles; // The second are static ones that this update has brought.
    Indices retraced_meshes;                     // Those whose materials' traits this update has changed.
    uint64_t refits_made;
    SkinningBatch skinning;

    SceneAccels accels;
    struct Rebuild *rebuild; // Of those, or null.

    ARRAY(UsedMaterial) used_materials; // One for each of `materials`.
    Indices vacant_materials;
    size_t material_cursor, added_materials; // For their sweep.
    Map index_by_material;
    ARRAY(GpuMaterial) materials;
    ARRAY(Texture) textures;
    Table material_table, texture_table;
    bool wants_ggx_dfg, wants_sheen_dfg, wants_anisotropic_dfg;
    Buffer ggx_dfg, sheen_dfg, anisotropic_dfg;
    const Image *dfg_source; // Held, or null.

    uint64_t images_moved; // How often an edit has given an image other buffers.

    const Image *sharp_sky, *blurred_sky; // Held, or null: the latest that was blurred, and the result.
    float sky_blur;

    ARRAY(BakeSlot) bake_slots;
    ARRAY(Page) pages;
    LightStore lights;
    BulbStore bulbs;
    EmitterRuns emitters;
    Indices changed_emitters;   // The instances that are `is_listed_emitter`.
    ImageUsers mapped_emitters; // The instances that have an emissive texture.
    EmissionMapCache emission_maps;
    BackdropStore backdrops;
    bool emitters_changed; // They have all been dropped.
    bool bakes_changed;
    bool has_unscaled_probes;
    bool has_unlit; // Since the scene was emptied.
    Table page_table;

    ARRAY(struct RankedProbes) ranked_probes; // Scratch.
    ARRAY(GpuProbeVolume) probe_volumes;
    Indices holds_sun;
    Buffer probe_volume_buffer, holds_sun_buffer;
    GpuBoxTree probe_tree;

    UnbakedStore unbaked;
    VolumeStore volumes;
    GroupStore groups;
    WeatherStore weather;

    uint64_t instances_written, accel_builds, accel_updates, background_builds, textures_written, emitters_written,
        lights_written;
} SceneStore;

// Drops the instances, and the assets that nothing else holds. The scene's zero moves to `origin`.
void scene_empty(GpuScene *scene, const double origin[3]);
bool scene_commit(Context *cx, GpuScene *scene);

// One primitive of a mesh that is drawn with `lightmap`, which may be null.
InstanceDesc instance_desc(const MeshInstance *mesh, const Lightmap *lightmap, uint32_t primitive);

bool scene_add_instances(Context *cx, GpuScene *scene, uint32_t count); // They are vacant.
bool scene_set_instance(Context *cx, GpuScene *scene, uint32_t index, const InstanceDesc *source);

AccelInstance accel_instance_from(const double origin[3], const InstanceDesc *source,
                                  MaterialTraits traits); // Unskinned.

bool scene_set_sky(Context *cx, GpuScene *scene, const Environment *environment);
bool scene_set_probes(Context *cx, GpuScene *scene, const SceneDesc *desc);
bool scene_note_emitter(Context *cx, SceneStore *store, uint32_t instance);       // Its emitters are to be found anew.
bool scene_note_volume_emitters(Context *cx, VolumeStore *store, uint32_t index); // Likewise.
bool scene_find_emitters(Context *cx, GpuScene *scene);
void scene_drop_emitters(SceneStore *store);
bool scene_follow_unbaked(Context *cx, GpuScene *scene,
                          uint32_t index); // After a change of an instance or its material.

// Keeps in `instance`, which is to replace `former`, where the previous frame had it.
void scene_note_motion(const GpuScene *scene, const GpuInstance *former, GpuInstance *instance);

MaterialTraits material_traits(const Material *material);
bool scene_use_material(Context *cx, GpuScene *scene, const Material *material, uint32_t *material_index);
// Moves an instance from the users of its material to those of another. Either may be null.
bool scene_set_material(Context *cx, GpuScene *scene, uint32_t index, const Material *material);
// Follows its edits, and adds to `retraced_meshes`, which the caller must set again.
bool scene_follow_material(Context *cx, GpuScene *scene, const Material *material);
bool scene_rewrite_materials_with(Context *cx, GpuScene *scene, const Image *image); // Its copy has moved.
bool scene_send_dfg_tables(Context *cx, GpuScene *scene);                            // Those that the materials need.
bool scene_sweep_materials(Context *cx, GpuScene *scene, double share);              // As asset_cache_sweep().

bool scene_follow_image(Context *cx, GpuScene *scene, const Image *image); // After edits of it.
void scene_note_image_sent(GpuScene *scene, const Image *image);           // As it is now. Accepts null.
bool scene_send_pixels(Context *cx, GpuScene *scene, const Image *image);  // Unless they are there.
// After the device's copy of those rows has changed.
bool scene_remake_mips(Context *cx, GpuScene *scene, const Image *image, uint32_t top, uint32_t bottom);
bool scene_note_emission_edit(Context *cx, SceneStore *store, const Image *image);

// Where an update of its mesh allows, gives `traced` the earlier revision's tree, to be refitted.
bool scene_refit_instance(Context *cx, GpuScene *scene, uint32_t index, const InstanceDesc *source,
                          GpuInstance *instance, AccelInstance *traced);

// Points `instance` and `traced` at vertices of the instance's own, which scene_run_skinning() fills.
bool scene_skin_instance(Context *cx, GpuScene *scene, uint32_t index, const InstanceDesc *source,
                         GpuInstance *instance, AccelInstance *traced);
bool scene_run_skinning(Context *cx, GpuScene *scene);
void scene_free_skinning(SceneStore *store);

// Records how an instance is to be traced from now on.
bool scene_follow_instance(Context *cx, SceneStore *store, uint32_t index, const AccelInstance *traced, AccelKind kind);
bool scene_is_mostly_new(const SceneStore *store); // This update has brought so much that a build costs little more.
void scene_drop_accels(SceneStore *store);         // The next commit builds others.
bool scene_free_some_accels(Context *cx, GpuScene *scene); // Returns whether they have gone. It never waits.
bool scene_commit_accels(Context *cx, GpuScene *scene);
void scene_free_rebuild(SceneStore *store); // Waits for its thread.

// These set the device address at `member`, to null when there is no data. The first is for an array of `asset`.
bool scene_borrow(Context *cx, GpuScene *scene, const void *asset, const void *data, size_t size, void *member);
bool scene_send(Context *cx, GpuScene *scene, const void *data, size_t size, Buffer *buffer, void *member);

// The arguments of a scene_borrow() that is to come.
typedef struct Upload {
    const void *asset, *data;
    size_t size;
} Upload;
typedef ARRAY(Upload) Uploads;

static inline bool uploads_add(Context *cx, Uploads *uploads, Upload upload) {
    return !upload.data || array_push(cx, uploads, upload);
}

bool uploads_add_geometry(Context *cx, Uploads *uploads, const GpuScene *scene, const Geometry *geometry);
bool uploads_add_rig(Context *cx, Uploads *uploads, const Geometry *geometry); // If it has one.
bool uploads_add_lighting(Context *cx, Uploads *uploads, const BakedLighting *lighting);

#define SEND_ARRAY(cx, scene, array, buffer, member) \
    scene_send(cx, scene, (array).at, (array).count * sizeof *(array).at, buffer, member)

static inline Affine about_origin(const double origin[3], const Affine *world_from_local) {
    Affine placed = *world_from_local;
    for (int axis = 0; axis < 3; axis++) placed.m[axis][3] -= origin[axis];
    return placed;
}

// What one frame may send of work that is spread over many.
static inline size_t step_bytes(const GpuScene *scene) {
    return device_info(scene->device)->kind == LX_DEVICE_CPU ? SIZE_MAX : (size_t)2 << 20;
}

// 1 - cos, without the cancellation.
static inline float cone_height(float degrees) { return 2 * square(sinf(radians_from(degrees) / 2)); }
