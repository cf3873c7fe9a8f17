#include "formats/gltf/lost_light.h"

#include "formats/gltf/lighting.h"

#define KEY "luxel_light"

static const char *light_extension(const json_t *root) {
    static const char *const NAMES[] = {LIGHTMAP_EXTENSION, "LUXEL_engine"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        const json_t *extension = json_object_get(json_object_get(root, "extensions"), NAMES[i]);
        if (json_array_size(json_object_get(extension, "pages")) || json_object_get(extension, "probes"))
            return NAMES[i];
    }
    return NULL;
}

// Extras that are no object have no room for it, and are the user's.
void name_light_extension(Writer *writer) {
    json_t *asset = json_object_get(writer->root, "asset"), *extras = json_object_get(asset, "extras");
    const char *name = light_extension(writer->root);
    if (!name)
        remove_within(asset, "extras", KEY);
    else if (json_is_object(asset) && (!extras || json_is_object(extras)))
        put(writer, object_in(writer, asset, "extras"), KEY, json_string(name));
}

bool check_light_is_kept(Context *cx, const char *path, Json root, bool allowed) {
    Json asset = member_of(root, "asset");
    const char *name = json_string_value(member_of(member_of(asset, "extras"), KEY).value);
    if (!name || member_of(member_of(root, "extensions"), name).value) return true;
    const char *tool = json_string_value(member_of(asset, "generator").value);
    if (!tool) tool = "another program";
    if (allowed) log_warning(cx, "%s: its baked light was lost, when %.60s dropped %.40s", path, tool, name);
    return allowed || fail(cx, LX_ERROR_BAD_FILE,
                           "its baked light was lost, when %.60s dropped %.40s; run such a tool before the bake, or "
                           "bake this file again",
                           tool, name);
}
