// A scene description: flat lists of meshes, voxel volumes and lights in world space, with no hierarchy. It is all that
// the baker and the GPU scene know of a scene. world/describe.h makes one from a world.
#pragma once

#include "asset/light_groups.h"
#include "asset/rig.h"
#include "base/map.h"
#include "scene/level_of_detail.h"
#include "sky/weather.h"

#include <luxel/voxels.h>

typedef struct Voxels Voxels;

typedef struct MeshInstance {
    lx_entity entity;
    uint64_t serial;           // Its place in order of creation. Of two coincident surfaces, rays hit the older.
    Affine world_from_local;   // Traceable, if it is shown.
    Mesh *mesh;                // Null in a vacant entry.
    Lightmap *lightmap;        // Or null. The baker reads an earlier bake's here.
    const SkinPose *skin_pose; // Or null. Not owned: it lasts until the entity changes.
    Material **materials;      // By slot. One for every slot that the mesh uses, and never null there.
    uint32_t material_count;
    bool shown, pickable, movable;
    lx_role role;  // LX_ROLE_RECEIVER or LX_ROLE_OCCLUDER, if it is shown.
    float density; // Above 0.
    bool cast_shadows, receive_shadows;
    bool is_unbaked;       // No bake saw it.
    GroupName light_group; // As its settings name it. So too in a volume and a light.
    uint64_t listed_by;    // As its entity's placement has it.

    // For the baker alone.
    bool selected; // See SceneDesc.has_selection.
    LevelOfDetail lod;
    char *name;
    uint64_t identity; // See world/identity.h.
} MeshInstance;
typedef ARRAY(MeshInstance) MeshInstances;

typedef struct VolumeInstance {
    lx_entity entity;
    Affine world_from_cell; // Traceable.
    Voxels *voxels;         // Not empty. Null in a vacant entry. Only a bake's is a copy of the world's.
    lx_volume settings;
    VoxelPose pose;
    bool movable, is_unbaked;
    GroupName light_group;
} VolumeInstance;
typedef ARRAY(VolumeInstance) VolumeInstances;

typedef struct LightInstance {
    lx_entity entity;        // Null for the sun, and for the point lights that have no entity.
    Affine world_from_local; // Rigid, but for the sun's: only the direction of its +Z counts.
    lx_light light;
    LightProfile *profile; // Or null.
    bool movable;
    bool is_unbaked;         // No bake holds even its bounced light.
    BakedLighting *baked_in; // The bake that holds its direct light, or null.
    // A range of the description's `listed`. The light shines on those alone if `includes`, and else on all but those.
    uint32_t first_listed, listed_count;
    bool has_lists, includes;
    GroupName light_group;
    uint32_t shadowmask_channel;
} LightInstance;

// In a description that is kept up to date, a light keeps its place while it shines. A vacant one is all zeros.
typedef struct LightPlaces {
    Map by_entity; // By the index of its id.
    Indices of_point_lights, vacant;
    Indices changed; // By the latest update, unless that changed `all_lights`. One may be there twice.
} LightPlaces;

typedef struct ProbeInstance {
    BakedLighting *lighting; // It has probes.
    Affine world_from_bake;  // Traceable.
} ProbeInstance;

// One that an entity asks for.
typedef struct ReflectionProbeInstance {
    Affine world_from_local; // Traceable.
    lx_vec3 size;            // Of its box, in its own space. Zeros where that is to be fitted.
} ReflectionProbeInstance;

// It holds all that it points to, but for skin poses. All zeros is an empty one, to be freed even after a failure.
typedef struct SceneDesc {
    MeshInstances meshes;
    VolumeInstances volumes;
    ARRAY(ReflectionProbeInstance) reflection_probes; // For the baker alone.
    ARRAY(LightInstance) lights;                      // The sun comes first, if scene_desc_has_sun().
    LightPlaces light_places;
    Indices listed;          // Meshes, by the indices of their entities' ids. Each light's range is in rising order.
    Environment environment; // The defaults, where the scene has none.
    Weather weather;         // Only world_update_desc() sets it, so no bake sees any.
    ARRAY(ProbeInstance) probes;        // The probe volumes that count, oldest first.
    uint32_t sky_edits;                 // Of the environment's image, when it was described.
    ARRAY(const BakedLighting *) bakes; // Those of the meshes' lightmaps, as of scene_desc_list_bakes().
    Indices bake_users;                 // For each, how many meshes it lights.
    LightGroups groups;                 // Those that a bake keeps apart, or that frames may give a weight.
    bool bake_is_stale;                 // As world/staleness.h has it. Only world_update_desc() sets it.
    bool awaits_weather;                // For the baker alone: weather will pass over its result.
    bool is_filling;                    // It still lacks some of its world, and so `listed` waits.
    bool has_selection; // A bake is to trace only the meshes that are `selected`, and keep the others' light.
} SceneDesc;

