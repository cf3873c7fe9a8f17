// The engine form: the lightmap form's meshes, with every light and the manifest in one .glb.
#include "export/steps.h"

#include "formats/gltf/lighting.h"

// Shadows, channels and groups stay as the baked file has them. The layout does not, since the meshes are new.
static void carry_over(Writer *writer, const char *list) {
    for (uint32_t i = 0; i < count_in(writer, list); i++) {
        json_t *item = item_in(writer, list, i), *value;
        json_t *baked = json_object_get(json_object_get(item, "extensions"), LIGHTMAP_EXTENSION);
        const char *key;
        json_object_foreach(baked, key, value) {
            if (strcmp(key, "primitives") != 0 && strcmp(key, "provenance") != 0)
                put(writer, extension_in(writer, item, ENGINE_EXTENSION), key, json_deep_copy(value));
        }
    }
}

void add_engine_manifest(Export *job) {
    Writer *writer = job->writer;
    json_t *manifest = extension_in(writer, writer->root, ENGINE_EXTENSION);
    write_manifest(job, manifest);
    choose_exposure(job);
    put(writer, manifest, "exposure", json_real(job->report->exposure));
    carry_over(writer, "nodes");
    carry_over(writer, "materials");
}
