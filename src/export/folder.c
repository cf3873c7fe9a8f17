// The pages form: an image a page, the probes, the sky, and a manifest that is the baked file's extension.
#include "export/steps.h"

#include "formats/gltf/lighting.h"
#include "formats/image_file.h"
#include "formats/ktx2.h"
#include "os/path.h"

#include <stdio.h>

static const char *const ENDINGS[] = {[LX_PAGE_FORMAT_KTX2] = "ktx2",
                                      [LX_PAGE_FORMAT_EXR] = "exr",
                                      [LX_PAGE_FORMAT_HDR] = "hdr",
                                      [LX_PAGE_FORMAT_PNG] = "png"};

typedef ARRAY(FolderFile) Files;

// Takes over `bytes`, adds their size to `part`, and has `json`, which may be null, name the file.
PRINTF_LIKE(6)
static void add_file(Export *job, Files *files, Bytes *bytes, uint64_t *part, json_t *json, const char *format, ...) {
    FolderFile file = {.bytes = span_of(bytes)};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(file.name, sizeof file.name, format, arguments);
    va_end(arguments);
    if (!keep_block(job->writer, TAKE(bytes->at)) || !succeeds(job->writer, array_push(job->cx, files, file))) return;
    if (json) put(job->writer, json, "uri", json_string(file.name));
    *part += file.bytes.size;
    job->report->total_bytes += file.bytes.size;
}

static Image *float_page(Context *cx, const LightmapPage *page) {
    Image *image = image_create(cx, "", page->width, page->height, LX_PIXELS_RGBA32F);
    for (size_t i = 0; image && i < (size_t)page->width * page->height; i++) {
        vec3 light = texel_light(page, i);
        ((Float4 *)image->pixels)[i] = (Float4){light[0], light[1], light[2], half_to_float(page->light[4 * i + 3])};
    }
    return image;
}

static bool encode_light(Export *job, const LightmapPage *page, Bytes *file, float *scale) {
    lx_page_format format = job->options->page_format;
    *scale = format == LX_PAGE_FORMAT_KTX2 ? page->scale : format == LX_PAGE_FORMAT_PNG ? 1 / job->report->exposure : 1;
    if (format == LX_PAGE_FORMAT_KTX2)
        return ktx2_encode(job->cx, &(Ktx2Image){page->light, KTX2_RGBA16_SFLOAT, page->width, page->height}, file);
    HELD Image *image = format == LX_PAGE_FORMAT_PNG ? tonemap_page(job, page) : float_page(job->cx, page);
    return image && (format == LX_PAGE_FORMAT_PNG   ? png_encode
                     : format == LX_PAGE_FORMAT_EXR ? exr_encode
                                                    : hdr_encode)(job->cx, image, file);
}

static void add_page(Export *job, Files *files, uint32_t index) {
    Writer *writer = job->writer;
    const LightmapPage *page = &job->lighting->pages[index];
    uint64_t *part = &job->report->lightmap_bytes;
    json_t *json = push(writer, list_in(writer, writer->root, "pages"), json_object());
    OWNED Bytes light = {0};
    OWNED Bytes direction = {0};
    float scale;
    if (!succeeds(writer, encode_light(job, page, &light, &scale))) return;
    add_file(job, files, &light, part, json, "page_%u.%s", index, ENDINGS[job->options->page_format]);
    put(writer, json, "width", json_integer(page->width));
    put(writer, json, "height", json_integer(page->height));
    put(writer, json, "scale", json_real(scale));

    Image image = {.width = page->width, .height = page->height, .format = LX_PIXELS_RGBA8, .pixels = page->direction};
    if (page->direction && succeeds(writer, png_encode(job->cx, &image, &direction)))
        add_file(job, files, &direction, part, object_in(writer, json, "direction"), "page_%u_direction.png", index);
}

static void add_probes(Export *job, Files *files) {
    Writer *writer = job->writer;
    OWNED Bytes table = {0};
    if (!job->lighting->probes.probe_count || !export_progress(job, "probes", 0.6f) ||
        !succeeds(writer, write_probe_table(job, &table)))
        return;
    json_t *json = object_in(writer, writer->root, "probes");
    add_file(job, files, &table, &job->report->probe_bytes, json, "probes.bin");
    put(writer, json, "width", json_integer(PROBE_TABLE_WIDTH));
    put(writer, json, "height", json_integer((json_int_t)(table.count / (PROBE_TABLE_WIDTH * sizeof(Float4)))));
}

