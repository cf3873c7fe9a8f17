// The steps of gltf_save(), a file each.
#pragma once

#include "formats/gltf/save/writer.h"
#include "world/identity.h"

// A new value: the material's index. It is added, with its textures, unless it is there already.
json_t *write_material(Writer *writer, const Material *material);

// A primitive's JSON, as a new value. The first copies the file's own, with all of its attributes carried over to
// `geometry`, but for the UV set `stale_set`. The second has only what a Geometry holds. Both take over `material`,
// which may be null.
json_t *resample_primitive(Writer *writer, const GltfPrimitive *source, const Geometry *geometry, json_t *material,
                           uint32_t stale_set);
json_t *write_primitive(Writer *writer, const Geometry *geometry, json_t *material);

// A new value: the index of an accessor that keeps the name and extras of the one that the elements came from.
json_t *add_accessor(Writer *writer, const GltfElements *elements, ViewTarget target, bool needs_bounds);
GltfElements float_elements(const void *floats, uint32_t count, uint32_t width); // They are still the caller's.

// New values: the index of an accessor. Null `floats` is a failure that has been recorded.
json_t *add_vertex_floats(Writer *writer, const void *floats, uint32_t count, uint32_t width);
json_t *add_indices(Writer *writer, const uint32_t *values, uint32_t count, uint32_t vertex_count);

// The corner, from 0 to 2, whose value a vertex takes where values cannot be interpolated.
int nearest_corner(const VertexOrigin *origin);

// Whether a primitive's extension has a texture on a UV set.
bool extension_reads_set(const Writer *writer, json_t *primitive, const char *name, uint32_t set);

// Brings the extensions of a resampled primitive in line with its new vertices.
void carry_extensions(Writer *writer, const GltfPrimitive *source, const Geometry *geometry, json_t *primitive);

// Removes an extension from an object, with one warning for each name: "NAME is removed where REASON".
void drop_extension(Writer *writer, json_t *object, const char *name, const char *reason);

// Gives a primitive the geometry's lightmap UVs, and returns the number of their set.
uint32_t add_lightmap_set(Writer *writer, json_t *primitive, const Geometry *geometry);

// Brings the extras of a node or a material from `former` to `settings`.
void write_bake_settings(Writer *writer, json_t *object, bool is_node, const lx_bake_settings *settings,
                         const lx_bake_settings *former);

// For a node that points along -Z.
void write_light(Writer *writer, json_t *node, const lx_light *light, const LightProfile *profile);
void write_camera(Writer *writer, json_t *node, const lx_camera *camera);
void remove_light(json_t *node);
bool lights_match(const lx_light *a, const lx_light *b);
bool cameras_match(const lx_camera *a, const lx_camera *b);

// The first gives the default scene, with no nodes. Once that is filled, the second makes all scenes valid again.
// `wrapper` is the node that holds the model's roots, or NO_INDEX.
json_t *empty_default_scene(Writer *writer);
void repair_scenes(Writer *writer, json_t *shown, uint32_t wrapper);

// An entity that has become a node.
typedef struct SavedNode {
    Entity *entity;
    uint32_t index;
    const ModelNode *original; // What the entity was spawned from, if the source document has it. Or null.
    uint32_t mesh_node;        // `index`, or a hidden child for a disabled mesh on a node that has other children.
    bool rewrites_rig;         // Its skeleton and its mesh are written anew, and not taken from the source.
    bool has_skin;             // Its new skeleton can be a glTF skin.
} SavedNode;

typedef struct SavedNodes {
    SavedNode *at;
    size_t count, capacity;
    Map by_entity;
    Map node_by_camera;      // By the camera's entity.
    Map first_clip_by_model; // By the Model: where its clips start among the file's animations.
} SavedNodes;

static inline const SavedNode *saved_node_of(const SavedNodes *nodes, const Entity *entity) {
    uint32_t place = map_get(&nodes->by_entity, pointer_key(entity));
    return place == MAP_ABSENT ? NULL : &nodes->at[place];
}

// Brings the nodes and the default scene in line with the world, all but their meshes. `model` is the entity whose
// document is the writer's source, or null. For a saved world, every entity gets one node, which has its mesh.
void write_nodes(Writer *writer, World *world, const Entity *model, bool is_saved_world, SavedNodes *nodes);

// A node's LUXEL_lightmap, which is made if it is missing; and removing one of its members.
json_t *members_of(Writer *writer, uint32_t node);
void remove_member(json_t *node, const char *key);

// Keeps loading from making a node movable because it is animated or bends.
void keep_mobility(Writer *writer, uint32_t node);

// The first is whether an entity has anything that the second writes to its node. That is what a saved world has in its
// records instead: stencil values, environments, post-process stacks and volumes.
bool has_extra_components(const Entity *entity, const Entity *main_environment, const Entity *main_post_process);
void write_extra_components(Writer *writer, World *world, const SavedNodes *nodes);

// The clips of every model but the source's, which are there already; and animators, bone control and rest poses.
void write_animations(Writer *writer, World *world, const Entity *model, SavedNodes *nodes);

// Whether the entity has the skeleton, or the lack of one, that its model gave it as `original`.
bool skeleton_is_unchanged(const World *world, const Entity *entity, const ModelNode *original);
bool weights_are_unchanged(const Entity *entity, const ModelNode *original);
// The first comes before the meshes are written, and the second after.
void write_skeletons(Writer *writer, const World *world, const Entity *model, SavedNodes *nodes);
void write_morph_weights(Writer *writer, const SavedNodes *nodes);

// The mesh that is drawn, and written.
static inline const Mesh *drawn_mesh(const MeshRenderer *renderer) {
    return renderer_lightmap(renderer) ? renderer_lightmap(renderer)->layout->mesh : renderer->mesh;
}

// The rig that bends a primitive of that mesh, or null.
const struct Rig *drawn_rig(const MeshRenderer *renderer, uint32_t primitive);

// As write_primitive(), for a primitive of the node's drawn mesh, with its joints and morph targets.
json_t *write_rigged_primitive(Writer *writer, const SavedNode *node, uint32_t primitive, json_t *material);

// Whether the node's mesh is written from the source's JSON.
bool has_source_mesh(const SavedNode *node);

// The lightings that a world uses. The file has their pages one after another.
typedef ARRAY(const BakedLighting *) Lightings;

// Whether the source's node can keep its mesh as it is.
bool renderer_is_unchanged(const Entity *entity, const ModelNode *original);

// Gives the nodes their meshes and their lightmaps.
void write_meshes(Writer *writer, const SavedNodes *nodes, const Lightings *lightings, const Identities *identities);

// Drops what no scene uses, and the extensions that no longer hold. The other three are its steps.
void sweep(Writer *writer);
void drop_broken_extensions(Writer *writer);
void trim_views(Writer *writer, const bool *accessor_is_used);
void update_extension_lists(Writer *writer);
