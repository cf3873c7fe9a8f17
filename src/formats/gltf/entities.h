// The LUXEL_world extension, out and back in: what glTF's nodes cannot say of a world. See docs/file-format.md.
#pragma once

#include "formats/gltf/save/steps.h"

#define WORLD_EXTENSION "LUXEL_world"

// `nodes` are the entities that have become nodes, which hold their meshes.
void write_entity_records(Writer *writer, World *world, const SavedNodes *nodes);

// `file` has its hidden nodes' meshes and all its materials, and is good for nothing else afterwards. After a failure
// the world is as it was.
bool spawn_entity_records(Context *cx, World *world, ModelAsset *file);
