// A glTF file that a test writes piece by piece, and loads through the public API.
#pragma once

#include "support/files.h"
#include "support/scene.h"

#include "formats/gltf/accessor.h"

typedef struct GltfBuilder {
    Fixture *fixture;
    lx_app *app; // Has no device.
    json_t *json;
    Bytes binary; // buffers[0], whose "byteLength" is kept right.
    lx_load_options options;

    // What the latest load gave, spawned under `root`.
    lx_model_asset asset;
    const ModelAsset *model;
    lx_entity root;
} GltfBuilder;

// Declares a builder that is closed with its scope. It starts as one scene of one node, "thing", with one mesh,
// "shape": the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0). Accessor and view 0 are its positions, and 1 its 16-bit
// indices.
#define GLTF_BUILDER(name)                                                    \
    SCOPED(builder_close) GltfBuilder name##_storage = builder_open(fixture); \
    GltfBuilder *const name = &name##_storage /* NOLINT(bugprone-macro-parentheses): a declaration */
GltfBuilder builder_open(Fixture *fixture);
void builder_close(GltfBuilder *gltf);

#define PRIMITIVE "meshes/0/primitives/0"
#define ATTRIBUTES PRIMITIVE "/attributes"

// Applies edits such as "nodes/1={'mesh': 0}; scenes/0/nodes=[0, 1]". Values are JSON with single quotes, and whatever
// is missing along a path is made.
void builder_edit(GltfBuilder *gltf, const char *format, ...) PRINTF_LIKE(2);

// Each appends to its list and gives the index. An accessor gets a view of its own, and a PNG a texture of its index.
int builder_view(GltfBuilder *gltf, const void *data, size_t size);
int builder_accessor(GltfBuilder *gltf, const char *type, int component_type, const void *data, size_t size);
int builder_png(GltfBuilder *gltf, uint32_t width, uint32_t height, const uint8_t *rgba);

// Arguments for the `data` and `size` of those.
#define VALUES(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})
#define builder_floats(gltf, type, ...) builder_accessor(gltf, type, GLTF_FLOAT, VALUES(float, __VA_ARGS__))

// These write a file in the fixture's folder, and return its path.
const char *builder_save_json(GltfBuilder *gltf, const char *name); // Without the binary data.
const char *builder_save(GltfBuilder *gltf);                        // As scene.glb.

// Replaces what was loaded before.
lx_status builder_try(GltfBuilder *gltf, const char *path);
void builder_load_file(GltfBuilder *gltf, const char *path);
static inline void builder_load(GltfBuilder *gltf) { builder_load_file(gltf, builder_save(gltf)); }

// The load must fail with one line that begins with the path, and has `substring` in it.
void builder_refuse_file(GltfBuilder *gltf, const char *path, lx_status status, const char *substring);
static inline void builder_refuse(GltfBuilder *gltf, lx_status status, const char *substring) {
    builder_refuse_file(gltf, builder_save(gltf), status, substring);
}

// Of what was loaded. The name must be there.
lx_entity builder_entity(const GltfBuilder *gltf, const char *name);
const Primitive *builder_primitive(const GltfBuilder *gltf, const char *name); // The node's first.
lx_light builder_light(const GltfBuilder *gltf, const char *name);

// One of the files in tests/fuzz/gltf, which real encoders compressed.
const char *gltf_seed_path(Fixture *fixture, const char *name);

// `values` is an array of floats, or a struct of them.
#define assert_floats(values, ...) check_floats(#values, values, VALUES(float, __VA_ARGS__), __FILE__, __LINE__)
void check_floats(const char *what, const void *values, const float *expected, size_t size, const char *file, int line);
