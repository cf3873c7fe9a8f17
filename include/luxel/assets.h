// Meshes, materials, textures, light profiles and models.
//
// Units: metres and nits. Colours are linear RGB, but for the bytes of a colour texture.
// Ownership: all that is passed in is copied. Releasing an asset ends its id, and its data lives on for as long as a
// component or another asset uses it. Reading back an asset that has no id, such as a model's mesh, gives it one, which
// needs no release and lasts at least as long as the asset is in use.
// Threads: one call at a time on an app, from any thread. Loads block.
#ifndef LUXEL_ASSETS_H
#define LUXEL_ASSETS_H

#include <luxel/core.h>

// A triangle mesh. Each array but `indices` has an item for each vertex.
typedef struct lx_mesh_desc {
    uint32_t struct_size;        // Set by LX_DESC.
    uint32_t vertex_count;       // How many vertices it has.
    const char *name;            // May be null.
    const lx_vec3 *positions;    // In metres. Required.
    const lx_vec3 *normals;      // Null shades each triangle flat.
    const lx_vec2 *uvs;          // Texture coordinates. May be null.
    const lx_vec4 *colors;       // May be null. They multiply the base colour.
    const uint32_t *indices;     // Three a triangle, anticlockwise from the front. Null takes the vertices in order.
    uint64_t index_count;        // The length of `indices`, a multiple of 3.
    const lx_vec2 *lightmap_uvs; // May be null. The second UV set, which a bake with `keep_uvs` uses.
} lx_mesh_desc;
#define lx_mesh_desc_DEFAULTS LX_SIZED(lx_mesh_desc)

// Creates a mesh of one primitive. Null on failure.
LX_API lx_mesh lx_create_mesh(lx_app *app, const lx_mesh_desc *desc);

// A mesh from a file or from voxels may have several primitives, numbered from 0; LX_ERROR_NOT_FOUND past the last.
// The arrays and the name are the mesh's, and last until it is updated or its id ends. A rigged mesh is given at rest.
LX_API lx_status lx_get_mesh(lx_app *app, lx_mesh mesh, uint32_t primitive, lx_mesh_desc *desc);

// Replaces the vertices and triangles of one primitive, for every entity that has the mesh. Those entities lose their
// lightmaps. It is quickest where only the vertices' values differ. A null name keeps the mesh's own. A primitive with
// joints or morph targets is refused. A model that is spawned later has the mesh that its file had.
LX_API lx_status lx_update_mesh(lx_app *app, lx_mesh mesh, uint32_t primitive, const lx_mesh_desc *desc);

// Ends the id. The mesh lives on while a component uses it.
LX_API lx_status lx_release_mesh(lx_app *app, lx_mesh mesh);

// The layout of a pixel.
typedef enum lx_pixel_format LX_32_BITS {
    LX_PIXELS_RGBA8 = 0,   // Four bytes. Colour is sRGB-encoded, and data such as a normal is not.
    LX_PIXELS_RGBA32F = 1, // Four linear floats.
} lx_pixel_format;

// What a texture gives outside the range from 0 to 1.
typedef enum lx_wrap LX_32_BITS {
    LX_WRAP_REPEAT = 0, // It tiles.
    LX_WRAP_CLAMP = 1,  // Its nearest edge.
    LX_WRAP_MIRROR = 2, // It tiles, with every other tile mirrored.
} lx_wrap;

// An image, and how it is sampled.
typedef struct lx_texture_desc {
    uint32_t struct_size;   // Set by LX_DESC.
    lx_pixel_format format; // The layout of `pixels`. Default: LX_PIXELS_RGBA8.
    const void *pixels;     // Packed, top row first. Required.
    uint32_t width, height; // In pixels, from 1 to 16384.
    lx_wrap wrap_u, wrap_v; // Along each axis. Default: LX_WRAP_REPEAT.
    bool nearest;           // Magnifies with the nearest texel, and not bilinearly.
    const char *name;       // May be null.
} lx_texture_desc;
#define lx_texture_desc_DEFAULTS LX_SIZED(lx_texture_desc)

