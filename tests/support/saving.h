// For tests of baked files: small worlds and files, and comparisons of them.
#pragma once

#include "api/app.h"
#include "formats/gltf/document.h"
#include "support/calls.h"

// `APP lx_app *app = open_deviceless_app(fixture)` is destroyed with its scope.
void close_app(lx_app **app);
#define APP SCOPED(close_app)

void mock_bake(lx_app *app, const lx_bake_options *options);

// Saves into the fixture's folder, and returns the path.
const char *save(Fixture *fixture, lx_app *app, const char *name);

// Saves the world, loads the file into another, and holds all that a frame would see of the two against each other.
// Meshes and lights are matched by name.
const char *assert_round_trip(Fixture *fixture, lx_app *app, const char *name);

// The value at a path such as "meshes/0/primitives", or null.
json_t *value_at(const GltfDocument *document, const char *path);

// `json` has single quotes for double ones. Null expects no value.
void assert_json(const GltfDocument *document, const char *path, const char *json);

// Writes a .gltf of these members, with single quotes for double ones, and returns its path. It adds these accessors:
// 0 to 3, the positions, normals and two different UV sets of a unit square; 4, its indices; and 5, two translations.
const char *write_gltf(Fixture *fixture, const char *members);
