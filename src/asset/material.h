// Materials: glTF's metallic-roughness model, and its extensions.
#pragma once

#include "asset/image.h"
#include "base/list.h"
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
    float clearcoat, clearcoat_roughness, clearcoat_normal_scale;
    Float3 sheen_color;
    float sheen_roughness;
    float anisotropy, anisotropy_radians;
    float iridescence, iridescence_ior, iridescence_min_nm, iridescence_max_nm;
    float diffuse_transmission;
    Float3 diffuse_transmission_color;
    float thickness;
    Float3 attenuation_color;
    float attenuation_distance; // 0 for no absorption.
    // Ray visibility. What diffuse rays miss neither blocks the sky, bounces light nor lights other things.
    bool hidden_from_camera, hidden_from_diffuse, hidden_from_shadow;
    bool double_sided, unlit;
    TextureUse textures[TEXTURE_ROLES]; // The material holds their images.
    uint32_t plugin;                    // One more than its place in material_plugin_names, or 0.
    lx_vec4 plugin_values;

    lx_role role; // As an entity's bake settings, for the primitives that use this material.
    float density;
    char light_group[LX_GROUP_NAME_SIZE];

    uint32_t edits;    // How often it has been changed in place.
    bool may_be_baked; // A static entity had it at a bake, so an edit may make that stale.

    ListLink *users; // From here on, all is the world's, and no copy has it.
    ListLink in_use;
    bool is_listed_edited;
} Material;

extern const char *const material_plugin_names[]; // Those built into this program. Ends with null.

uint32_t material_plugin_find(const char *name); // As a Material has it, so 0 for none.

extern const Material DEFAULT_MATERIAL; // glTF's factors.

// Has glTF's defaults.
Material *material_create(Context *cx, const char *name);

Material *material_copy(Context *cx, const Material *material);

// Whether it, or one of its images, has been changed in place.
bool material_is_edited(const Material *material);

// The diffuse light grey of a mesh that has no material.
Material *material_create_neutral(Context *cx);

// Whether it is glass that a closed mesh makes a solid of.
static inline bool material_is_thick(const Material *material) {
    return material->transmission > 0 && material->thickness > 0 && !material->unlit;
}

static inline bool material_emits(const Material *material) {
    Float3 nits = material->emission_nits;
    return (nits.x > 0 || nits.y > 0 || nits.z > 0) && !material->unlit && material->role != LX_ROLE_IGNORE;
}

static inline bool material_is_translucent(const Material *material) {
    return material->diffuse_transmission > 0 && !material->unlit;
}

// Whether the diffuse light on its back can be seen: directly, through the surface, or through the glass that it
// bounds.
bool material_shows_back_light(const Material *material);
