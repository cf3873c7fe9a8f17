// The occlusion form: the baked ambient occlusion, as glTF's own occlusionTexture on the lightmap's UVs.
#include "export/steps.h"

bool check_occlusion(const Export *job) {
    for (uint32_t i = 0; i < job->lighting->page_count; i++)
        if (!job->lighting->pages[i].occlusion)
            return fail(job->cx, LX_ERROR_NOT_FOUND,
                        "%s: has no ambient occlusion; bake it with --ambient-occlusion, or with an occlusion_distance",
                        job->model->name);
    return true;
}

// Opaque, since a loader may premultiply. What no surface reads is open, so an engine that makes mipmaps of it fades
// the occlusion at a chart's edge, and draws no dark line there.
Image *occlusion_page(Context *cx, const LightmapPage *page) {
    Image *image = image_create(cx, "", page->width, page->height, LX_PIXELS_RGBA8);
    for (size_t i = 0; image && i < (size_t)page->width * page->height; i++) {
        const uint8_t *texel = &page->occlusion[4 * i];
        uint32_t open = texel[0] || texel[3] ? texel[0] : 255;
        ((uint32_t *)image->pixels)[i] = 0xff000000 | 0x010101 * open;
    }
    return image;
}

void show_occlusion(Export *job, json_t *material, uint32_t page) {
    Writer *writer = job->writer;
    if (json_object_get(material, "occlusionTexture") && !job->replaces_occlusion) {
        job->replaces_occlusion = true;
        log_warning(job->cx, "%s: the baked occlusion takes the place of materials' own occlusion textures",
                    job->model->name);
    }
    json_t *texture = put(writer, material, "occlusionTexture", json_object());
    put(writer, texture, "index", json_integer(job->first_page_texture + page));
    put(writer, texture, "texCoord", json_integer(LIGHTMAP_UV_SET));
}
