#include "gpu_scene/render_textures.h"

#include "gpu_scene/store.h"

#include "shaders/post/blit_output.h"

const Buffer *gpu_scene_drawn_pixels(const GpuScene *scene, const Image *image) {
    return scene->store ? asset_cache_find(&scene->store->asset_cache, image, pointer_key(image->pixels)) : NULL;
}

bool gpu_scene_shows_image(const GpuScene *scene, const Image *image) {
    const CachedAsset *cached = asset_cache_entry(&scene->store->asset_cache, image);
    return cached && cached->is_in_material;
}

bool gpu_scene_draw_into(Context *cx, GpuScene *scene, const Image *image, const Buffer *pixels) {
    if (!scene_send_pixels(cx, scene, image)) return false;
    const Buffer *to = gpu_scene_drawn_pixels(scene, image);
    BlitOutputArgs args = {pixels->address, to->address,   image->width, image->height,
                           image->width,    image->height, false,        false};
    bool copied = pixels->device == scene->device
                      ? RUN_KERNEL(cx, scene->device, blit_output, &args, image->width * image->height)
                      : buffer_write(cx, to, 0, pixels->address, image_size(image));
    return copied && scene_remake_mips(cx, scene, image, 0, image->height);
}
