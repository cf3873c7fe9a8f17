// Materials: glTF's metallic-roughness model.
#pragma once

#include "asset/image.h"
#include "base/vector.h"
#include "shaders/layout/texture_roles.h"

#include <luxel/bake.h>

// An image, and how a material reads it.
typedef struct TextureUse {
    Image *image; // LX_PIXELS_RGBA8, or null.
    lx_wrap wrap_u, wrap_v;
    bool nearest;
    uint32_t uv_set;       // Below MAX_UV_SETS. A geometry that lacks the set reads (0, 0).
    float transform[2][3]; // Rows that take (u, v, 1) to the coordinate that is read.
} TextureUse;

typedef int TextureRole; // One of TEXTURE_*.

typedef struct Material {
    RefCounted ref;
    char *name;
    Float3 base_color;
    float alpha;
    lx_alpha_mode alpha_mode;
    float alpha_cutoff;
    float metallic, roughness;
    float specular;
    Float3 specular_color;
    float ior;
    float transmission;
    Float3 emission_nits;
    float normal_scale, occlusion_strength;
    bool double_sided, unlit;
    TextureUse textures[TEXTURE_ROLES]; // The material holds their images.
    uint32_t plugin;                    // One more than its place in material_plugin_names, or 0.
    lx_vec4 plugin_values;

    lx_role role; // As an entity's bake settings, for the primitives that use this material.
    float density;

    uint32_t edits; // How often it has been changed in place, which alone among assets a material can be.
} Material;

extern const char *const material_plugin_names[]; // Those built into this program. Ends with null.

uint32_t material_plugin_find(const char *name); // As a Material has it, so 0 for none.

// Has glTF's defaults.
Material *material_create(Context *cx, const char *name);

Material *material_copy(Context *cx, const Material *material);

// The diffuse light grey of a mesh that has no material.
Material *material_create_neutral(Context *cx);