// Creates a texture. Null on failure.
LX_API lx_texture lx_create_texture(lx_app *app, const lx_texture_desc *desc);

// Reads PNG, JPEG, WebP, AVIF, KTX2, Radiance .hdr or OpenEXR, going by the file's content.
LX_API lx_texture lx_load_texture(lx_app *app, const char *path);

// Reads a texture back. The pixels and the name are the texture's, and last until it is updated or its id ends.
LX_API lx_status lx_get_texture(lx_app *app, lx_texture texture, lx_texture_desc *desc);

// New pixels for a rectangle of a texture.
typedef struct lx_texture_update {
    uint32_t struct_size;   // Set by LX_DESC.
    uint32_t row_bytes;     // From one row of `pixels` to the next. 0 is for packed rows.
    const void *pixels;     // In the texture's format, top row first. Required. They may be the texture's own.
    uint32_t x, y;          // The rectangle's top left corner, in pixels.
    uint32_t width, height; // Its size. 0 reaches to the texture's edge.
} lx_texture_update;
#define lx_texture_update_DEFAULTS LX_SIZED(lx_texture_update)

// Changes a texture's pixels, for all that use it. Its size and format stay. A render texture is refused.
LX_API lx_status lx_update_texture(lx_app *app, lx_texture texture, const lx_texture_update *update);

// Ends the id. The texture lives on while a material or a component uses it.
LX_API lx_status lx_release_texture(lx_app *app, lx_texture texture);

// What a material's alpha does, as in glTF.
typedef enum lx_alpha_mode LX_32_BITS {
    LX_ALPHA_OPAQUE = 0, // Nothing.
    LX_ALPHA_MASK = 1,   // The surface has holes where alpha is below `alpha_cutoff`.
    LX_ALPHA_BLEND = 2,  // It is the surface's opacity.
} lx_alpha_mode;

