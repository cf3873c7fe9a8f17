// The manifest, and the images and probes that it names. They are files in the pages form, and views in the engine
// form.
#include "export/steps.h"

#include "formats/gltf/lighting.h"
#include "formats/gltf/reflections.h"
#include "formats/image_file.h"
#include "formats/ktx2.h"

#include <stdio.h>

static const char *const ENDINGS[] = {[LX_PAGE_FORMAT_KTX2] = "ktx2",
                                      [LX_PAGE_FORMAT_EXR] = "exr",
                                      [LX_PAGE_FORMAT_HDR] = "hdr",
                                      [LX_PAGE_FORMAT_PNG] = "png"};

void add_file(Export *job, Bytes *bytes, uint64_t *part, json_t *json, const char *format, ...) {
    if (is_form(job, LX_EXPORT_FORM_ENGINE)) {
        put(job->writer, json, "bufferView", add_view(job->writer, TAKE(bytes->at), bytes->count));
        return;
    }
    FolderFile file = {.bytes = span_of(bytes)};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(file.name, sizeof file.name, format, arguments);
    va_end(arguments);
    if (!keep_block(job->writer, TAKE(bytes->at)) || !succeeds(job->writer, array_push(job->cx, &job->files, file)))
        return;
    if (json) put(job->writer, json, "uri", json_string(file.name));
    *part += file.bytes.size;
    job->report->total_bytes += file.bytes.size;
}

// The kind of file. Compressed pages are KTX2 files too.
static lx_page_format page_format(const Export *job) {
    return is_form(job, LX_EXPORT_FORM_ENGINE) || compresses_pages(job) ? LX_PAGE_FORMAT_KTX2
                                                                        : job->options->page_format;
}

// An image of bytes that are data. The engine form has no image but KTX2, so that its readers need one decoder.
static bool encode_data(Export *job, const LightmapPage *page, uint8_t *texels, Bytes *file) {
    if (is_form(job, LX_EXPORT_FORM_ENGINE))
        return ktx2_encode(job->cx, &(Ktx2Image){texels, KTX2_RGBA8_UNORM, page->width, page->height}, file);
    Image image = {.width = page->width, .height = page->height, .format = LX_PIXELS_RGBA8, .pixels = texels};
    return png_encode(job->cx, &image, file);
}

static bool encode_light(Export *job, const LightmapPage *page, lx_page_format format, Bytes *file, float *scale) {
    *scale = format == LX_PAGE_FORMAT_KTX2 ? page->scale : format == LX_PAGE_FORMAT_PNG ? 1 / job->report->exposure : 1;
    if (format == LX_PAGE_FORMAT_KTX2)
        return ktx2_encode(job->cx, &(Ktx2Image){page->light, KTX2_RGBA16_SFLOAT, page->width, page->height}, file);
    HELD Image *image = format == LX_PAGE_FORMAT_PNG ? tonemap_page(job, page) : float_page(job->cx, page, 1);
    return image && (format == LX_PAGE_FORMAT_PNG   ? png_encode
                     : format == LX_PAGE_FORMAT_EXR ? exr_encode
                                                    : hdr_encode)(job->cx, image, file);
}

// Of a lightmap's page, or of one of its groups. No other image has the layout that compression needs.
static bool encode_page(Export *job, const LightmapPage *page, Bytes *file, float *scale) {
    if (!compresses_pages(job)) return encode_light(job, page, page_format(job), file, scale);
    Ktx2Format format = job->options->page_format == LX_PAGE_FORMAT_BC6H ? KTX2_BC6H_UFLOAT : KTX2_ASTC_4X4_SFLOAT;
    *scale = page->scale;
    return compress_page(job->cx, page, format, job->repacked.levels, file);
}

static void add_data(Export *job, json_t *json, const LightmapPage *page, uint8_t *texels, const char *stem,
                     const char *kind) {
    OWNED Bytes file = {0};
    if (!job->writer->failed && succeeds(job->writer, encode_data(job, page, texels, &file)))
        add_file(job, &file, &job->report->lightmap_bytes, json, "%s_%s.png", stem, kind);
}

// Of a page, or of one of its groups. The files' names start with `stem`.
static void add_light(Export *job, json_t *json, const LightmapPage *page, const char *stem) {
    Writer *writer = job->writer;
    OWNED Bytes file = {0};
    float scale;
    if (writer->failed || !succeeds(writer, encode_page(job, page, &file, &scale))) return;
    add_file(job, &file, &job->report->lightmap_bytes, json, "%s.%s", stem, ENDINGS[page_format(job)]);
    put(writer, json, "width", json_integer(page->width));
    put(writer, json, "height", json_integer(page->height));
    put(writer, json, "scale", json_real(scale));
    if (page->direction) add_data(job, object_in(writer, json, "direction"), page, page->direction, stem, "direction");
}

