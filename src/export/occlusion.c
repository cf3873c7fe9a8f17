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

// Of the nine texels round one, numbered by rows. It stays within the page.
static uint32_t texel_near(const LightmapPage *page, uint32_t texel, int which) {
    int x = clampi((int)(texel % page->width) + which % 3 - 1, 0, (int)page->width - 1);
    int y = clampi((int)(texel / page->width) + which / 3 - 1, 0, (int)page->height - 1);
    return (uint32_t)y * page->width + (uint32_t)x;
}

// Whether a surface may read it. Padding is not covered, and where it is black so is a covered texel beside it.
static bool is_in_use(const LightmapPage *page, uint32_t texel) {
    bool in_use = page->occlusion[4 * (size_t)texel] || page->occlusion[4 * (size_t)texel + 3];
    for (int i = 0; i < 9 && !in_use; i++) {
        const uint8_t *other = &page->occlusion[4 * (size_t)texel_near(page, texel, i)];
        in_use = !other[0] && other[3];
    }
    return in_use;
}

// Opaque, since a loader may premultiply. Most engines make mipmaps of it, whatever its sampler says, so the gaps
// between charts take the value of the nearest, by a flood fill.
Image *occlusion_page(Context *cx, const LightmapPage *page) {
    uint32_t count = page->width * page->height, filled = 0;
    OWNED uint32_t *queue = NEW(cx, uint32_t, count);
    Image *image = queue ? image_create(cx, "", page->width, page->height, LX_PIXELS_RGBA8) : NULL;
    if (!image) return NULL;
    uint32_t *pixels = image->pixels;
    for (uint32_t i = 0; i < count; i++) {
        pixels[i] = is_in_use(page, i) ? 0xff000000 | 0x010101u * page->occlusion[4 * (size_t)i] : 0;
        if (pixels[i]) queue[filled++] = i;
    }
    for (uint32_t next = 0; next < filled && filled < count; next++) {
        for (int i = 0; i < 9; i++) {
            uint32_t other = texel_near(page, queue[next], i);
            if (pixels[other]) continue;
            pixels[other] = pixels[queue[next]];
            queue[filled++] = other;
        }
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