// glTF's material and its extensions, with glTF's defaults. So it is a metal, unless you set `metallic` to 0.
typedef struct lx_material_desc {
    uint32_t struct_size;     // Set by LX_DESC.
    lx_alpha_mode alpha_mode; // Default: LX_ALPHA_OPAQUE.
    const char *name;         // May be null.
    lx_vec3 base_color;       // The albedo, or a metal's reflectance, from 0 to 1. Default: {1, 1, 1}.
    float alpha;              // From 0 to 1. Default: 1.
    float alpha_cutoff;       // The threshold of LX_ALPHA_MASK. Default: 0.5.
    float metallic;           // From 0 for a dielectric to 1 for a metal. Default: 1.
    float roughness;          // From 0 for a mirror to 1. Default: 1.
    float specular;           // Scales a dielectric's reflection, up to 1. 0 is purely diffuse. Default: 1.
    float ior;          // The index of refraction, from 1. As in glTF, 0 reflects fully at every angle. Default: 1.5.
    float transmission; // The share of light that passes through, from 0 to 1.
    lx_vec3 emission_nits;                    // The radiance that it emits.
    float normal_scale;                       // Scales the normal texture's X and Y. Default: 1.
    float occlusion_strength;                 // How much of the occlusion texture applies, from 0 to 1. Default: 1.
    bool double_sided;                        // Its back is drawn and emits too.
    bool unlit;                               // It shows its base colour, whatever the light.
    lx_texture base_color_texture;            // sRGB and alpha. Each texture may be null, and must be LX_PIXELS_RGBA8.
    lx_texture metallic_roughness_texture;    // Green multiplies `roughness`, and blue `metallic`.
    lx_texture normal_texture;                // A normal map in tangent space.
    lx_texture occlusion_texture;             // Red is ambient occlusion.
    lx_texture emission_texture;              // sRGB, which multiplies `emission_nits`.
    lx_texture transmission_texture;          // Red multiplies `transmission`.
    lx_texture specular_texture;              // Alpha multiplies `specular`.
    lx_texture specular_color_texture;        // sRGB, which multiplies `specular_color`.
    lx_texture clearcoat_texture;             // Red multiplies `clearcoat`.
    lx_texture clearcoat_roughness_texture;   // Green multiplies `clearcoat_roughness`.
    lx_texture clearcoat_normal_texture;      // The clearcoat's own normal map.
    lx_texture sheen_color_texture;           // sRGB, which multiplies `sheen_color`.
    lx_texture sheen_roughness_texture;       // Alpha multiplies `sheen_roughness`.
    lx_texture anisotropy_texture;            // Red and green are a direction, and blue multiplies `anisotropy`.
    lx_texture iridescence_texture;           // Red multiplies `iridescence`.
    lx_texture iridescence_thickness_texture; // Green goes from `iridescence_min_nm` to `iridescence_max_nm`.
    lx_texture diffuse_transmission_texture;  // Alpha multiplies `diffuse_transmission`.
    lx_texture diffuse_transmission_color_texture; // sRGB, which multiplies `diffuse_transmission_color`.
    lx_texture thickness_texture;                  // Saved for other renderers. Luxel measures the mesh.
    lx_vec3 specular_color;             // Tints a dielectric's reflection at normal incidence. Default: {1, 1, 1}.
    float clearcoat;                    // How much of a clear varnish lies over the rest, from 0 to 1.
    float clearcoat_roughness;          // From 0 to 1.
    float clearcoat_normal_scale;       // Scales its normal texture's X and Y. Default: 1.
    lx_vec3 sheen_color;                // Of the fibres of cloth, from 0 to 1. Black is no sheen.
    float sheen_roughness;              // From 0 to 1.
    float anisotropy;                   // How far reflections are stretched, from 0 to 1.
    float anisotropy_radians;           // Which way, anticlockwise from the tangent.
    float iridescence;                  // How much of a thin film colours the reflection, from 0 to 1.
    float iridescence_ior;              // The film's index of refraction, from 1. Default: 1.3.
    float iridescence_min_nm;           // Its thickness where its texture is 0. Default: 100.
    float iridescence_max_nm;           // Its thickness where that is 1, or it has none. Default: 400.
    float diffuse_transmission;         // The share of diffuse light that leaves by the far side, from 0 to 1.
    lx_vec3 diffuse_transmission_color; // That light's albedo, from 0 to 1. Default: {1, 1, 1}.
    float thickness;                    // Above 0, a transmissive mesh is a solid that refracts. 0 is a thin wall.
    lx_vec3 attenuation_color;          // What white becomes within that solid, from 0 to 1. Default: {1, 1, 1}.
    float attenuation_distance;         // After how many metres it does. 0 absorbs nothing.
    lx_vec4 plugin_values;              // Passed to the plugin, as lx_surface's `values`.
    const char *plugin;                 // The name of a material plugin that is built into the program, or null.
} lx_material_desc;
#define lx_material_desc_DEFAULTS                                                                                  \
    LX_SIZED(lx_material_desc), .base_color = {1, 1, 1}, .alpha = 1, .alpha_cutoff = 0.5f, .metallic = 1,          \
                                .roughness = 1, .specular = 1, .ior = 1.5f, .normal_scale = 1,                     \
                                .occlusion_strength = 1, .specular_color = {1, 1, 1}, .clearcoat_normal_scale = 1, \
                                .iridescence_ior = 1.3f, .iridescence_min_nm = 100, .iridescence_max_nm = 400,     \
                                .diffuse_transmission_color = {1, 1, 1}, .attenuation_color = {1, 1, 1}

// Creates a material. Null on failure.
LX_API lx_material lx_create_material(lx_app *app, const lx_material_desc *desc);

// Changes a material, for all that use it. A null name keeps the one that it has.
LX_API lx_status lx_set_material(lx_app *app, lx_material material, const lx_material_desc *desc);

