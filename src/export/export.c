#include "export/steps.h"

#include "asset/cache_key.h"
#include "formats/gltf/lighting.h"
#include "formats/gltf/save/steps.h"

bool export_progress(Export *job, const char *stage, float fraction) {
    const lx_export_options *options = job->options;
    if (job->writer->failed) return false;
    return succeeds(job->writer, !options->progress || options->progress(options->progress_user, stage, fraction) ||
                                     fail(job->cx, LX_ERROR_CANCELLED, "the export was cancelled"));
}

AccessorData accessor_data(const Writer *writer, const json_t *index) {
    json_t *accessor = item_in(writer, "accessors", index_from(index));
    uint32_t view = index_from(json_object_get(accessor, "bufferView"));
    uint32_t count = index_from(json_object_get(accessor, "count"));
    Span bytes = writer->views.at[view];
    return (AccessorData){accessor,
                          item_in(writer, "bufferViews", view),
                          view,
                          index_from(json_object_get(accessor, "componentType")),
                          count,
                          (uint32_t)(bytes.size / count),
                          (uint8_t *)bytes.at};
}

// ---- What the lightmap and unlit forms leave out ----

static bool uses_extension(const Export *job, const char *name) {
    return position_of(gltf_list(job->document, "extensionsUsed").value, name) != NO_INDEX;
}

static void warn_of_losses(const Export *job) {
    const char *name = job->model->name;
    if (!is_form(job, LX_EXPORT_FORM_UNLIT)) return;
    if (uses_extension(job, "KHR_materials_variants"))
        log_warning(job->cx, "%s: unlit surfaces keep their default material, and lose their variants", name);

    const lx_environment *environment = &job->lighting->environment.settings;
    uint32_t live_lights = environment->sun_lux > 0 && environment->sun_mode != LX_LIGHT_MODE_BAKED, unmapped = 0;
    for (const ModelNode *node = job->model->nodes.at; node < job->model->nodes.at + job->model->nodes.count; node++) {
        live_lights += node->has_light && node->light.enabled && node->light.intensity > 0 && !node->light_is_baked &&
                       !is_ignored(job->model, node);
        unmapped += node->mesh && !node->lightmap && !is_ignored(job->model, node);
    }
    if (live_lights)
        log_warning(job->cx, "%s: unlit surfaces lack the direct light of %u light%s whose mode is not baked", name,
                    live_lights, live_lights == 1 ? "" : "s");
    if (unmapped)
        log_info(job->cx, "The viewer's own light falls on the %u mesh%s with no lightmap", unmapped,
                 unmapped == 1 ? "" : "es");
}

// An engine that reads MOZ_lightmap would add their light a second time.
static void remove_baked_lights(Export *job) {
    uint32_t count = 0;
    for (const ModelNode *node = job->model->nodes.at; node < job->model->nodes.at + job->model->nodes.count; node++) {
        if (!node->light_is_baked) continue;
        remove_light(item_in(job->writer, "nodes", node->source_node));
        count++;
    }
    if (count) log_info(job->cx, "The lightmaps take the place of %u light%s", count, count == 1 ? "" : "s");
}

static void remove_everywhere(json_t *at, const char *extension) {
    const char *key;
    json_t *value;
    remove_within(at, "extensions", extension);
    json_object_foreach(at, key, value) {
        if (strcmp(key, "extras") != 0) remove_everywhere(value, extension);
    }
    for (size_t i = 0; i < json_array_size(at); i++) remove_everywhere(json_array_get(at, i), extension);
}

static void remove_extension(Writer *writer, const char *name) {
    json_t *used = json_object_get(writer->root, "extensionsUsed");
    json_array_remove(used, position_of(used, name));
    if (!json_array_size(used)) json_object_del(writer->root, "extensionsUsed");
    remove_everywhere(writer->root, name);
}

// Many of the programs that these forms are for have no decoder.
static void unpack_views(Writer *writer) {
    for (uint32_t i = 0; i < gltf_count(writer->source, "bufferViews"); i++) unpack_view(writer, i);
}

// ---- Bytes by part ----

// Takes the bytes of the views that `at` names, at any depth, so that none counts twice.
static uint64_t take_views(const Writer *writer, json_t *at, bool *taken) {
    const char *key;
    json_t *value;
    uint32_t view = index_from(json_object_get(at, "bufferView"));
    uint64_t bytes = 0;
    if (view < writer->views.count && !taken[view]) {
        taken[view] = true;
        bytes = writer->views.at[view].size;
    }
    json_object_foreach(at, key, value) bytes += take_views(writer, value, taken);
    for (size_t i = 0; i < json_array_size(at); i++) bytes += take_views(writer, json_array_get(at, i), taken);
    return bytes;
}

// `at` is an accessor's index, or holds such indices.
static uint64_t take_accessors(const Writer *writer, json_t *at, bool *taken) {
    const char *key;
    json_t *value;
    uint64_t bytes = take_views(writer, item_in(writer, "accessors", index_from(at)), taken);
    json_object_foreach(at, key, value) bytes += take_accessors(writer, value, taken);
    for (size_t i = 0; i < json_array_size(at); i++) bytes += take_accessors(writer, json_array_get(at, i), taken);
    return bytes;
}

