// Implements include/luxel/loading.h, and the calls of other headers that load the same kinds of file from a path.
#include "api/app.h"

#include "api/load_queue.h"
#include "asset/voxels.h"
#include "formats/assimp.h"
#include "formats/font.h"
#include "formats/gltf.h"
#include "formats/gltf/document.h"
#include "formats/image_file.h"
#include "formats/vox.h"
#include "render/frame.h"
#include "world/raycast.h"

#define MAX_IMAGE_FILE_BYTES ((size_t)1 << 31)

static void *named_on_failure(Context *cx, const lx_source *source, void *asset) {
    if (!asset) error_prefix(cx, "%s", source->path);
    return asset;
}

static size_t model_limit(const char *path) { return is_vox_path(path) ? MAX_VOX_FILE_BYTES : MAX_GLTF_FILE_BYTES; }
static size_t image_limit(__attribute__((unused)) const char *path) { return MAX_IMAGE_FILE_BYTES; }
static size_t font_limit(__attribute__((unused)) const char *path) { return MAX_FONT_FILE_BYTES; }

static void *decode_model(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options) {
    if (is_vox_path(source->path)) return vox_load(cx, source->path, span_of(file), options);
    return (is_assimp_path(source->path) ? assimp_decode : gltf_decode)(cx, source, file, options);
}

// A rigged mesh is traced in its pose, which is not known yet.
static bool build_model_trees(Context *cx, const void *asset, GeometryTrees *trees) {
    const ModelAsset *model = asset;
    for (size_t i = 0; i < model->nodes.count; i++) {
        const Mesh *mesh = model->nodes.at[i].mesh;
        for (uint32_t k = 0; mesh && k < mesh->primitive_count; k++)
            if (!mesh->primitives[k].geometry->rig && !geometry_trees_build(cx, trees, mesh->primitives[k].geometry))
                return false;
    }
    return true;
}

static Preload *preload_model_asset(Context *cx, const DeviceInfo *info, const void *asset) {
    return preload_model(cx, info, asset);
}

static Preload *preload_image(Context *cx, const DeviceInfo *info, const void *asset) {
    (void)info;
    return preload_texture(cx, asset);
}

// It has no name, since that may be saved, and a baked file holds no paths.
static void *decode_image(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options) {
    (void)options;
    return named_on_failure(cx, source, image_decode(cx, NULL, span_of(file)));
}

static void *decode_font(Context *cx, const lx_source *source, Bytes *file, const lx_load_options *options) {
    (void)options;
    return named_on_failure(cx, source, font_decode(cx, file));
}

static const AssetKind MODEL = {"model", model_limit, decode_model, build_model_trees, preload_model_asset};
static const AssetKind TEXTURE = {"texture", image_limit, decode_image, NULL, preload_image};
static const AssetKind FONT = {"font", font_limit, decode_font, NULL, NULL};

// These three take over the caller's reference, and accept null.
static lx_model_asset publish_model(lx_app *app, void *asset) {
    HELD ModelAsset *model = asset;
    if (!model) return (lx_model_asset){0};
    // Kernels that a GPU compiles ahead of the first frame then have the code for its materials.
    for (size_t i = 0; app->device && i < model->nodes.count; i++) {
        const Mesh *mesh = model->nodes.at[i].mesh;
        for (uint32_t k = 0; mesh && k < mesh->primitive_count; k++)
            if (mesh->primitives[k].material)
                device_expect(app->device, kernel_features_of(mesh->primitives[k].material));
    }
    return PUBLISH(app, models, lx_model_asset, .asset = model);
}

static lx_texture publish_texture(lx_app *app, void *asset) {
    HELD Image *image = asset;
    return image ? PUBLISH(app, textures, lx_texture, .asset = image) : (lx_texture){0};
}

static lx_font publish_font(lx_app *app, void *asset) {
    HELD Font *font = asset;
    return font ? PUBLISH(app, fonts, lx_font, .asset = font) : (lx_font){0};
}

// False for a null app too.
static bool read_source(lx_app *app, const lx_source *given, lx_source *source) {
    if (!app || !check_pointer(&app->cx, "source", given) || !READ_DESCRIPTOR(&app->cx, lx_source, given, source))
        return false;
    if (!source->data && source->size) return check_pointer(&app->cx, "source.data", NULL);
    if (source->data && !(source->path && *source->path))
        source->path = source_name_for((Span){source->data, source->size});
    return check_pointer(&app->cx, "path", source->path);
}

static bool read_options(Context *cx, const lx_load_options *given, lx_load_options *whole) {
    if (!READ_DESCRIPTOR(cx, lx_load_options, given, whole)) return false;
    const lx_load_options options = *whole;
    return CHECK_RANGE(cx, options.light_scale, -LARGEST, LARGEST) &&
           (options.meters_per_unit == 0 || CHECK_RANGE(cx, options.meters_per_unit, LEAST_UNIT, MOST_UNIT)) &&
           CHECK_RANGE(cx, options.voxel_size, LEAST_VOXEL_SIZE, MOST_VOXEL_SIZE);
}

