#include "gpu_scene/preload.h"

#include "accel/builder.h"
#include "gpu_scene/environment.h"
#include "gpu_scene/textures.h"
#include "gpu_scene/upload_queue.h"

#define TEXELS_A_STEP ((size_t)1 << 19)

typedef enum PartKind { PART_GEOMETRY, PART_DATA_TEXTURE, PART_SRGB_TEXTURE, PART_SKY, PART_LIGHTING } PartKind;

// It has arrays, and perhaps something that is made from them.
typedef struct Part {
    PartKind kind;
    const void *asset;
    DeviceBlas *blas;             // A geometry's, or null.
    SkyDistribution distribution; // A sky's.
} Part;

struct Preload {
    ARRAY(Part) parts;
    bool has_spare_mips; // Nothing says yet whether its texture is to be read as data or as sRGB.

    size_t next;    // The part that is being sent. The members below are for that one.
    bool is_listed; // Its arrays are in `queue`.
    UploadQueue queue;
    Buffer partial;  // For what is made from them,
    size_t progress; // and how many of its bytes or rows are there.
};

// ---- The host's work ----

static bool add_part(Context *cx, Preload *preload, Map *seen, PartKind kind, const void *asset) {
    uint64_t key = pointer_key(asset) + kind; // No asset is so small that this is another's.
    return !asset || map_get(seen, key) != MAP_ABSENT ||
           (map_put(cx, seen, key, 0) && array_push(cx, &preload->parts, (Part){kind, .asset = asset}));
}

// One of 8 bits is sent as floats, when it is first shown.
static bool add_sky(Context *cx, Preload *preload, Map *seen, const Image *image) {
    return !image || image->format == LX_PIXELS_RGBA8 || add_part(cx, preload, seen, PART_SKY, image);
}

static bool add_node(Context *cx, Preload *preload, Map *seen, const ModelNode *node) {
    const Mesh *drawn = node->lightmap ? node->lightmap->layout->mesh : node->mesh;
    for (uint32_t i = 0; drawn && i < drawn->primitive_count; i++)
        if (!add_part(cx, preload, seen, PART_GEOMETRY, drawn->primitives[i].geometry)) return false;
    for (uint32_t i = 0; node->mesh && i < node->mesh->primitive_count; i++) {
        const Material *material = node->mesh->primitives[i].material;
        for (TextureRole role = 0; material && role < SHADED_TEXTURE_ROLES; role++)
            if (!add_part(cx, preload, seen, role_is_srgb(role) ? PART_SRGB_TEXTURE : PART_DATA_TEXTURE,
                          material->textures[role].image))
                return false;
    }
    return add_part(cx, preload, seen, PART_LIGHTING, node->lightmap ? node->lightmap->lighting : NULL) &&
           add_sky(cx, preload, seen, node->environment ? node->environment->sky : NULL);
}

static bool add_model(Context *cx, Preload *preload, const ModelAsset *model) {
    OWNED Map seen = {0};
    for (size_t i = 0; i < model->nodes.count; i++)
        if (!add_node(cx, preload, &seen, &model->nodes.at[i])) return false;
    for (size_t i = 0; i < model->probes.count; i++)
        if (!add_part(cx, preload, &seen, PART_LIGHTING, model->probes.at[i].lighting)) return false;
    return add_sky(cx, preload, &seen, model->lighting ? model->lighting->environment.sky : NULL);
}

static bool prepare_part(Context *cx, Builder *builder, const DeviceInfo *info, Part *part) {
    if (part->kind == PART_SKY) return sky_distribution(cx, part->asset, &part->distribution);
    const Geometry *geometry = part->asset;
    if (part->kind != PART_GEOMETRY || !geometry->triangle_count) return true;
    InstanceDesc source = {.geometry = geometry, .world_from_local = &AFFINE_IDENTITY};
    AccelInstance instance = accel_instance_from((double[3]){0}, &source, (MaterialTraits){0});
    instance.deformed.stamp = geometry->rig != NULL;
    return (part->blas = blas_prebuild(cx, builder, info, &instance)) != NULL;
}

// Frees a preload whose parts have not all been `listed`, or cannot be prepared.
static Preload *prepared(Context *cx, Builder *builder, const DeviceInfo *info, Preload *preload, bool listed) {
    bool ok = listed;
    for (size_t i = 0; ok && i < preload->parts.count; i++) ok = prepare_part(cx, builder, info, &preload->parts.at[i]);
    if (ok) return preload;
    preload_free(preload);
    return NULL;
}

Preload *preload_model(Context *cx, const DeviceInfo *info, const ModelAsset *model) {
    Builder *builder = builder_create(cx);
    Preload *preload = builder ? NEW(cx, Preload, 1) : NULL;
    preload = prepared(cx, builder, info, preload, preload && add_model(cx, preload, model));
    builder_destroy(builder);
    return preload;
}

