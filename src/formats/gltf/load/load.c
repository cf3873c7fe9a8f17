#include "formats/gltf.h"

#include "formats/gltf/entities.h"
#include "formats/gltf/extensions.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/load/loader.h"
#include "formats/gltf/lost_light.h"
#include "os/path.h"

#include <float.h>

static size_t mesh_places(const Loader *loader) { return 2 * (size_t)gltf_count(loader->document, "meshes"); }
static size_t material_places(const Loader *loader) {
    return 2 * (size_t)gltf_count(loader->document, "materials") + 2;
}

static void loader_close(Loader *loader) {
    for (size_t i = 0; loader->meshes && i < mesh_places(loader); i++) release(loader->meshes[i]);
    for (size_t i = 0; loader->materials && i < material_places(loader); i++) release(loader->materials[i]);
    for (size_t i = 0; i < loader->geometry_jobs.count; i++) release(loader->geometry_jobs.at[i].geometry);
    for (size_t i = 0; i < loader->image_jobs.count; i++) release(loader->image_jobs.at[i].image);
    for (SettingsKind kind = 0; kind < SETTINGS_KINDS; kind++) mem_free(loader->animated[kind]);
    mem_free(loader->meshes);
    mem_free(loader->materials);
    array_free(&loader->geometry_jobs);
    array_free(&loader->geometry_users);
    array_free(&loader->image_jobs);
    array_free(&loader->image_users);
    array_free(&loader->conversions);
    map_free(&loader->geometry_job_by_hash);
    map_free(&loader->image_job_by_bytes);
    gltf_hierarchy_free(&loader->hierarchy);
    gltf_settings_free(&loader->settings);
    release(loader->document);
    release(loader->model);
}

static bool read_light_scale(Context *cx, GltfDocument *document, float wanted) {
    Json baked;
    if (!field_extension(cx, document->json, "LUXEL_lightmap", &baked) ||
        !field_float(cx, baked, "lightScale", 0, FLT_MAX, &document->light_scale))
        return false;
    if (wanted >= 0) document->light_scale = wanted;
    return true;
}

// A saved world's records name materials that no primitive has.
static bool plan_all_materials(Context *cx, Loader *loader) {
    uint32_t count = gltf_count(loader->document, "materials");
    if (!array_reserve(cx, &loader->model->materials, count)) return false;
    for (uint32_t i = 0; i < count; i++) {
        Material *material;
        if (!plan_material(cx, loader, i, false, &material)) return false;
        loader->model->materials.at[loader->model->materials.count++] = retain(material);
    }
    return true;
}

static bool load_model(Context *cx, Loader *loader, const lx_source *source, const lx_load_options *options) {
    GltfDocument *document = loader->document;
    loader->model = model_asset_create(cx, os_path_name(loader->path));
    loader->meshes = NEW(cx, Mesh *, mesh_places(loader));
    loader->materials = NEW(cx, Material *, material_places(loader));
    if (!loader->model || !loader->meshes || !loader->materials) return false;
    loader->model->source = retain(document);

    return check_light_is_kept(cx, loader->path, document->json, options->allow_lost_light) &&
           read_light_scale(cx, document, options->light_scale) && convert_unit(cx, loader, options->meters_per_unit) &&
           gltf_hierarchy_read(cx, document, &loader->hierarchy) &&
           gltf_settings_read(cx, document, source, options, &loader->settings) && load_nodes(cx, loader) &&
           (!loader->shows_all || plan_all_materials(cx, loader)) && build_geometries(cx, loader) &&
           load_animation(cx, loader) && decode_images(cx, loader) && convert_specular_glossiness(cx, loader) &&
           gltf_read_lighting(cx, document, loader->model);
}

static ModelAsset *load(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options,
                        bool shows_all) {
    const char *path = source->path;
    const lx_load_options defaults = LX_DESC(lx_load_options);
    if (!options) options = &defaults;
    SCOPED(loader_close)
    Loader loader = {.path = path, .shows_all = shows_all};
    loader.document = gltf_document_decode(cx, source, file, options->uri_root);
    if (!loader.document) return NULL;
    if (!load_model(cx, &loader, source, options)) {
        error_prefix(cx, "%s", path);
        return NULL;
    }

    gltf_warn_of_extensions(cx, path, loader.document->json);
    warn_of_unused_profiles(cx, &loader);
    if (loader.first_with_lines.value)
        log_warning(cx, "%s: points and lines, as in mesh \"%.60s\", are kept but neither drawn nor baked", path,
                    gltf_name(loader.first_with_lines));
    if (loader.damaged_clip.status)
        log_warning(cx, "%s: a damaged animation does not play: %s", path, loader.damaged_clip.message);
    return TAKE(loader.model);
}

ModelAsset *gltf_decode(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options) {
    return load(cx, source, file, options, false);
}

ModelAsset *gltf_load(Context *cx, const char *path, const lx_load_options *options) {
    OWNED Bytes file = {0};
    return file_read(cx, path, MAX_GLTF_FILE_BYTES, &file) ? gltf_decode(cx, &(lx_source){.path = path}, &file, options)
                                                           : NULL;
}

bool gltf_load_world(Context *cx, World *world, const lx_source *source) {
    OWNED Bytes file = {0};
    HELD ModelAsset *model =
        source_read(cx, source, MAX_GLTF_FILE_BYTES, &file) ? load(cx, source, &file, NULL, true) : NULL;
    return model && (spawn_entity_records(cx, world, model) || fail_within(cx, "%s", source->path));
}
