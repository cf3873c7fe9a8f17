// Images on a device, with mip levels that are made there, and their edits.
#include "gpu_scene/textures.h"

#include "asset/texture_lookup.h"

#include "shaders/update/generate_mip.h"

#define WRITE_COST_BYTES 4096 // One more transfer takes about as long as sending this many.
#define BRIEF_TEXELS 65536u   // Starting the dispatches for an image takes about as long as making this many.

_Static_assert(WRAP_REPEAT == LX_WRAP_REPEAT && WRAP_CLAMP == LX_WRAP_CLAMP && WRAP_MIRROR == LX_WRAP_MIRROR, "wraps");

// An image has one set of mip levels for being read as data, and another for being read as sRGB.
enum { KEY_DATA_MIPS, KEY_SRGB_MIPS };

static uint64_t key_of_mips(bool srgb) { return srgb ? KEY_SRGB_MIPS : KEY_DATA_MIPS; }

static const Buffer *find_mips(const GpuScene *scene, const Image *image, bool srgb) {
    return asset_cache_find(&scene->store->asset_cache, image, key_of_mips(srgb));
}

static Texture placed_texture(const GpuScene *scene, const TextureUse *use, bool srgb, const Buffer *mips) {
    Texture texture = texture_from(use);
    texture.decode = (float *)scene->store->decode_tables.address + (srgb ? 256 : 0);
    texture.pixels = asset_cache_find(&scene->store->asset_cache, use->image, pointer_key(use->image->pixels))->address;
    texture.mips = mips->address;
    return texture;
}

// Those texels that depend on the image's rows from `top` up to `bottom`. A texel reads up to three rows above it.
static bool make_mips(Context *cx, GpuScene *scene, const Image *image, bool srgb, const Buffer *mips, uint32_t top,
                      uint32_t bottom) {
    Texture texture = placed_texture(scene, &(TextureUse){.image = (Image *)image}, srgb, mips);
    for (uint32_t level = 1; level < texture.levels; level++) {
        uint32_t width = level_side(texture.width, level);
        top = top ? (top - 1) / 2 : 0;
        bottom = minu((bottom + 1) / 2, level_side(texture.height, level));
        GenerateMipArgs args = {texture, texture.mips, level, srgb};
        if (!(!top && bottom * width <= BRIEF_TEXELS
                  ? RUN_BRIEF_KERNEL(cx, scene->device, generate_mip, &args, bottom * width)
                  : device_run_range(cx, scene->device, KERNEL_generate_mip, &args, sizeof args, top * width,
                                     bottom * width)))
            return false;
    }
    return true;
}

bool scene_remake_mips(Context *cx, GpuScene *scene, const Image *image, uint32_t top, uint32_t bottom) {
    for (int srgb = 0; srgb < 2; srgb++) {
        const Buffer *mips = find_mips(scene, image, srgb);
        if (mips && !make_mips(cx, scene, image, srgb, mips, top, bottom)) return false;
    }
    return true;
}

static bool create_mips(Context *cx, Device *device, const Image *image, Buffer *mips) {
    Texture texture = texture_from(&(TextureUse){.image = (Image *)image});
    uint32_t starts[MAX_TEXTURE_LEVELS] = {0}, end = MAX_TEXTURE_LEVELS;
    for (uint32_t level = 1; level < texture.levels; level++) {
        starts[level] = end;
        end += level_side(texture.width, level) * level_side(texture.height, level);
    }
    return buffer_create(cx, device, end * sizeof(uint32_t), mips) && buffer_write(cx, mips, 0, starts, sizeof starts);
}

bool scene_make_some_mips(Context *cx, GpuScene *scene, const Image *image, bool srgb, Buffer *mips, size_t *rows,
                          size_t *budget) {
    size_t top = *rows, texels_a_row = image->width / 3 + 1;
    *rows += 1 + smaller_size(image->height - top - 1, *budget / texels_a_row);
    *budget -= smaller_size((*rows - top) * texels_a_row + BRIEF_TEXELS, *budget);
    if ((!top && !create_mips(cx, scene->device, image, mips)) ||
        !make_mips(cx, scene, image, srgb, mips, (uint32_t)top, (uint32_t)*rows))
        return false;
    if (*rows < image->height) return true;
    Buffer whole = *mips;
    *mips = (Buffer){0};
    return asset_cache_add(cx, &scene->store->asset_cache, image, key_of_mips(srgb), whole);
}