// What differs between a description and its earlier state.
typedef struct SceneChanges {
    bool all;          // Nothing is to be assumed of the earlier state.
    Indices meshes;    // Each once, by its place in the description.
    bool lights;       // Any light, or its transform. The description lists them, unless `all_lights`.
    bool all_lights;   // They have new places.
    bool point_lights; // Those that have no entity.
    bool light_lists;  // What any light includes or excludes.
    bool environment;  // The environment, any probe volume or its transform, or a light group's weight.
    Indices volumes;   // As `meshes`: those whose settings, transforms, poses or grids have changed.
    bool materials;    // Any was edited in place.
    bool weather;      // It has changed, or moved on.
    bool daylight;     // It has changed the light, by more than the drift of clouds does.
    ARRAY(Material *) edited_materials; // Each once, and perhaps not in the description. So too with the images.
    ARRAY(Image *) edited_images;
} SceneChanges;

void mesh_instance_free(MeshInstance *instance); // Leaves it vacant.
void light_instance_free(LightInstance *instance);
void scene_desc_free(SceneDesc *desc);
void scene_desc_drop_probes(SceneDesc *desc);

bool scene_desc_list_bakes(Context *cx, SceneDesc *desc);
// Keeps that list as a mesh's lightmap changes. Either may be null.
bool scene_desc_swap_lightmap(Context *cx, SceneDesc *desc, const Lightmap *former, const Lightmap *lightmap);

// Begins the list of lights anew, with the environment's sun as a directional light. Call it once the environment is
// set and the bakes are listed.
bool scene_desc_begin_lights(Context *cx, SceneDesc *desc);
LightInstance scene_desc_sun(const SceneDesc *desc); // The caller holds what it points to. All zeros if there is none.
static inline bool scene_desc_has_sun(const SceneDesc *desc) { return desc->environment.settings.sun_lux > 0; }

// A bake drops a real-time sun from its lights, and keeps a mixed one first.
static inline bool is_mixed_sun(const SceneDesc *desc, const LightInstance *light) {
    return light == desc->lights.at && scene_desc_has_sun(desc) &&
           desc->environment.settings.sun_mode == LX_LIGHT_MODE_MIXED;
}

// Whether it holds the direct light of a sun. That stands for the scene's own wherever a stale bake is still shown.
static inline bool bake_holds_sun(const BakedLighting *bake) {
    return bake->environment.settings.sun_mode == LX_LIGHT_MODE_BAKED && bake->environment.settings.sun_lux > 0;
}

// For a bake: adds a plain volume, with a grid of its own, for each part of a posed one.
bool volume_add_parts(Context *cx, const VolumeInstance *posed, VolumeInstances *volumes);

Bounds scene_desc_bounds(const SceneDesc *desc); // Of all that is drawn.
Bounds volume_instance_bounds(const VolumeInstance *instance);
Bounds volume_instance_reach(const VolumeInstance *instance); // Round every pose that its animator can come to.
// In world space. `skin_pose` may be null.
Bounds primitive_bounds(const Geometry *geometry, const SkinPose *skin_pose, const Affine *world_from_local);

// Devices work in floats, and nested transforms can pass their range though each one is within it.
bool fits_floats(const Affine *affine);
bool is_traceable(const Affine *affine); // It has an inverse, and both fit.

static inline const Mesh *drawn_mesh(const MeshInstance *instance) {
    return instance->lightmap ? instance->lightmap->layout->mesh : instance->mesh;
}
