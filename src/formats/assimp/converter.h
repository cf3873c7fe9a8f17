// The state of one conversion of Assimp's scene to glTF, and its steps. Failures stick in the writer.
#pragma once

#include "base/transform.h"
#include "formats/assimp/importer.h"
#include "formats/gltf/save/writer.h"
#include "formats/gltf/uri.h"

#define MAX_NODE_NESTING 1000

typedef struct aiMaterial AiMaterial;
typedef struct aiMesh AiMesh;
typedef struct aiNode AiNode;

typedef struct MeshNode {
    const AiNode *source;
    uint32_t index; // Among the glTF's nodes.
} MeshNode;

typedef struct UvTransform {
    float offset[2], scale[2];
} UvTransform;

typedef struct Converter {
    Context *cx;
    const char *path;
    UriScope scope;
    Writer *writer;
    const struct aiScene *scene;
    bool is_fbx, from_blender;
    double unit_meters;

    Bytes library;                    // The .mtl file that Assimp is reading.
    ARRAY(Bytes) texture_files;       // Empty for one that is left out.
    ARRAY(UvTransform) uv_transforms; // Of an .mtl file's textures,
    Map uv_transforms_by_texture;     // by mtl_texture_key().
    Map defined_materials;            // Has the hash of each name that follows a "newmtl".
    bool warned_of_materials;         // That some are left plain grey.
    ARRAY(MeshNode) mesh_nodes;

    // From the hash of a name to an index.
    Map texture_files_by_name, nodes_by_name, lights_by_name, cameras_by_name, animated_by_name;
    // From the hash of what a thing is made of to its index in the glTF.
    Map images, materials, meshes;
} Converter;

static inline uint64_t name_key(const struct aiString *name) { return hash_bytes(0, name->data, name->length); }

// Each records a failure in the writer.
static inline bool remember(Converter *converter, Map *map, uint64_t key, uint32_t value) {
    return succeeds(converter->writer, map_put(converter->cx, map, key, value));
}
static inline bool check_finite(Converter *converter, const float *values, size_t count, const char *owner) {
    for (size_t i = 0; i < count && !converter->writer->failed; i++)
        if (!isfinite(values[i]))
            succeeds(converter->writer,
                     fail(converter->cx, LX_ERROR_BAD_FILE, "\"%.60s\" has a number that is not finite", owner));
    return !converter->writer->failed;
}

// Adds to a top-level list an object with a name, for filling in.
static inline json_t *add_named(Writer *writer, const char *list, const char *name, uint32_t *index) {
    *index = count_in(writer, list);
    json_t *item = push(writer, list_in(writer, writer->root, list), json_object());
    put_name(writer, item, name);
    return item;
}

// files.c
// Finds a file that the scene names, within the folders that its URIs could reach. An OS_PATH, or null.
char *find_side_file(Converter *converter, const char *name);
char *find_material_library(Converter *converter, const char *name);

// text.c. Turns the bytes of a text file into UTF-8 lines with no white space at their ends.
bool normalize_text(Context *cx, Bytes *text);

// fbx_hierarchy.c. Refuses a cycle, or nesting past the limit. Text must have been normalised.
bool check_fbx_hierarchy(Context *cx, Span file, bool binary);

// mtl.c
AssimpOpen open_material_library; // Its `user` is a Converter.
uint64_t mtl_texture_key(const char *material, const char *file);

// nodes.c. The hierarchy, with its lights and cameras.
void convert_nodes(Converter *converter);

// lights.c. Each adds the light or camera of a node, if it has one, as a child that points along glTF's -Z.
void convert_light(Converter *converter, const AiNode *source, json_t *node);
void convert_camera(Converter *converter, const AiNode *source, json_t *node);

// meshes.c. Once all nodes are there.
void convert_meshes(Converter *converter);

typedef struct Elements {
    const void *data;
    size_t stride, count;
    int component_type;
    uint32_t width;
} Elements;

// Copies the elements to a new accessor, which it returns, and whose index it puts under `key` of `object`.
json_t *put_elements(Writer *writer, json_t *object, const char *key, Elements elements, ViewTarget target);

// animation.c
void find_animated_nodes(Converter *converter);
void convert_clips(Converter *converter);

// materials.c. NO_INDEX stands for no material.
uint32_t convert_material(Converter *converter, uint32_t source_index);
uint32_t uv_sets_used(const json_t *material);

// textures.c
typedef struct TextureSource {
    Span file; // Null if there is no texture.
    struct aiString name;
    const AiMaterial *material;
    enum aiTextureType type;
} TextureSource;

// The material's texture of the first type, or else of the second.
TextureSource find_texture(Converter *converter, const AiMaterial *material, enum aiTextureType first,
                           enum aiTextureType second);
bool is_normal_map(Converter *converter, const TextureSource *source);

// Each sets `key` of `object` to a glTF texture reference, unless there is no texture.
void put_texture(Converter *converter, json_t *object, const char *key, const TextureSource *source);
// `rgba` has the source of each channel, or null for white. A scalar comes from red; opacity, from alpha if it varies.
void put_packed_texture(Converter *converter, json_t *object, const char *key, const TextureSource *const rgba[4]);
