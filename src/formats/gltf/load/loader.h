// The state of one gltf_load(), and its steps.
//
// Walking the nodes makes the meshes and materials that they use, and only lists their geometry and images. So a file
// that asks for too much is refused before it has cost anything, and the heavy work then runs on all threads.
#pragma once

#include "base/map.h"
#include "formats/gltf/accessor.h"
#include "formats/gltf/load/hierarchy.h"
#include "formats/gltf/load/settings.h"

// How a node skins and morphs its mesh.
typedef struct Deformation {
    Json weights;  // A list with a number for each morph target, or absent.
    uint32_t skin; // Or NO_INDEX.
    uint32_t node;
} Deformation;

typedef struct GeometryJob {
    Json primitive;
    Deformation deformation;
    Geometry *geometry; // Held.
} GeometryJob;

typedef struct ImageJob {
    uint32_t index;
    Image *image; // Held.
} ImageJob;

// Where a job's result goes.
typedef struct GeometryUser {
    Primitive *primitive;
    uint32_t job;
} GeometryUser;

typedef struct ImageUser {
    TextureUse *texture;
    uint32_t job;
} ImageUser;

// A material that waits for its images to be converted. It has the extension's diffuse colour as its base colour, and
// the extension's other texture in the place of its metallic-roughness one.
typedef struct SpecularGlossiness {
    Material *material;
    Float3 specular;
    float glossiness;
    bool glass;
} SpecularGlossiness;

typedef struct Loader {
    const char *path;
    GltfDocument *document;
    ModelAsset *model;
    GltfHierarchy hierarchy;
    GltfSettings settings;
    bool *animated[SETTINGS_KINDS]; // For each object: whether an animation changes what a bake would hold of it.
    double planned_bytes, pixel_bytes;

    // Both hold two for each of the file's, null until they are used: as it is, and as glass. The last two materials
    // are for primitives that name none. A mesh that one node deforms in its own way is not here.
    Mesh **meshes;
    Material **materials;

    ARRAY(GeometryJob) geometry_jobs;
    ARRAY(GeometryUser) geometry_users;
    Map geometry_job_by_hash;
    Json first_with_lines; // The first mesh that has points or lines, if any.

    ARRAY(ImageJob) image_jobs;
    ARRAY(ImageUser) image_users;
    Map image_job_by_bytes;
    ARRAY(SpecularGlossiness) conversions;
    bool warned_of_uv_set;
    bool shows_all;        // Hidden nodes get their meshes and lights too.
    lx_error damaged_clip; // What is wrong with the first, if any.
} Loader;

// Counts memory that `object` will take against what a file of this size may.
static inline bool plan_bytes(Context *cx, Loader *loader, Json object, double bytes) {
    loader->planned_bytes += bytes;
    return gltf_check_expansion(cx, loader->document, loader->planned_bytes) || fail_within_field(cx, object, NULL);
}

// animated.c. The first fills `animated`. The second tells whether a node, with its mesh or NO_INDEX, is movable by
// default.
bool find_animated(Context *cx, Loader *loader);
bool changes_over_time(const Loader *loader, uint32_t node, uint32_t mesh);

// nodes.c
bool load_nodes(Context *cx, Loader *loader);

// levels_of_detail.c. `model_nodes` has the model's node for each of the file's, or NO_INDEX for one that is hidden.
bool link_levels_of_detail(Context *cx, const Loader *loader, uint32_t *model_nodes);

// lights.c. Each reads what the file's `node` has into `holder`, which must point along the node's -Z. It does not
// hold the light's profile.
bool convert_unit(Context *cx, Loader *loader, double meters_per_unit); // Before the next two. 0 keeps the stored one.
bool load_camera(Context *cx, const Loader *loader, uint32_t node, ModelNode *holder);
const char *camera_name_of(const Loader *loader, uint32_t node); // For a node whose camera has been loaded.
bool load_light(Context *cx, const Loader *loader, uint32_t node, Settings inherited, ModelNode *holder);
void warn_of_unused_profiles(Context *cx, const Loader *loader); // Of those that settings have added to the document.

// meshes.c. Gives the caller a hold on the mesh `index` as `node` shows it. It has no primitives if none is a surface.
Mesh *plan_mesh(Context *cx, Loader *loader, uint32_t index, uint32_t node, bool glass);
bool build_geometries(Context *cx, Loader *loader);

// deform.c
bool deform_geometry(Context *cx, const Loader *loader, const GltfPrimitive *primitive, Deformation deformation,
                     Geometry *geometry);
// Gives nodes their skins and weights. `model_nodes` has the model's node for each of the file's, or NO_INDEX.
bool load_deformers(Context *cx, Loader *loader, const uint32_t *model_nodes);

// clips.c. Once the geometries are built: the deformers, and then the clips.
bool load_animation(Context *cx, Loader *loader);

// materials.c. `index` may be NO_INDEX. The loader holds the result, which is null for no material.
bool plan_material(Context *cx, Loader *loader, uint32_t index, bool glass, Material **material);
void make_glass(Material *material);

// images.c. Decoding gives `use` its image.
bool plan_image(Context *cx, Loader *loader, uint32_t index, TextureUse *use);
bool decode_images(Context *cx, Loader *loader);

// specular_glossiness.c
bool convert_specular_glossiness(Context *cx, Loader *loader);
