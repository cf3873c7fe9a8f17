// The LUXEL_lightmap extension, out and back in. docs/file-format.md describes it.
#pragma once

#include "formats/gltf/save/writer.h"
#include "formats/ktx2.h"

#define LIGHTMAP_EXTENSION "LUXEL_lightmap"
#define LIGHTMAP_VERSION 1
#define MAX_GROUPS_IN_FILE 256 // Levels that were baked apart may each bring their own.

// The extension's object at a node, a material or the like. It reads as absent unless it is an object.
static inline Json luxel_extension(Json object) {
    return member_of(member_of(object, "extensions"), LIGHTMAP_EXTENSION);
}

// Gives a model, whose nodes and meshes have been loaded, whatever lighting its document stores.
bool gltf_read_lighting(Context *cx, const GltfDocument *document, ModelAsset *model);

// From the object that write_environment() adds. The caller releases the sky.
bool read_environment(Context *cx, const GltfDocument *document, Json json, Environment *environment);
bool read_bake_matrix(Context *cx, Json extension, Affine *scene_from_bake);

// An image is an object whose "bufferView" holds a KTX2 file, or a packed image.
void write_stored_image(Writer *writer, json_t *object, Ktx2Image image);
bool read_stored_image(Context *cx, const GltfDocument *document, Json object, Ktx2Image *image);
bool measure_stored_image(Context *cx, const GltfDocument *document, Json object, Ktx2Image *image);
bool check_unpacked_size(Context *cx, const GltfDocument *document, Json images, double bytes);

Ktx2Image sky_texels(const Image *sky); // They are still the image's.

// `channel` counts from 1, and a file's from 0. None is not written.
void write_shadowmask_channel(Writer *writer, json_t *object, const char *key, uint32_t channel);
bool read_shadowmask_channel(Context *cx, Json object, const char *key, uint32_t *channel);

// Its place in the root's "lightGroups", or NO_GROUP.
uint32_t written_group(const Writer *writer, const char *name);
// Gives a page or probes their "groups", with a null for each. Returns a new object in the named one's place, or for a
// null name nothing.
json_t *add_group_item(Writer *writer, json_t *object, const char *name);
bool read_group_name(Context *cx, Json object, const char *key, char *name); // One that is missing is left alone.

// The lists "groups" and "shadowmasks" of a page or of probes, which may be absent.
bool field_groups(Context *cx, Json object, const BakedLighting *lighting, Json *list);
bool field_shadowmasks(Context *cx, Json object, Json *list);

// Each adds its members to the extension's object at the root.
void write_pages(Writer *writer, json_t *extension, const BakedLighting *lighting);
void write_environment(Writer *writer, json_t *extension, const Environment *environment);
void write_options(Writer *writer, json_t *extension, const lx_bake_options *options);
void write_bake_matrix(Writer *writer, json_t *extension, const Affine *scene_from_bake);

// Fills an item of a node's "primitives". `first_page` is where the lightmap's pages start among the file's.
void write_lightmap_entry(Writer *writer, json_t *entry, const Lightmap *lightmap, uint32_t primitive, uint32_t uv_set,
                          uint32_t first_page);

// Adds to the extension's object at a node.
void write_cache_key(Writer *writer, json_t *extension, const Lightmap *lightmap, uint64_t key_hash);