static void *load_now(lx_app *app, const AssetKind *kind, const lx_source *given,
                      const lx_load_options *given_options) {
    lx_source source;
    lx_load_options options;
    OWNED Bytes file = {0};
    bool has_read = read_source(app, given, &source) && read_options(&app->cx, given_options, &options) &&
                    source_read(&app->cx, &source, kind->limit(source.path), &file);
    return has_read ? kind->decode(&app->cx, &source, &file, &options) : NULL;
}

lx_model_asset lx_load_model_from(lx_app *app, const lx_source *source, const lx_load_options *options) {
    if (app) sweep_implicit_ids(app);
    return publish_model(app, load_now(app, &MODEL, source, options));
}

lx_texture lx_load_texture_from(lx_app *app, const lx_source *source) {
    return publish_texture(app, load_now(app, &TEXTURE, source, NULL));
}

lx_font lx_load_font_from(lx_app *app, const lx_source *source) {
    return publish_font(app, load_now(app, &FONT, source, NULL));
}

lx_status lx_load_world_from(lx_app *app, const lx_source *given) {
    lx_source source;
    return status_of(app, read_source(app, given, &source) && gltf_load_world(&app->cx, app->world, &source));
}

#define AT_PATH(file) (&LX_DESC(lx_source, .path = (file)))

lx_model_asset lx_load_model(lx_app *app, const char *path) { return lx_load_model_from(app, AT_PATH(path), NULL); }

lx_model_asset lx_load_model_with(lx_app *app, const char *path, const lx_load_options *options) {
    return lx_load_model_from(app, AT_PATH(path), options);
}

lx_texture lx_load_texture(lx_app *app, const char *path) { return lx_load_texture_from(app, AT_PATH(path)); }
lx_font lx_load_font(lx_app *app, const char *path) { return lx_load_font_from(app, AT_PATH(path)); }
lx_status lx_load_world(lx_app *app, const char *path) { return lx_load_world_from(app, AT_PATH(path)); }

static lx_load start_loading(lx_app *app, const AssetKind *kind, const lx_source *given,
                             const lx_load_options *given_options) {
    lx_source source;
    lx_load_options options;
    Id id;
    if (!read_source(app, given, &source) || !read_options(&app->cx, given_options, &options)) return (lx_load){0};
    if (!app->loads) app->loads = load_queue_create(&app->cx);
    const DeviceInfo *device = app->device ? device_info(app->device) : NULL;
    if (!app->loads || !load_start(&app->cx, app->loads, kind, &source, &options, app->raycaster != NULL, device, &id))
        return (lx_load){0};
    return (lx_load){id.index, id.generation};
}

lx_load lx_start_loading_model(lx_app *app, const lx_source *source, const lx_load_options *options) {
    return start_loading(app, &MODEL, source, options);
}

lx_load lx_start_loading_texture(lx_app *app, const lx_source *source) {
    return start_loading(app, &TEXTURE, source, NULL);
}

lx_load lx_start_loading_font(lx_app *app, const lx_source *source) { return start_loading(app, &FONT, source, NULL); }

// Null until a frame or lx_warm_up() has opened it.
static GpuScene *scene_of(const lx_app *app) {
    return app->frame && app->frame->sync->scene.address ? &app->frame->sync->scene : NULL;
}

void step_loads(lx_app *app) {
    if (!scene_of(app)) return;
    uint64_t sent = device_counts(app->device).bytes_sent;
    loads_step(&app->cx, app->loads, scene_of(app));
    app->frame->report.bytes_sent += device_counts(app->device).bytes_sent - sent;
}

bool lx_is_load_done(const lx_app *app, lx_load load) {
    return !app || !load_kind(app->loads, ID_OF(load)) || load_is_done(app->loads, ID_OF(load), scene_of(app) != NULL);
}

// Null for a null app too.
static const AssetKind *find_load(lx_app *app, lx_load load) {
    const AssetKind *kind = app ? load_kind(app->loads, ID_OF(load)) : NULL;
    if (app && !kind) error_set_stale(&app->cx, "load", ID_OF(load));
    return kind;
}

static void *finish_loading(lx_app *app, const AssetKind *wanted, lx_load load) {
    const AssetKind *kind = find_load(app, load);
    if (kind == wanted)
        return load_finish(&app->cx, app->loads, ID_OF(load),
                           app->raycaster ? raycaster_geometry_trees(app->raycaster) : NULL, scene_of(app));
    if (kind)
        error_set(&app->cx, LX_ERROR_INVALID_ARGUMENT, "load is of a %s, and not of a %s", kind->name, wanted->name);
    return NULL;
}

lx_model_asset lx_finish_loading_model(lx_app *app, lx_load load) {
    return publish_model(app, finish_loading(app, &MODEL, load));
}

lx_texture lx_finish_loading_texture(lx_app *app, lx_load load) {
    return publish_texture(app, finish_loading(app, &TEXTURE, load));
}

lx_font lx_finish_loading_font(lx_app *app, lx_load load) {
    return publish_font(app, finish_loading(app, &FONT, load));
}

lx_status lx_cancel_load(lx_app *app, lx_load load) {
    if (!find_load(app, load)) return status_of(app, false);
    load_cancel(app->loads, ID_OF(load));
    return LX_OK;
}