static void count_parts(Export *job) {
    static const char *const GEOMETRY[] = {"indices", "attributes", "targets"};
    Writer *writer = job->writer;
    lx_export_report *report = job->report;
    OWNED bool *taken = NEW(job->cx, bool, writer->views.count);
    if (!succeeds(writer, taken)) return;
    for (uint32_t i = 0; i < count_in(writer, "meshes"); i++) {
        json_t *primitives = json_object_get(item_in(writer, "meshes", i), "primitives");
        for (size_t k = 0; k < COUNT_OF(GEOMETRY) * json_array_size(primitives); k++) {
            json_t *primitive = json_array_get(primitives, k / COUNT_OF(GEOMETRY));
            report->geometry_bytes +=
                take_accessors(writer, json_object_get(primitive, GEOMETRY[k % COUNT_OF(GEOMETRY)]), taken);
        }
    }
    for (uint32_t i = 0; i < count_in(writer, "images"); i++)
        *(i < gltf_count(job->document, "images") ? &report->texture_bytes : &report->lightmap_bytes) +=
            take_views(writer, item_in(writer, "images", i), taken);
    json_t *extension = json_object_get(json_object_get(writer->root, "extensions"),
                                        is_form(job, LX_EXPORT_FORM_ENGINE) ? ENGINE_EXTENSION : LIGHTMAP_EXTENSION);
    report->lightmap_bytes += take_views(writer, json_object_get(extension, "pages"), taken);
    report->probe_bytes = take_views(writer, json_object_get(extension, "probes"), taken) +
                          take_views(writer, json_object_get(extension, "probeVolumes"), taken);
    report->sky_bytes = take_views(writer, json_object_get(extension, "environment"), taken);
}

// ---- The forms ----

static bool export_glb(Export *job, const char *path) {
    Writer *writer = job->writer;
    restate_lights(job);
    if (uses_lit_materials(job) && !is_form(job, LX_EXPORT_FORM_ENGINE)) state_root_lighting(job);
    if (uses_lit_materials(job) && export_progress(job, "pages", 0)) {
        warn_of_losses(job);
        unpack_views(writer);
        (is_form(job, LX_EXPORT_FORM_ENGINE) ? add_engine_manifest : add_page_textures)(job);
        if (is_form(job, LX_EXPORT_FORM_LIGHTMAP)) remove_baked_lights(job);
    }
    if (export_progress(job, "meshes", uses_lit_materials(job) ? 0.8f : 0)) rewrite_meshes(job);
    animate_material_copies(job);
    mark_ignored(job);
    if (!uses_lit_materials(job))
        pack_for_web(job);
    else {
        remove_extension(writer, LIGHTMAP_EXTENSION);
        remove_extension(writer, "LUXEL_world");
    }
    sweep(writer);
    if (!writer->failed) count_parts(job);
    if (!export_progress(job, "write", 1) || !writer_save(writer, path)) return false;
    job->report->files = 1;
    job->report->total_bytes = writer->saved_size;
    job->report->json_bytes = writer->saved_json_size;
    return true;
}

static void export_close(Export *job) {
    map_free(&job->material_by_use);
    array_free(&job->material_copies);
    array_free(&job->files);
    repacked_free(&job->repacked);
    release(job->neutral);
}

// Whether it has any but the root's probes, at the root's matrix.
static bool has_placed_probes(const ModelAsset *model) {
    return model->probes.count > 1 || (model->probes.count && !same_place(&model->probes.at[0].model_from_bake,
                                                                          &model->lighting->scene_from_bake));
}

bool export_baked(Context *cx, ModelAsset *model, const char *path, const lx_export_options *options,
                  lx_export_report *report) {
    *report = LX_DESC(lx_export_report);
    const BakedLighting *lighting = model->source ? model->lighting : NULL;
    SCOPED(export_close) Export job = {cx, model, model->source, lighting, options, .report = report};
    bool has_probes = !uses_lit_materials(&job) || is_form(&job, LX_EXPORT_FORM_ENGINE);
    if (!lighting || (!lighting->page_count && (!has_probes || !lighting->probes.probe_count)))
        return fail(cx, LX_ERROR_NOT_FOUND, "%s: has no %s; bake it first, with a static mesh that receives light",
                    model->name, lighting && lighting->probes.probe_count ? "lightmap" : "baked light");
    if (has_probes && has_placed_probes(model))
        log_warning(cx,
                    "%s: other engines read the probes of only one level, where it was baked; bake the scene as a "
                    "whole, or export each level",
                    model->name);
    if (is_form(&job, LX_EXPORT_FORM_OCCLUSION) && !check_occlusion(&job)) return false;
    job.neutral = material_create_neutral(cx);
    if (!job.neutral) return false;

    bool folder = is_form(&job, LX_EXPORT_FORM_PAGES);
    SCOPED(writer_close) Writer writer;
    writer_open(cx, folder ? NULL : job.document, &writer);
    job.writer = &writer;
    if (writer.failed || !(folder ? export_folder : export_glb)(&job, path)) return false;
    report->other_bytes = report->total_bytes - report->geometry_bytes - report->texture_bytes -
                          report->lightmap_bytes - report->probe_bytes - report->sky_bytes - report->json_bytes;
    return true;
}
