// The luxel_* settings of a file's objects, from their extras and from settings files.
#pragma once

#include "asset/group_name.h"
#include "formats/gltf/document.h"
#include "formats/gltf/uri.h"

typedef enum SettingsKind { OF_NODES, OF_MESHES, OF_MATERIALS, OF_LIGHTS, SETTINGS_KINDS } SettingsKind;

// Zero is "not set" in every field, and one that can be set to zero says so apart.
typedef struct Settings {
    lx_mobility mobility;
    lx_role role;
    float density;
    GroupName light_group;
    bool has_glass, glass;
    bool has_reflection_probe, reflection_probe;
    lx_vec3 reflection_box;
    bool has_light_mode, has_light_radius, has_light_shape, has_light_nits;
    lx_light_mode light_mode;
    float light_radius;
    lx_light_type light_shape;
    float light_size[2];
    float light_nits;
    bool has_temperature, has_ies, has_ies_multiplier;
    float temperature, ies_multiplier;
    uint32_t ies; // One of the document's profiles, or NO_INDEX.
} Settings;

// `over`, with what it does not set taken from `under`.
Settings settings_overlay(Settings under, Settings over);

typedef struct GltfSettings {
    Json objects[SETTINGS_KINDS];
    Settings *of[SETTINGS_KINDS]; // One for each of those.
    GltfDocument *document;       // The files that luxel_ies names join its profiles.
    UriScope scope;
} GltfSettings;

// Applies the extras, then the settings that a bake stored in the document, then the options' settings file if
// there is one. The last two, joined, become the document's.
bool gltf_settings_read(Context *cx, GltfDocument *document, const lx_source *source, const lx_load_options *options,
                        GltfSettings *settings);
void gltf_settings_free(GltfSettings *settings); // Also after a failure.

// The index of a node's mesh or light. NO_INDEX also for a bad one, which is refused when the node is read.
uint32_t settings_attachment(const GltfSettings *settings, uint32_t node, SettingsKind kind);