Preload *preload_texture(Context *cx, const Image *image) {
    Preload *preload = NEW(cx, Preload, 1);
    if (!preload) return NULL;
    bool is_sky = image->format != LX_PIXELS_RGBA8;
    preload->has_spare_mips = !is_sky;
    bool listed = is_sky ? array_push(cx, &preload->parts, (Part){PART_SKY, .asset = image})
                         : array_push(cx, &preload->parts, (Part){PART_SRGB_TEXTURE, .asset = image}) &&
                               array_push(cx, &preload->parts, (Part){PART_DATA_TEXTURE, .asset = image});
    return prepared(cx, NULL, NULL, preload, listed);
}

// ---- The device's ----

PreloadBudget preload_budget(const GpuScene *scene) { return (PreloadBudget){step_bytes(scene), TEXELS_A_STEP}; }

static bool list_arrays(Context *cx, const GpuScene *scene, const Part *part, Uploads *uploads) {
    if (part->kind == PART_GEOMETRY)
        return uploads_add_geometry(cx, uploads, scene, part->asset) && uploads_add_rig(cx, uploads, part->asset);
    if (part->kind == PART_LIGHTING)
        return scene->store->options.no_baked_light || uploads_add_lighting(cx, uploads, part->asset);
    const Image *image = part->asset;
    return uploads_add(cx, uploads, (Upload){image, image->pixels, image_size(image)});
}

static bool send_blas(Context *cx, GpuScene *scene, Part *part, size_t *bytes, bool *is_done) {
    // A device that is lost may be replaced by one of another kind.
    if (part->blas && !blas_suits(part->blas, scene->device)) blas_free(TAKE(part->blas));
    if (part->blas && !blas_send(cx, scene->device, part->blas, bytes)) return false;
    *is_done = !part->blas || blas_shared(part->blas);
    if (part->blas && *is_done) asset_cache_entry(&scene->store->asset_cache, part->asset)->blas = TAKE(part->blas);
    return true;
}

static bool send_distribution(Context *cx, Preload *preload, GpuScene *scene, const Part *part, size_t *bytes,
                              bool *is_done) {
    Span whole = {(const uint8_t *)part->distribution.at, part->distribution.count * sizeof(float)};
    if (!buffer_reserve(cx, scene->device, whole.size, 0, &preload->partial) ||
        !buffer_write_some(cx, &preload->partial, 0, whole, &preload->progress, bytes))
        return false;
    *is_done = preload->progress == whole.size;
    return !*is_done || scene_keep_distribution(cx, scene, part->asset, &preload->partial);
}

// What is made from its arrays, once those are there.
static bool send_rest(Context *cx, Preload *preload, GpuScene *scene, Part *part, PreloadBudget *budget,
                      bool *is_done) {
    *is_done = true;
    if (part->kind == PART_LIGHTING) return true;
    if (part->kind == PART_GEOMETRY) return send_blas(cx, scene, part, &budget->bytes, is_done);
    if (part->kind == PART_SKY) return send_distribution(cx, preload, scene, part, &budget->bytes, is_done);
    const Image *image = part->asset;
    if (!scene_make_some_mips(cx, scene, image, part->kind == PART_SRGB_TEXTURE, &preload->partial, &preload->progress,
                              &budget->texels))
        return false;
    asset_cache_entry(&scene->store->asset_cache, image)->has_spare_mips = preload->has_spare_mips;
    *is_done = preload->progress == image->height;
    return true;
}

static void leave_part(Preload *preload) {
    upload_queue_free(&preload->queue);
    buffer_free(&preload->partial);
    preload->is_listed = false;
    preload->progress = 0;
}

bool preload_step(Context *cx, Preload *preload, GpuScene *scene, PreloadBudget *budget, bool *is_done) {
    while (budget->bytes && budget->texels && preload->next < preload->parts.count) {
        Part *part = &preload->parts.at[preload->next];
        if (!preload->is_listed && !list_arrays(cx, scene, part, &preload->queue.uploads)) return false;
        preload->is_listed = true;
        bool is_sent = false;
        if (!upload_queue_step(cx, &preload->queue, scene, &budget->bytes) ||
            (upload_queue_is_done(&preload->queue) && !send_rest(cx, preload, scene, part, budget, &is_sent)))
            return false;
        if (!is_sent) break;
        leave_part(preload);
        preload->next++;
    }
    *is_done = preload->next == preload->parts.count;
    return true;
}

void preload_restart(Preload *preload) {
    if (preload->is_listed) blas_free(TAKE(preload->parts.at[preload->next].blas));
    leave_part(preload);
    preload->next = 0;
}

void preload_free(Preload *preload) {
    if (!preload) return;
    leave_part(preload);
    for (size_t i = 0; i < preload->parts.count; i++) {
        blas_free(preload->parts.at[i].blas);
        array_free(&preload->parts.at[i].distribution);
    }
    array_free(&preload->parts);
    mem_free(preload);
}
