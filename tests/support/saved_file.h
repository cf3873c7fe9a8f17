// Saving a world as a baked file, and checking what the file holds.
#pragma once

#include "api/app.h"
#include "formats/gltf/document.h"
#include "support/files.h"
#include "support/scene.h"

void mock_bake(lx_app *app, const lx_bake_options *options);

// Saves into the fixture's folder, and returns the path.
const char *save(Fixture *fixture, lx_app *app, const char *name);

// Saves the world, loads the file into another, and holds all that a frame would see of the two against each other.
// Meshes and lights are matched by name.
const char *assert_round_trip(Fixture *fixture, lx_app *app, const char *name);

GltfDocument *read_document(Context *cx, const char *path);

// The value at a path such as "meshes/0/primitives", or null.
json_t *value_at(const GltfDocument *document, const char *path);

// `json` has single quotes for double ones. Null expects no value.
void assert_json(const GltfDocument *document, const char *path, const char *json);
