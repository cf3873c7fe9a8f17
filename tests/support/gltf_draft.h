// A glTF file that a test writes piece by piece, and loads through the public API.
#pragma once

#include "support/test.h"

#include "formats/gltf/accessor.h"

#include <luxel/luxel.h>

typedef struct Draft {
    Fixture *fixture;
    lx_app *app; // Has no device.
    json_t *json;
    Bytes binary; // buffers[0], whose "byteLength" is kept right.
    lx_load_options options;

    // What the latest load gave, spawned under `root`.
    lx_model_asset asset;
    const ModelAsset *model;
    lx_entity root;
} Draft;

// Declares a draft that is closed with its scope. It starts as one scene of one node, "thing", with one mesh, "shape":
// the triangle (0, 0, 0), (1, 0, 0), (0, 1, 0). Accessor and view 0 are its positions, and 1 its 16-bit indices.
#define DRAFT(name)                                                 \
    SCOPED(draft_close) Draft name##_storage = draft_open(fixture); \
    Draft *const name = &name##_storage /* NOLINT(bugprone-macro-parentheses): a declaration */
Draft draft_open(Fixture *fixture);
void draft_close(Draft *draft);

#define PRIMITIVE "meshes/0/primitives/0"
#define ATTRIBUTES PRIMITIVE "/attributes"

// Applies edits such as "nodes/1={'mesh': 0}; scenes/0/nodes=[0, 1]". Values are JSON with single quotes, and whatever
// is missing along a path is made.
void draft_edit(Draft *draft, const char *format, ...) PRINTF_LIKE(2);

// Each appends to its list and gives the index. An accessor gets a view of its own.
int draft_view(Draft *draft, const void *data, size_t size);
int draft_accessor(Draft *draft, const char *type, int component_type, const void *data, size_t size);
int draft_png(Draft *draft, uint32_t width, uint32_t height, const uint8_t *rgba); // With a texture of the same index.

// Arguments for the `data` and `size` of those.
#define VALUES(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})
#define draft_floats(draft, type, ...) draft_accessor(draft, type, GLTF_FLOAT, VALUES(float, __VA_ARGS__))

// These write a file in the fixture's folder, and give its path. The second turns single quotes into double ones.
const char *draft_put_file(Draft *draft, const char *name, const void *data, size_t size);
const char *draft_put_text(Draft *draft, const char *name, const char *text);
const char *draft_save_json(Draft *draft, const char *name); // Without the binary data.
const char *draft_save(Draft *draft);                        // As scene.glb.

// Replaces what was loaded before.
lx_status draft_try(Draft *draft, const char *path);
void draft_load_file(Draft *draft, const char *path);
static inline void draft_load(Draft *draft) { draft_load_file(draft, draft_save(draft)); }

// The load must fail with one line that begins with the path, and has `part` in it.
void draft_refuse_file(Draft *draft, const char *path, lx_status status, const char *part);
static inline void draft_refuse(Draft *draft, lx_status status, const char *part) {
    draft_refuse_file(draft, draft_save(draft), status, part);
}

// Of what was loaded. The name must be there.
lx_entity draft_entity(const Draft *draft, const char *name);
const Primitive *draft_primitive(const Draft *draft, const char *name); // The node's first.
lx_light draft_light(const Draft *draft, const char *name);
lx_world_info draft_info(const Draft *draft);

// One of the files in tests/fuzz/gltf, which real encoders compressed.
const char *gltf_seed_path(Fixture *fixture, const char *name);

// `values` is an array of floats, or a struct of them.
#define assert_floats(values, ...) check_floats(#values, values, VALUES(float, __VA_ARGS__), __FILE__, __LINE__)
void check_floats(const char *what, const void *values, const float *expected, size_t size, const char *file, int line);
