// Implements include/luxel/assets.h.
#include "api/app.h"

#include "formats/gltf/document.h"
#include "formats/ies.h"
#include "world/capture.h"

#define MAX_MESH_TRIANGLES (1u << 28)

static lx_status release_id(lx_app *app, Registry *registry, const char *name, Id id) {
    if (!registry_find(&app->cx, registry, name, id)) return status_of(app, false);
    registry_remove(registry, id);
    return LX_OK;
}

#define RELEASE(app, registry, public_id) \
    ((app) ? release_id(app, &(app)->registry, #public_id, ID_OF(public_id)) : LX_ERROR_INVALID_ARGUMENT)

static bool check_mesh(Context *cx, lx_mesh_desc desc) {
    if (!CHECK_POINTER(cx, desc.positions) || (desc.index_count && !CHECK_POINTER(cx, desc.indices))) return false;
    uint64_t corners = desc.indices ? desc.index_count : desc.vertex_count;
    const char *counted = desc.indices ? "desc.index_count" : "desc.vertex_count";
    if (!corners || corners % 3)
        return fail(cx, LX_ERROR_INVALID_ARGUMENT, "%s is %.0f, and must be a multiple of 3, from 3", counted,
                    (double)corners);
    if (corners / 3 > MAX_MESH_TRIANGLES)
        return fail(cx, LX_ERROR_LIMIT, "%s is %.0f, and a mesh may have %u triangles", counted, (double)corners,
                    MAX_MESH_TRIANGLES);
    for (size_t i = 0; desc.indices && i < corners; i++)
        if (desc.indices[i] >= desc.vertex_count)
            return fail(cx, LX_ERROR_INVALID_ARGUMENT, "desc.indices[%zu] is %u, and desc.vertex_count is %u", i,
                        desc.indices[i], desc.vertex_count);
    return check_array(cx, "desc.positions", desc.positions, desc.vertex_count, 3, -LARGEST, LARGEST) &&
           check_array(cx, "desc.normals", desc.normals, desc.vertex_count, 3, -LARGEST, LARGEST) &&
           check_array(cx, "desc.uvs", desc.uvs, desc.vertex_count, 2, -LARGEST, LARGEST) &&
           check_array(cx, "desc.lightmap_uvs", desc.lightmap_uvs, desc.vertex_count, 2, -LARGEST, LARGEST) &&
           check_array(cx, "desc.colors", desc.colors, desc.vertex_count, 4, 0, 1);
}

static Geometry *geometry_from(Context *cx, const lx_mesh_desc *desc) {
    size_t vertices = desc->vertex_count, corners = desc->indices ? desc->index_count : vertices;
    HELD Geometry *geometry = geometry_create(cx, desc->vertex_count, (uint32_t)(corners / 3));
    if (!geometry) return NULL;
    for (size_t i = 0; i < corners; i++) geometry->indices[i] = desc->indices ? desc->indices[i] : (uint32_t)i;
    memcpy(geometry->positions, desc->positions, vertices * sizeof(Float3));
    if (desc->normals) geometry->normals = COPY(cx, desc->normals, vertices);
    if (desc->uvs) geometry->uvs[0] = COPY(cx, desc->uvs, vertices);
    if (desc->colors) geometry->colors = COPY(cx, desc->colors, vertices);
    if (desc->lightmap_uvs) geometry->uvs[1] = COPY(cx, desc->lightmap_uvs, vertices);
    if (!desc->lightmap_uvs != !geometry->uvs[1] || !desc->normals != !geometry->normals ||
        !desc->uvs != !geometry->uvs[0] || !desc->colors != !geometry->colors)
        return NULL;

    for (size_t i = 0; geometry->normals && i < vertices; i++) {
        vec3 normal = unpack3(geometry->normals[i]);
        geometry->normals[i] = length(normal) > 1 / LARGEST ? pack3(normalize(normal)) : (Float3){0};
    }
    geometry_measure(geometry);
    return TAKE(geometry);
}

lx_mesh publish_geometry(lx_app *app, const char *name, const Geometry *geometry) {
    HELD Mesh *mesh = geometry ? mesh_create(&app->cx, name, 1) : NULL;
    if (mesh) mesh->primitives[0].geometry = retain(geometry);
    return PUBLISH(app, meshes, lx_mesh, .asset = mesh);
}

Geometry *read_geometry(Context *cx, const lx_mesh_desc *given, lx_mesh_desc *desc) {
    return READ_DESCRIPTOR(cx, lx_mesh_desc, given, desc) && check_mesh(cx, *desc) ? geometry_from(cx, desc) : NULL;
}

lx_mesh lx_create_mesh(lx_app *app, const lx_mesh_desc *given) {
    lx_mesh_desc desc;
    HELD Geometry *geometry = app ? read_geometry(&app->cx, given, &desc) : NULL;
    return geometry ? publish_geometry(app, desc.name, geometry) : (lx_mesh){0};
}

lx_status lx_get_mesh(lx_app *app, lx_mesh mesh, uint32_t primitive, lx_mesh_desc *desc) {
    const RegistryEntry *entry = app ? FIND(app, meshes, mesh) : NULL;
    if (!entry) return status_of(app, false);
    const Mesh *found = entry->asset;
    if (primitive >= found->primitive_count)
        return status_of(app, fail(&app->cx, LX_ERROR_NOT_FOUND, "the mesh has no primitive %u", primitive));
    const Geometry *geometry = found->primitives[primitive].geometry;
    lx_mesh_desc whole = {.vertex_count = geometry->vertex_count,
                          .name = found->name,
                          .positions = (const lx_vec3 *)geometry->positions,
                          .normals = (const lx_vec3 *)geometry->normals,
                          .uvs = (const lx_vec2 *)geometry->uvs[0],
                          .colors = (const lx_vec4 *)geometry->colors,
                          .indices = geometry->indices,
                          .index_count = 3 * (uint64_t)geometry->triangle_count,
                          .lightmap_uvs = (const lx_vec2 *)geometry->uvs[1]};
    return status_of(app, WRITE_RESULT(&app->cx, lx_mesh_desc, &whole, desc));
}

lx_status lx_release_mesh(lx_app *app, lx_mesh mesh) { return RELEASE(app, meshes, mesh); }

static bool check_texture(Context *cx, lx_texture_desc desc) {
    return CHECK_ENUM(cx, desc.format, LX_PIXELS_RGBA32F) && CHECK_POINTER(cx, desc.pixels) &&
           CHECK_RANGE(cx, desc.width, 1, MAX_IMAGE_SIDE) && CHECK_RANGE(cx, desc.height, 1, MAX_IMAGE_SIDE) &&
           CHECK_ENUM(cx, desc.wrap_u, LX_WRAP_MIRROR) && CHECK_ENUM(cx, desc.wrap_v, LX_WRAP_MIRROR);
}

lx_texture lx_create_texture(lx_app *app, const lx_texture_desc *given) {
    lx_texture_desc desc;
    if (!app || !READ_DESCRIPTOR(&app->cx, lx_texture_desc, given, &desc) || !check_texture(&app->cx, desc))
        return (lx_texture){0};
    HELD Image *image = image_create(&app->cx, desc.name, desc.width, desc.height, desc.format);
    if (!image) return (lx_texture){0};
    memcpy(image->pixels, desc.pixels, image_size(image));
    if (desc.format == LX_PIXELS_RGBA32F &&
        !check_array(&app->cx, "desc.pixels", image->pixels, (size_t)desc.width * desc.height, 4, 0, LARGEST))
        return (lx_texture){0};
    return PUBLISH(app, textures, lx_texture, .asset = image, .sampler = {desc.wrap_u, desc.wrap_v, desc.nearest});
}

lx_status lx_get_texture(lx_app *app, lx_texture texture, lx_texture_desc *desc) {
    const RegistryEntry *entry = app ? FIND(app, textures, texture) : NULL;
    if (!entry) return status_of(app, false);
    const Image *image = entry->asset;
    lx_texture_desc whole = {.format = image->format,
                             .pixels = image->pixels,
                             .width = image->width,
                             .height = image->height,
                             .wrap_u = entry->sampler.wrap_u,
                             .wrap_v = entry->sampler.wrap_v,
                             .nearest = entry->sampler.nearest,
                             .name = image->name};
    return status_of(app, WRITE_RESULT(&app->cx, lx_texture_desc, &whole, desc));
}

lx_status lx_release_texture(lx_app *app, lx_texture texture) { return RELEASE(app, textures, texture); }

lx_light_profile lx_load_light_profile(lx_app *app, const char *path) {
    if (!app || !CHECK_POINTER(&app->cx, path)) return (lx_light_profile){0};
    HELD LightProfile *profile = ies_read(&app->cx, path);
    return PUBLISH(app, profiles, lx_light_profile, .asset = profile);
}

lx_light_profile lx_create_light_profile(lx_app *app, const void *file, size_t size) {
    if (!app || !CHECK_POINTER(&app->cx, file)) return (lx_light_profile){0};
    HELD LightProfile *profile = ies_decode(&app->cx, (Span){file, size});
    if (!profile) error_prefix(&app->cx, "file");
    return PUBLISH(app, profiles, lx_light_profile, .asset = profile);
}

lx_status lx_get_light_profile(lx_app *app, lx_light_profile profile, lx_light_profile_info *info) {
    const RegistryEntry *entry = app ? FIND(app, profiles, profile) : NULL;
    if (!entry) return status_of(app, false);
    const LightProfile *found = entry->asset;
    lx_light_profile_info whole = {.peak_candela = found->peak_candela,
                                   .lumens = found->lumens,
                                   .file = found->file.at,
                                   .file_size = found->file.count};
    return status_of(app, WRITE_RESULT(&app->cx, lx_light_profile_info, &whole, info));
}

lx_status lx_release_light_profile(lx_app *app, lx_light_profile profile) { return RELEASE(app, profiles, profile); }

static const struct {
    const char *name;
    size_t offset;
    TextureRole role;
} texture_fields[] = {
#define TEXTURE_FIELD(field, role) \
    { "desc." #field, offsetof(lx_material_desc, field), role }
    TEXTURE_FIELD(base_color_texture, TEXTURE_BASE_COLOR),
    TEXTURE_FIELD(metallic_roughness_texture, TEXTURE_METALLIC_ROUGHNESS),
    TEXTURE_FIELD(normal_texture, TEXTURE_NORMAL),
    TEXTURE_FIELD(occlusion_texture, TEXTURE_OCCLUSION),
    TEXTURE_FIELD(emission_texture, TEXTURE_EMISSION),
    TEXTURE_FIELD(transmission_texture, TEXTURE_TRANSMISSION),
    TEXTURE_FIELD(specular_texture, TEXTURE_SPECULAR),
    TEXTURE_FIELD(specular_color_texture, TEXTURE_SPECULAR_COLOR),
    TEXTURE_FIELD(clearcoat_texture, TEXTURE_CLEARCOAT),
    TEXTURE_FIELD(clearcoat_roughness_texture, TEXTURE_CLEARCOAT_ROUGHNESS),
    TEXTURE_FIELD(clearcoat_normal_texture, TEXTURE_CLEARCOAT_NORMAL),
    TEXTURE_FIELD(sheen_color_texture, TEXTURE_SHEEN_COLOR),
    TEXTURE_FIELD(sheen_roughness_texture, TEXTURE_SHEEN_ROUGHNESS),
    TEXTURE_FIELD(anisotropy_texture, TEXTURE_ANISOTROPY),
    TEXTURE_FIELD(iridescence_texture, TEXTURE_IRIDESCENCE),
    TEXTURE_FIELD(iridescence_thickness_texture, TEXTURE_IRIDESCENCE_THICKNESS),
    TEXTURE_FIELD(diffuse_transmission_texture, TEXTURE_DIFFUSE_TRANSMISSION),
    TEXTURE_FIELD(diffuse_transmission_color_texture, TEXTURE_DIFFUSE_TRANSMISSION_COLOR),
    TEXTURE_FIELD(thickness_texture, TEXTURE_THICKNESS),
};

static lx_texture *texture_field(lx_material_desc *desc, size_t i) {
    return (lx_texture *)((char *)desc + texture_fields[i].offset);
}

static bool check_layers(Context *cx, lx_material_desc desc) {
    return CHECK_RANGE(cx, desc.clearcoat, 0, 1) && CHECK_RANGE(cx, desc.clearcoat_roughness, 0, 1) &&
           CHECK_RANGE(cx, desc.clearcoat_normal_scale, -LARGEST, LARGEST) &&
           CHECK_VECTOR(cx, desc.sheen_color, 0, 1) && CHECK_RANGE(cx, desc.sheen_roughness, 0, 1) &&
           CHECK_RANGE(cx, desc.anisotropy, 0, 1) && CHECK_RANGE(cx, desc.anisotropy_radians, -LARGEST, LARGEST) &&
           CHECK_RANGE(cx, desc.iridescence, 0, 1) && CHECK_RANGE(cx, desc.iridescence_ior, 1, LARGEST) &&
           CHECK_RANGE(cx, desc.iridescence_min_nm, 0, LARGEST) &&
           CHECK_RANGE(cx, desc.iridescence_max_nm, 0, LARGEST) && CHECK_RANGE(cx, desc.diffuse_transmission, 0, 1) &&
           CHECK_VECTOR(cx, desc.diffuse_transmission_color, 0, 1) && CHECK_RANGE(cx, desc.thickness, 0, LARGEST) &&
           CHECK_VECTOR(cx, desc.attenuation_color, 0, 1) && CHECK_RANGE(cx, desc.attenuation_distance, 0, LARGEST);
}

static bool check_material(Context *cx, lx_material_desc desc) {
    // glTF gives an index of 0 a meaning: a surface that reflects fully at every angle.
    return CHECK_ENUM(cx, desc.alpha_mode, LX_ALPHA_BLEND) && CHECK_VECTOR(cx, desc.base_color, 0, 1) &&
           CHECK_RANGE(cx, desc.alpha, 0, 1) && CHECK_RANGE(cx, desc.alpha_cutoff, 0, LARGEST) &&
           CHECK_RANGE(cx, desc.metallic, 0, 1) && CHECK_RANGE(cx, desc.roughness, 0, 1) &&
           CHECK_RANGE(cx, desc.specular, 0, 1) && (desc.ior == 0 || CHECK_RANGE(cx, desc.ior, 1, LARGEST)) &&
           CHECK_RANGE(cx, desc.transmission, 0, 1) && CHECK_VECTOR(cx, desc.emission_nits, 0, LARGEST) &&
           CHECK_RANGE(cx, desc.normal_scale, -LARGEST, LARGEST) && CHECK_RANGE(cx, desc.occlusion_strength, 0, 1) &&
           CHECK_VECTOR(cx, desc.specular_color, 0, LARGEST) && check_layers(cx, desc);
}

static bool find_plugin(Context *cx, const char *name, uint32_t *plugin) {
    *plugin = name ? material_plugin_find(name) : 0;
    if (!name || *plugin) return true;
    return fail(cx, LX_ERROR_NOT_FOUND, "desc.plugin is \"%s\", which luxel_add_material_plugins() has not built in",
                name);
}

// Leaves null where the descriptor has no texture.
static bool find_textures(lx_app *app, lx_material_desc *desc, const RegistryEntry *textures[]) {
    for (size_t i = 0; i < COUNT_OF(texture_fields); i++) {
        lx_texture id = *texture_field(desc, i);
        if (LX_IS_NULL(id)) continue;
        textures[i] = registry_find(&app->cx, &app->textures, texture_fields[i].name, ID_OF(id));
        if (!textures[i]) return false;
        if (((const Image *)textures[i]->asset)->format != LX_PIXELS_RGBA8)
            return fail(&app->cx, LX_ERROR_INVALID_ARGUMENT, "%s has float pixels, and must be LX_PIXELS_RGBA8",
                        texture_fields[i].name);
    }
    return true;
}

// With the same image, a file's UV set, transform and sampler stay, so reading a material and setting it loses nothing.
static void use_texture(TextureUse *use, const RegistryEntry *texture) {
    Image *image = texture ? texture->asset : NULL;
    if (use->image == image) return;
    TextureSampler sampler = texture ? texture->sampler : (TextureSampler){0};
    release(use->image);
    *use = (TextureUse){.image = retain(image),
                        .wrap_u = sampler.wrap_u,
                        .wrap_v = sampler.wrap_v,
                        .nearest = sampler.nearest,
                        .transform = {{1, 0, 0}, {0, 1, 0}}};
}

// The fields that have the same names in lx_material_desc and Material.
#define PLAIN_MATERIAL_FIELDS(X)                                                                                  \
    (X(alpha_mode), X(alpha), X(alpha_cutoff), X(metallic), X(roughness), X(specular), X(ior), X(transmission),   \
     X(normal_scale), X(occlusion_strength), X(double_sided), X(unlit), X(plugin_values), X(clearcoat),           \
     X(clearcoat_roughness), X(clearcoat_normal_scale), X(sheen_roughness), X(anisotropy), X(anisotropy_radians), \
     X(iridescence), X(iridescence_ior), X(iridescence_min_nm), X(iridescence_max_nm), X(diffuse_transmission),   \
     X(thickness), X(attenuation_distance))
#define MATERIAL_COLORS(X)                                                                              \
    (X(base_color), X(emission_nits), X(specular_color), X(sheen_color), X(diffuse_transmission_color), \
     X(attenuation_color))

// Kernels that a GPU compiles ahead of the first frame then have the code for it.
static void expect_material(lx_app *app, const Material *material) {
    if (app->device && material) device_expect(app->device, kernel_features_of(material));
}

static bool fill_material(lx_app *app, Material *material, const lx_material_desc *given) {
    lx_material_desc desc;
    const RegistryEntry *textures[COUNT_OF(texture_fields)] = {0};
    uint32_t plugin;
    if (!READ_DESCRIPTOR(&app->cx, lx_material_desc, given, &desc) || !check_material(&app->cx, desc) ||
        !find_textures(app, &desc, textures) || !find_plugin(&app->cx, desc.plugin, &plugin))
        return false;
    if (desc.name && strcmp(desc.name, material->name) != 0) {
        char *name = mem_string(&app->cx, desc.name);
        if (!name) return false;
        mem_free(material->name);
        material->name = name;
    }
#define FROM_DESCRIPTOR(field) (material->field = desc.field)
    PLAIN_MATERIAL_FIELDS(FROM_DESCRIPTOR);
#define COLOR_FROM_DESCRIPTOR(field) (material->field = float3_from(desc.field))
    MATERIAL_COLORS(COLOR_FROM_DESCRIPTOR);
    material->plugin = plugin;
    for (size_t i = 0; i < COUNT_OF(texture_fields); i++)
        use_texture(&material->textures[texture_fields[i].role], textures[i]);
    expect_material(app, material);
    return true;
}

Material *read_material(lx_app *app, const lx_material_desc *desc) {
    HELD Material *material = material_create(&app->cx, NULL);
    return material && fill_material(app, material, desc) ? TAKE(material) : NULL;
}

lx_material lx_create_material(lx_app *app, const lx_material_desc *desc) {
    HELD Material *material = app ? read_material(app, desc) : NULL;
    if (!material) return (lx_material){0};
    return PUBLISH(app, materials, lx_material, .asset = material);
}

lx_status lx_set_material(lx_app *app, lx_material material, const lx_material_desc *desc) {
    const RegistryEntry *entry = app ? FIND(app, materials, material) : NULL;
    if (entry) world_capture_material(app->world, entry->asset);
    if (!entry || !CHECK_POINTER(&app->cx, desc) || !world_reserve_edit(&app->cx, app->world) ||
        !fill_material(app, entry->asset, desc))
        return status_of(app, false);
    world_mark_material_edited(app->world, entry->asset);
    return LX_OK;
}

static bool describe_material(lx_app *app, const Material *material, lx_material_desc *result) {
    lx_material_desc desc = {.name = material->name,
                             .plugin = material->plugin ? material_plugin_names[material->plugin - 1] : NULL};
#define TO_DESCRIPTOR(field) (desc.field = material->field)
    PLAIN_MATERIAL_FIELDS(TO_DESCRIPTOR);
#define COLOR_TO_DESCRIPTOR(field) (desc.field = public_vec3(material->field))
    MATERIAL_COLORS(COLOR_TO_DESCRIPTOR);
    for (size_t i = 0; i < COUNT_OF(texture_fields); i++) {
        const TextureUse *use = &material->textures[texture_fields[i].role];
        lx_texture *id = texture_field(&desc, i);
        if (!READ_BACK_ID(app, textures, id, .asset = use->image, .sampler = {use->wrap_u, use->wrap_v, use->nearest}))
            return false;
    }
    return WRITE_RESULT(&app->cx, lx_material_desc, &desc, result);
}

lx_status lx_get_material(lx_app *app, lx_material material, lx_material_desc *desc) {
    const RegistryEntry *entry = app ? FIND(app, materials, material) : NULL;
    return status_of(app, entry && describe_material(app, entry->asset, desc));
}

lx_status lx_release_material(lx_app *app, lx_material material) { return RELEASE(app, materials, material); }

// In this order, since each kind of asset may refer to those after it.
void sweep_registries(lx_app *app, size_t most) {
    Registry *registries[] = {&app->models, &app->grids, &app->meshes, &app->materials, &app->textures, &app->profiles};
    for (size_t i = 0; i < COUNT_OF(registries); i++) registry_sweep(registries[i], most);
}

void sweep_implicit_ids(lx_app *app) { sweep_registries(app, 1024); }

lx_status lx_get_model_info(lx_app *app, lx_model_asset asset, lx_model_info *info) {
    const RegistryEntry *entry = app ? FIND(app, models, asset) : NULL;
    if (!entry) return status_of(app, false);
    const ModelAsset *model = entry->asset;
    const GltfDocument *source = model->source;
    const char *generator =
        source ? json_string_value(member_of(member_of(source->json, "asset"), "generator").value) : NULL;
    lx_model_info whole = {.baked = model->lighting != NULL,
                           .generator = generator ? generator : "",
                           .voxel_frames = model->voxel_frames,
                           .scale = model->scale};
    return status_of(app, WRITE_RESULT(&app->cx, lx_model_info, &whole, info));
}

lx_status lx_release_model(lx_app *app, lx_model_asset asset) {
    lx_status status = RELEASE(app, models, asset);
    if (status == LX_OK) sweep_implicit_ids(app);
    return status;
}