// Reads a material back. The name is the material's, and lasts until it is changed.
LX_API lx_status lx_get_material(lx_app *app, lx_material material, lx_material_desc *desc);

// Ends the id. The material lives on while a component uses it.
LX_API lx_status lx_release_material(lx_app *app, lx_material material);

// Reads an IES LM-63 file: a luminaire's measured candela in each direction, for lx_light's `profile`. Null on failure.
LX_API lx_light_profile lx_load_light_profile(lx_app *app, const char *path);

// As lx_load_light_profile(), from the `size` bytes of such a file.
LX_API lx_light_profile lx_create_light_profile(lx_app *app, const void *file, size_t size);

// What is known of a light profile.
typedef struct lx_light_profile_info {
    uint32_t struct_size; // Set by LX_DESC.
    float peak_candela;   // Its greatest intensity, with the file's multiplier and ballast factor.
    float lumens;         // Its intensity, integrated over all directions.
    const void *file;     // The file's bytes. They are the profile's, and last as long as its id.
    uint64_t file_size;   // How many there are.
} lx_light_profile_info;
#define lx_light_profile_info_DEFAULTS LX_SIZED(lx_light_profile_info)

// Describes a light profile.
LX_API lx_status lx_get_light_profile(lx_app *app, lx_light_profile profile, lx_light_profile_info *info);

// Ends the id. The profile lives on while a light uses it.
LX_API lx_status lx_release_light_profile(lx_app *app, lx_light_profile profile);

// How to load a scene file.
typedef struct lx_load_options {
    uint32_t struct_size; // Set by LX_DESC.
    // Multiplies the file's lights. A negative one keeps what a bake stored, or else is 1. Default: -1.
    float light_scale;
    float voxel_size;     // The side of a .vox file's voxels, in metres. Default: 0.1.
    uint32_t voxel_frame; // The frame of a .vox file's animation, from 0.
    // Loads a .vox file as meshes, which can be lightmapped and exported, and not as volumes, which can be edited.
    bool voxels_as_meshes;
    const char *settings_path; // A JSON file of bake settings by name, or null.
    const char *uri_root;      // A folder tree from which URIs may be read besides the file's own, or null.
    // Metres in one unit of the file. 0 keeps what a bake stored, or else 1. It converts the lengths in lights and
    // cameras, which no transform changes. To convert the rest, give the model's entity lx_model_info's `scale`.
    double meters_per_unit;
    // Loads a baked file from which a tool such as gltfpack has dropped the light, with a warning. Else it is refused.
    bool allow_lost_light;
} lx_load_options;
#define lx_load_options_DEFAULTS LX_SIZED(lx_load_options), .light_scale = -1, .voxel_size = 0.1f

// Reads a .glb or .gltf, with its baked lighting if it has any, or a file whose name ends in .obj, .fbx or .vox.
LX_API lx_model_asset lx_load_model(lx_app *app, const char *path);

// As lx_load_model(), with options, which may be null.
LX_API lx_model_asset lx_load_model_with(lx_app *app, const char *path, const lx_load_options *options);

// Ends the id. The model lives on while a component uses it.
LX_API lx_status lx_release_model(lx_app *app, lx_model_asset asset);

// What is known of a loaded file.
typedef struct lx_model_info {
    uint32_t struct_size;  // Set by LX_DESC.
    bool baked;            // Whether it has baked lighting.
    uint32_t voxel_frames; // In a .vox file's animation, from 1. For any other file, 0.
    const char *generator; // The program that wrote the file, or "". Owned by the asset.
    double scale;          // The `meters_per_unit` that it was loaded with, over any that a bake has applied already.
} lx_model_info;
#define lx_model_info_DEFAULTS LX_SIZED(lx_model_info)

// Describes a loaded file.
LX_API lx_status lx_get_model_info(lx_app *app, lx_model_asset asset, lx_model_info *info);

#endif
