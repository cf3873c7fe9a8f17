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

// A new value: the index of an accessor. Null `uvs` is a failure that has been recorded.
json_t *add_uvs(Writer *writer, const Float2 *uvs, uint32_t count);

// Gives a primitive the geometry's lightmap UVs, and returns the number of their set.
uint32_t add_lightmap_set(Writer *writer, json_t *primitive, const Geometry *geometry);

// Brings the extras of a node or a material from `former` to `settings`.
void write_bake_settings(Writer *writer, json_t *object, bool is_node, const lx_bake_settings *settings,
                         const lx_bake_settings *former);

// For a node that points along -Z.
void write_light(Writer *writer, json_t *node, const lx_light *light);
void write_camera(Writer *writer, json_t *node, const lx_camera *camera);
void remove_light(json_t *node);
bool lights_match(const lx_light *a, const lx_light *b);
bool cameras_match(const lx_camera *a, const lx_camera *b);

// The first gives the default scene, with no nodes. Once that is filled, the second makes all scenes valid again.
// `wrapper` is the node that holds the model's roots, or NO_INDEX.
json_t *empty_default_scene(Writer *writer);
void settle_scenes(Writer *writer, json_t *shown, uint32_t wrapper);

// An entity that has become a node.
typedef struct SavedNode {
    Entity *entity;
    uint32_t index;
    const ModelNode *original; // What the entity was spawned from, if the source document has it. Or null.
    bool even_disabled;        // Its mesh is written though its renderer is not enabled.
} SavedNode;

typedef ARRAY(SavedNode) SavedNodes;

// Brings the nodes and the default scene in line with the world, all but their meshes. `model` is the entity whose
// document is the writer's source, or null.
void write_nodes(Writer *writer, World *world, const Entity *model, SavedNodes *nodes);

// The lightings that a world uses. The file has their pages one after another.
typedef ARRAY(const BakedLighting *) Lightings;

// Whether the source's node can keep its mesh as it is.
bool renderer_is_unchanged(const Entity *entity, const ModelNode *original);

// Gives the nodes their meshes and their lightmaps.
void write_meshes(Writer *writer, const SavedNodes *nodes, const Lightings *lightings, const Identities *identities);

// Drops the data, and the names of extensions, that only what has been replaced had a use for.
void sweep(Writer *writer);
