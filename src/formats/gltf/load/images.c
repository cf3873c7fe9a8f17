// The images that materials use.
#include "formats/gltf/load/loader.h"

#include "base/pool.h"
#include "formats/gltf/uri.h"
#include "formats/image_file.h"

// The file that an image comes from, or else its name.
static const char *label_of(Json image) {
    const char *uri = json_string_value(member_of(image, "uri").value);
    return uri && !uri_is_data(uri) ? uri : gltf_name(image);
}

static bool fail_within_image(Context *cx, Json image) {
    if (*label_of(image)) error_prefix(cx, "%.160s", label_of(image));
    return fail_within_field(cx, image, NULL);
}

static bool is_texture_type(const char *type) {
    static const char *const TYPES[] = {"image/png", "image/jpeg", "image/webp", "image/avif", "image/ktx2"};
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (!strcmp(type, TYPES[i])) return true;
    return false;
}

static bool plan_pixels(Context *cx, Loader *loader, Span file) {
    const char *type = image_media_type(file);
    if (type && !is_texture_type(type))
        return fail(cx, LX_ERROR_UNSUPPORTED, "is %s, and a texture must be PNG, JPEG, WebP, AVIF or KTX2", type);
    size_t size;
    if (!image_decoded_size(cx, file, &size)) return false;
    loader->pixel_bytes += (double)size;
    return gltf_check_pixel_bytes(cx, loader->document, loader->pixel_bytes);
}

// Images that are the same bytes, by naming one view or one file, are decoded once.
bool plan_image(Context *cx, Loader *loader, uint32_t index, TextureUse *use) {
    Span file = loader->document->images[index];
    uint64_t key = hash_bytes(0, &file, sizeof file);
    uint32_t job = map_get(&loader->image_job_by_bytes, key);
    if (job == MAP_ABSENT) {
        job = (uint32_t)loader->image_jobs.count;
        if (!plan_pixels(cx, loader, file)) return fail_within_image(cx, gltf_item(loader->document, "images", index));
        if (!array_push(cx, &loader->image_jobs, (ImageJob){index, NULL}) ||
            !map_put(cx, &loader->image_job_by_bytes, key, job))
            return false;
    }
    return array_push(cx, &loader->image_users, (ImageUser){use, job});
}

static bool decode_image(Context *cx, void *user, size_t index) {
    const Loader *loader = user;
    ImageJob *job = &loader->image_jobs.at[index];
    Json json = gltf_item(loader->document, "images", job->index);
    job->image = image_decode(cx, gltf_name(json), loader->document->images[job->index]);
    return job->image || fail_within_image(cx, json);
}

bool decode_images(Context *cx, Loader *loader) {
    if (!parallel_for(cx, loader->image_jobs.count, decode_image, loader)) return false;
    for (size_t i = 0; i < loader->image_users.count; i++) {
        ImageUser user = loader->image_users.at[i];
        user.texture->image = retain(loader->image_jobs.at[user.job].image);
    }
    return true;
}
