// glTF 2.0, in and out.
#pragma once

#include "asset/model.h"
#include "formats/source.h"

typedef struct World World;

// Reads a .glb or a .gltf, going by content, with the lighting that a bake stored in it. Errors begin with the path.
ModelAsset *gltf_load(Context *cx, const char *path, const lx_load_options *options);

// The same for a source's bytes, which it may take from `file`.
ModelAsset *gltf_decode(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options);

// Writes the world and its baked lighting as one .glb, as docs/file-format.md describes.
bool gltf_save(Context *cx, World *world, const char *path);

// The same with every entity and component as it is, and back. Loading adds to the world, or else changes nothing.
bool gltf_save_world(Context *cx, World *world, const char *path);
bool gltf_load_world(Context *cx, World *world, const lx_source *source);
