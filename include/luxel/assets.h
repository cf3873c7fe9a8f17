// Meshes, materials, textures and models.
//
// Units: metres and nits. Colours are linear RGB, but for the bytes of a colour texture.
// Ownership: all that is passed in is copied. Releasing an asset ends its id, and its data lives on for as long as a
// component or another asset uses it. Reading back an asset that has no id, such as a model's mesh, gives it one, which
// needs no release and lasts at least as long as the asset is in use.
// Threads: one call at a time on an app, from any thread. Loads block.
#ifndef LUXEL_ASSETS_H
#define LUXEL_ASSETS_H

#include <luxel/core.h>

typedef struct lx_mesh_desc {
    uint32_t struct_size;
    uint32_t vertex_count;
    const char *name;
    const lx_vec3 *positions;
    const lx_vec3 *normals;  // Null shades flat.
    const lx_vec2 *uvs;      // May be null.
    const lx_vec4 *colors;   // May be null. They multiply the base colour.
    const uint32_t *indices; // Three a triangle, anticlockwise from the front. Null takes the vertices in order.
    uint64_t index_count;
    const lx_vec2 *lightmap_uvs; // May be null. The second UV set, which a bake with `keep_uvs` uses.
} lx_mesh_desc;
#define lx_mesh_desc_DEFAULTS LX_SIZED(lx_mesh_desc)

LX_API lx_mesh lx_create_mesh(lx_app *app, const lx_mesh_desc *desc);

// A mesh from a file or from voxels may have several primitives, numbered from 0; LX_ERROR_NOT_FOUND past the last.
// The arrays and the name are the mesh's, and last as long as its id. A mesh that bends is given at rest.
LX_API lx_status lx_get_mesh(lx_app *app, lx_mesh mesh, uint32_t primitive, lx_mesh_desc *desc);
LX_API lx_status lx_release_mesh(lx_app *app, lx_mesh mesh);

typedef enum lx_pixel_format LX_32_BITS {
    LX_PIXELS_RGBA8 = 0,   // Four bytes. Colour is sRGB-encoded, and data such as a normal is not.
    LX_PIXELS_RGBA32F = 1, // Four linear floats.
} lx_pixel_format;

typedef enum lx_wrap LX_32_BITS {
    LX_WRAP_REPEAT = 0,
    LX_WRAP_CLAMP = 1,
    LX_WRAP_MIRROR = 2,
} lx_wrap;

typedef struct lx_texture_desc {
    uint32_t struct_size;
    lx_pixel_format format;
    const void *pixels; // Packed, top row first.
    uint32_t width, height;
    lx_wrap wrap_u, wrap_v;
    bool nearest; // Magnifies without blending.
    const char *name;
} lx_texture_desc;
#define lx_texture_desc_DEFAULTS LX_SIZED(lx_texture_desc)

LX_API lx_texture lx_create_texture(lx_app *app, const lx_texture_desc *desc);

// Reads PNG, JPEG, WebP, AVIF, Radiance .hdr or OpenEXR, going by the file's content.
LX_API lx_texture lx_load_texture(lx_app *app, const char *path);

// The pixels and the name are the texture's, and last as long as its id.
LX_API lx_status lx_get_texture(lx_app *app, lx_texture texture, lx_texture_desc *desc);
LX_API lx_status lx_release_texture(lx_app *app, lx_texture texture);

typedef enum lx_alpha_mode LX_32_BITS {
    LX_ALPHA_OPAQUE = 0,
    LX_ALPHA_MASK = 1,
    LX_ALPHA_BLEND = 2,
} lx_alpha_mode;

// glTF's metallic-roughness material, with glTF's defaults. So it is a metal, unless you set `metallic` to 0.
typedef struct lx_material_desc {
    uint32_t struct_size;
    lx_alpha_mode alpha_mode;
    const char *name;
    lx_vec3 base_color;
    float alpha;
    float alpha_cutoff;
    float metallic;
    float roughness;
    float specular; // Scales a non-metal's reflection; 0 is matt.
    float ior;
    float transmission;
    lx_vec3 emission_nits;
    float normal_scale;
    float occlusion_strength;
    bool double_sided;
    bool unlit;
    lx_texture base_color_texture; // Each texture may be null, and must be LX_PIXELS_RGBA8.
    lx_texture metallic_roughness_texture;
    lx_texture normal_texture;
    lx_texture occlusion_texture;
    lx_texture emission_texture;
    lx_texture transmission_texture; // Red.
    lx_texture specular_texture;     // Alpha.
    lx_texture specular_color_texture;
    lx_vec3 specular_color; // Tints a non-metal's reflection, head on.
    lx_vec4 plugin_values;
    const char *plugin; // The name of a material plugin that is built into the program, or null.
} lx_material_desc;
#define lx_material_desc_DEFAULTS                                                                         \
    LX_SIZED(lx_material_desc), .base_color = {1, 1, 1}, .alpha = 1, .alpha_cutoff = 0.5f, .metallic = 1, \
                                .roughness = 1, .specular = 1, .ior = 1.5f, .normal_scale = 1,            \
                                .occlusion_strength = 1, .specular_color = {1, 1, 1}

LX_API lx_material lx_create_material(lx_app *app, const lx_material_desc *desc);
// Every user of the material changes. A null name keeps the one that it has.
// When read back, the name is the material's, and lasts until it is changed.
LX_API lx_status lx_set_material(lx_app *app, lx_material material, const lx_material_desc *desc);
LX_API lx_status lx_get_material(lx_app *app, lx_material material, lx_material_desc *desc);
LX_API lx_status lx_release_material(lx_app *app, lx_material material);

typedef struct lx_load_options {
    uint32_t struct_size;
    float light_scale;         // Multiplies the file's lamps. Negative keeps what a bake stored, or else 1.
    float voxel_size;          // These three are for a .vox file. Metres.
    uint32_t voxel_frame;      // Of its animation, from 0.
    bool voxels_as_meshes;     // Which can be lightmapped and exported, rather than as volumes, which can be edited.
    const char *settings_path; // A JSON file of bake settings by name, or null.
    const char *uri_root;      // A folder tree from which URIs may be read besides the file's own, or null.
    // Metres in one unit of the file. 0 keeps what a bake stored, or else 1. It converts the lengths in lights and
    // cameras, which no transform changes. To convert the rest, give the model's entity lx_model_info's `scale`.
    double meters_per_unit;
} lx_load_options;
#define lx_load_options_DEFAULTS LX_SIZED(lx_load_options), .light_scale = -1, .voxel_size = 0.1f

// Reads a .glb or .gltf, with its baked lighting if it has any, or a file whose name ends in .obj, .fbx or .vox.
LX_API lx_model_asset lx_load_model(lx_app *app, const char *path);
LX_API lx_model_asset lx_load_model_with(lx_app *app, const char *path, const lx_load_options *options);
LX_API lx_status lx_release_model(lx_app *app, lx_model_asset asset);

typedef struct lx_model_info {
    uint32_t struct_size;
    bool baked;
    uint32_t voxel_frames; // In a .vox file's animation, from 1. For any other file, 0.
    const char *generator; // The program that wrote the file, or "". Owned by the asset.
    double scale;          // The `meters_per_unit` that it was loaded with, over any that a bake has applied already.
} lx_model_info;
#define lx_model_info_DEFAULTS LX_SIZED(lx_model_info)

LX_API lx_status lx_get_model_info(lx_app *app, lx_model_asset asset, lx_model_info *info);

#endif