static void add_environment(Export *job, Files *files) {
    Writer *writer = job->writer;
    write_environment(writer, writer->root, &(Environment){.settings = job->lighting->environment.settings});
    const Image *sky = job->lighting->environment.sky;
    OWNED Bytes file = {0};
    bool floats = sky && sky->format == LX_PIXELS_RGBA32F;
    if (sky && succeeds(writer, (floats ? hdr_encode : png_encode)(job->cx, sky, &file)))
        add_file(job, files, &file, &job->report->sky_bytes,
                 object_in(writer, object_in(writer, writer->root, "environment"), "skyImage"), "sky.%s",
                 floats ? "hdr" : "png");
}

static json_t *add_node(Export *job, const char *list, const ModelNode *node) {
    Writer *writer = job->writer;
    json_t *json = push(writer, list_in(writer, writer->root, list), json_object());
    put(writer, json, "node", json_integer(node->source_node));
    put_name(writer, json, gltf_name(gltf_item(job->document, "nodes", node->source_node)));
    return json;
}

static void add_nodes(Export *job) {
    Writer *writer = job->writer;
    for (const ModelNode *node = job->model->nodes.at; node < job->model->nodes.at + job->model->nodes.count; node++) {
        if (node->light_is_baked) add_node(job, "bakedLights", node);
        if (!node->lightmap) continue;
        Json extensions = member_of(gltf_item(job->document, "nodes", node->source_node), "extensions");
        json_t *entries = put(writer, add_node(job, "nodes", node), "primitives",
                              json_deep_copy(member_of(member_of(extensions, LIGHTMAP_EXTENSION), "primitives").value));
        for (size_t i = 0; i < json_array_size(entries); i++) {
            json_object_del(json_array_get(entries, i), "darkFront");
            json_object_del(json_array_get(entries, i), "darkBack");
        }
    }
}

// The path is opened as for writing, since the export is to replace it.
static bool is_export_manifest(Context *cx, const char *path, bool *answer) {
    SCOPED(os_file_close) OsFile file = {0};
    char text[64] = "", key[8] = "";
    size_t size;
    if (!file_open(cx, &file, path, OS_OPEN_UPDATE)) return false;
    if (!os_file_read_at(file, 0, text, sizeof text - 1, &size)) return fail_from_errno(cx, LX_ERROR_IO, path, "read");
    *answer = sscanf(text, " { \"version\" : %*[0-9] , \"%7[a-z]", key) == 1 && !strcmp(key, "pages");
    return true;
}

// The user names only the folder, where a web app's manifest or the scene's own sky may have the name of one of these
// files. They are replaced only where an earlier export has left its manifest.
static bool check_replaceable(Context *cx, const char *folder, const Files *files) {
    static const char *const COMMON_NAMES[] = {"manifest.json", "sky.hdr", "sky.png"};
    bool has_export = false;
    for (size_t i = 0; i < COUNT_OF(COMMON_NAMES) && !has_export; i++) {
        size_t index = 0;
        while (index < files->count && strcmp(files->at[index].name, COMMON_NAMES[i]) != 0) index++;
        OS_PATH char *path = os_path_format("%s/%s", folder, COMMON_NAMES[i]);
        OsFileInfo info;
        if (!path) return fail_from_errno(cx, LX_ERROR_OUT_OF_MEMORY, folder, "write");
        if (index == files->count || !os_path_info(path, &info) || info.kind != OS_FILE_REGULAR) continue;
        if (i == 0 && !is_export_manifest(cx, path, &has_export)) return false;
        if (!has_export)
            return fail(cx, LX_ERROR_IO, "%s: is not from an export, and would be overwritten; choose another folder",
                        path);
    }
    return true;
}

bool export_folder(Export *job, const char *path) {
    Writer *writer = job->writer;
    OWNED Files files = {0};
    json_object_clear(writer->root);
    put(writer, writer->root, "version", json_integer(LIGHTMAP_VERSION));
    list_in(writer, writer->root, "pages");
    list_in(writer, writer->root, "nodes");
    list_in(writer, writer->root, "bakedLights");
    put(writer, writer->root, "lightScale", json_real(job->document->light_scale));
    if (job->options->page_format == LX_PAGE_FORMAT_PNG) choose_exposure(job);
    uint32_t count = job->lighting->page_count;
    for (uint32_t i = 0; i < count && export_progress(job, "pages", 0.6f * (float)i / (float)count); i++)
        add_page(job, &files, i);
    add_probes(job, &files);
    add_environment(job, &files);
    add_nodes(job);

    OWNED Bytes text = {0};
    if (!writer->failed &&
        succeeds(writer, write_json(writer, writer->root, JSON_INDENT(2) | JSON_REAL_PRECISION(9), &text) &&
                             bytes_append(job->cx, &text, "\n", 1)))
        add_file(job, &files, &text, &job->report->json_bytes, NULL, "manifest.json");
    job->report->files = files.count;
    return export_progress(job, "write", 1) && check_replaceable(job->cx, path, &files) &&
           folder_write(job->cx, path, files.at, files.count);
}