static void drop_spare_mips(AssetCache *cache, const Image *image, bool uses_srgb) {
    CachedAsset *cached = asset_cache_entry(cache, image);
    for (size_t i = cached->buffers.count; cached->has_spare_mips && i--;)
        if (cached->buffers.at[i].key == key_of_mips(!uses_srgb)) asset_cache_drop(cache, cached, i);
    cached->has_spare_mips = false;
}

static bool send_rect(Context *cx, const Buffer *pixels, const Image *image, ImageRect rect) {
    if (pixels->address == image->pixels) return true; // The CPU reads them in place.
    size_t size = pixel_size(image->format), stride = size * image->width, row = size * (rect.right - rect.left);
    size_t rows = rect.bottom - rect.top, rows_per_write = stride - row > WRITE_COST_BYTES ? 1 : rows;
    for (size_t y = rect.top; y < rect.bottom; y += rows_per_write) {
        size_t at = y * stride + rect.left * size;
        if (!buffer_write(cx, pixels, at, (const char *)image->pixels + at, (rows_per_write - 1) * stride + row))
            return false;
    }
    return true;
}

// Brings the device's copy, if it has one, up to date. All else that was made from the image is dropped.
static bool follow_edits(Context *cx, GpuScene *scene, const Image *image) {
    AssetCache *cache = &scene->store->asset_cache;
    CachedAsset *cached = asset_cache_entry(cache, image);
    if (!cached || cached->edits == image->edits) return true;
    ImageRect rect =
        cached->edits >= image->edits_before_dirty ? image->dirty : (ImageRect){0, 0, image->width, image->height};
    cached->edits = image->edits;
    bool has_moved = !asset_cache_find(cache, image, pointer_key(image->pixels));
    for (size_t i = cached->buffers.count; i--;) {
        uint64_t key = cached->buffers.at[i].key;
        if (has_moved || (key > KEY_SRGB_MIPS && key != pointer_key(image->pixels))) asset_cache_drop(cache, cached, i);
    }
    bool is_in_material = cached->is_in_material;
    scene->store->textures_written += is_in_material;
    scene->store->images_moved += has_moved;
    if (is_in_material && !scene_note_emission_edit(cx, scene->store, image)) return false;
    if (has_moved) return !is_in_material || scene_rewrite_materials_with(cx, scene, image);
    return send_rect(cx, asset_cache_find(cache, image, pointer_key(image->pixels)), image, rect) &&
           scene_remake_mips(cx, scene, image, rect.top, rect.bottom);
}

bool scene_follow_image(Context *cx, GpuScene *scene, const Image *image) {
    SceneStore *store = scene->store;
    if (image == store->sharp_sky) release(TAKE(store->sharp_sky));
    if (image == store->dfg_source) {
        buffer_free(&store->ggx_dfg);
        store->textures_written++;
    }
    return follow_edits(cx, scene, image);
}

void scene_note_image_sent(GpuScene *scene, const Image *image) {
    CachedAsset *cached = asset_cache_entry(&scene->store->asset_cache, image);
    if (cached) cached->edits = image->edits;
}

// The CPU reads an image in place, unless it is to draw into it.
bool scene_send_pixels(Context *cx, GpuScene *scene, const Image *image) {
    AssetCache *cache = &scene->store->asset_cache;
    if (!follow_edits(cx, scene, image)) return false;
    Buffer pixels;
    if (!asset_cache_find(cache, image, pointer_key(image->pixels)) &&
        (!(image->is_render_texture ? buffer_upload : buffer_borrow)(cx, scene->device, image->pixels,
                                                                     image_size(image), &pixels) ||
         !asset_cache_add(cx, cache, image, pointer_key(image->pixels), pixels)))
        return false;
    scene_note_image_sent(scene, image);
    return true;
}

bool gpu_scene_upload_texture(Context *cx, GpuScene *scene, const TextureUse *use, bool srgb, Texture *texture) {
    const Image *image = use->image;
    if (!scene_send_pixels(cx, scene, image)) return false;
    drop_spare_mips(&scene->store->asset_cache, image, srgb);
    SCOPED(buffer_free) Buffer mips = {0};
    if (!find_mips(scene, image, srgb) &&
        !scene_make_some_mips(cx, scene, image, srgb, &mips, &(size_t){0}, &(size_t){SIZE_MAX}))
        return false;
    *texture = placed_texture(scene, use, srgb, find_mips(scene, image, srgb));
    return true;
}