// The next item of an object's "groups". For a black group it is JSON's null, and this returns none.
static json_t *add_group(Writer *writer, json_t *json, bool is_lit) {
    json_t *item = push(writer, list_in(writer, json, "groups"), is_lit ? json_object() : json_null());
    return is_lit ? item : NULL;
}

static void add_page(Export *job, uint32_t index) {
    Writer *writer = job->writer;
    const LightmapPage *page = &job->lighting->pages[index];
    json_t *json = push(writer, list_in(writer, job->manifest, "pages"), json_object());
    char stem[16], name[40];
    snprintf(stem, sizeof stem, "page_%u", index);
    add_light(job, json, page, stem);
    for (uint32_t i = 0; i < MAX_SHADOWMASKS && page->shadowmasks[i]; i++) {
        snprintf(name, sizeof name, "shadowmask_%u", i);
        add_data(job, push(writer, list_in(writer, json, "shadowmasks"), json_object()), page, page->shadowmasks[i],
                 stem, name);
    }
    if (page->occlusion && is_form(job, LX_EXPORT_FORM_PAGES))
        add_data(job, object_in(writer, json, "occlusion"), page, page->occlusion, stem, "occlusion");
    for (uint32_t i = 0; page->groups && i < job->lighting->group_count; i++) {
        json_t *item = add_group(writer, json, page->groups[i].light);
        snprintf(name, sizeof name, "%s_group_%u", stem, i);
        if (item) add_light(job, item, &page->groups[i], name);
    }
}

// A mirror shows light far brighter than a lightmap holds, so these are floats whatever the pages are.
static void add_reflection_image(Export *job, json_t *json, uint32_t index) {
    Writer *writer = job->writer;
    const Reflections *reflections = &job->lighting->probes.reflections;
    lx_page_format format = page_format(job) == LX_PAGE_FORMAT_PNG ? LX_PAGE_FORMAT_HDR : page_format(job);
    if (format != LX_PAGE_FORMAT_EXR && format != LX_PAGE_FORMAT_HDR) format = LX_PAGE_FORMAT_KTX2;
    LightmapPage page = {.width = reflections->width,
                         .height = reflections->height,
                         .scale = reflections->images[index].scale,
                         .light = reflections->images[index].radiance};
    OWNED Bytes file = {0};
    float scale;
    if (writer->failed || !succeeds(writer, encode_light(job, &page, format, &file, &scale))) return;
    if (index)
        add_file(job, &file, &job->report->probe_bytes, json, "reflections_group_%u.%s", index - 1, ENDINGS[format]);
    else
        add_file(job, &file, &job->report->probe_bytes, json, "reflections.%s", ENDINGS[format]);
    put(writer, json, "width", json_integer(page.width));
    put(writer, json, "height", json_integer(page.height));
    put(writer, json, "scale", json_real(scale));
}

static void add_probes(Export *job) {
    Writer *writer = job->writer;
    OWNED Bytes table = {0};
    if (!job->lighting->probes.probe_count || !export_progress(job, "probes", 0.6f) ||
        !succeeds(writer, write_probe_table(job, &table)))
        return;
    uint32_t height = (uint32_t)(table.count / (PROBE_TABLE_WIDTH * sizeof(Float4)));
    Ktx2Image image = {table.at, KTX2_RGBA32_SFLOAT, PROBE_TABLE_WIDTH, height};
    OWNED Bytes ktx2 = {0};
    bool as_image = is_form(job, LX_EXPORT_FORM_ENGINE);
    if (as_image && !succeeds(writer, ktx2_encode(job->cx, &image, &ktx2))) return;
    json_t *json = object_in(writer, job->manifest, "probes");
    add_file(job, as_image ? &ktx2 : &table, &job->report->probe_bytes, json, "probes.bin");
    put(writer, json, "width", json_integer(PROBE_TABLE_WIDTH));
    put(writer, json, "height", json_integer(height));

    const Reflections *reflections = &job->lighting->probes.reflections;
    json = write_reflection_probes(writer, json, reflections);
    for (uint32_t i = 0; i < reflections->image_count; i++) {
        json_t *item = i ? add_group(writer, json, reflections->images[i].radiance) : json;
        if (item) add_reflection_image(job, item, i);
    }
}

static void add_environment(Export *job) {
    Writer *writer = job->writer;
    if (is_form(job, LX_EXPORT_FORM_ENGINE)) {
        write_environment(writer, job->manifest, &job->lighting->environment);
        return;
    }
    write_environment(writer, job->manifest, &(Environment){.settings = job->lighting->environment.settings});
    const Image *sky = job->lighting->environment.sky;
    OWNED Bytes file = {0};
    bool floats = sky && sky->format == LX_PIXELS_RGBA32F;
    if (sky && succeeds(writer, (floats ? hdr_encode : png_encode)(job->cx, sky, &file)))
        add_file(job, &file, &job->report->sky_bytes,
                 object_in(writer, object_in(writer, job->manifest, "environment"), "skyImage"), "sky.%s",
                 floats ? "hdr" : "png");
}

static json_t *add_node(Export *job, const char *list, const ModelNode *node) {
    Writer *writer = job->writer;
    json_t *json = push(writer, list_in(writer, job->manifest, list), json_object());
    put(writer, json, "node", json_integer(node->source_node));
    put_name(writer, json, gltf_name(gltf_item(job->document, "nodes", node->source_node)));
    return json;
}

static void add_nodes(Export *job) {
    Writer *writer = job->writer;
    for (const ModelNode *node = job->model->nodes.at; node < job->model->nodes.at + job->model->nodes.count; node++) {
        if (node->light_is_baked) add_node(job, "bakedLights", node);
        if (!node->lightmap || is_form(job, LX_EXPORT_FORM_ENGINE)) continue; // That form's UVs are final.
        json_t *root = compresses_pages(job) ? job->repacked.writer.root : job->document->json.value;
        Json baked = luxel_extension(item_of(member_of((Json){root, root}, "nodes"), node->source_node));
        json_t *entries = put(writer, add_node(job, "nodes", node), "primitives",
                              json_deep_copy(member_of(baked, "primitives").value));
        for (size_t i = 0; i < json_array_size(entries); i++) {
            json_object_del(json_array_get(entries, i), "darkFront");
            json_object_del(json_array_get(entries, i), "darkBack");
        }
    }
}

// `key` is a member of the baked file's extension, at `baked`.
static void copy_member(Writer *writer, json_t *json, Json baked, const char *key) {
    if (has_field(baked, key)) put(writer, json, key, json_deep_copy(member_of(baked, key).value));
}

// What ties lights and emission to channels and groups. The engine form leaves it at its nodes and materials.
static void add_links(Export *job, const char *list, const char *index_key) {
    static const char *const KEYS[] = {"shadowmaskChannel", "lightGroup", "emissionGroup"};
    Writer *writer = job->writer;
    for (uint32_t i = 0; i < gltf_count(job->document, list); i++) {
        Json item = gltf_item(job->document, list, i), baked = luxel_extension(item);
        if (!has_field(baked, KEYS[0]) && !has_field(baked, KEYS[1]) && !has_field(baked, KEYS[2])) continue;
        json_t *json = push(writer, list_in(writer, job->manifest, "sources"), json_object());
        put(writer, json, index_key, json_integer(i));
        put_name(writer, json, gltf_name(item));
        for (size_t k = 0; k < COUNT_OF(KEYS); k++) copy_member(writer, json, baked, KEYS[k]);
    }
}

void write_manifest(Export *job, json_t *manifest) {
    Writer *writer = job->writer;
    job->manifest = manifest;
    put(writer, manifest, "version", json_integer(LIGHTMAP_VERSION));
    list_in(writer, manifest, "pages");
    if (is_form(job, LX_EXPORT_FORM_PAGES)) list_in(writer, manifest, "nodes");
    list_in(writer, manifest, "bakedLights");
    put(writer, manifest, "lightScale", json_real(job->document->light_scale));
    write_bake_matrix(writer, manifest, &job->lighting->scene_from_bake);
    copy_member(writer, manifest, luxel_extension(job->document->json), "lightGroups");
    copy_member(writer, manifest, luxel_extension(job->document->json), "sunShadowmaskChannel");
    if (page_format(job) == LX_PAGE_FORMAT_PNG) choose_exposure(job);
    uint32_t count = job->lighting->page_count;
    for (uint32_t i = 0; i < count && export_progress(job, "pages", 0.6f * (float)i / (float)count); i++)
        add_page(job, i);
    add_probes(job);
    add_environment(job);
    add_nodes(job);
    if (!is_form(job, LX_EXPORT_FORM_PAGES)) return;
    add_links(job, "nodes", "node");
    add_links(job, "materials", "material");
}
