// Lightmaps as plain images: automatic exposure, and the tone map and sRGB encoding that frames use.
#include "export/steps.h"

#include "shaders/post/tonemap.h"

#define BIN_SHIFT 20 // Of a float's bits, which leaves eight bins a stop.
#define BINS (1u << (31 - BIN_SHIFT))

typedef struct Histogram {
    uint64_t bins[BINS], total;
} Histogram;

// The light that this fraction of the lit texels do not pass.
static float percentile(const Histogram *histogram, double fraction) {
    uint32_t bin = 0;
    for (uint64_t below = histogram->bins[0]; (double)below < fraction * (double)histogram->total;)
        below += histogram->bins[++bin];
    return histogram->total ? clampf(bits_float((bin + 1) << BIN_SHIFT), 1e-15f, 1e15f) : 1;
}

void choose_exposure(Export *job) {
    job->report->exposure = job->options->exposure;
    if (job->options->exposure > 0) return;
    Histogram histogram = {0};
    for (uint32_t i = 0; i < job->lighting->page_count; i++) {
        const LightmapPage *page = &job->lighting->pages[i];
        for (size_t texel = 0; texel < (size_t)page->width * page->height; texel++) {
            float light = largest(texel_light(page, texel));
            if (!(light > 0) || !page->light[4 * texel + 3]) continue;
            histogram.bins[float_bits(light) >> BIN_SHIFT]++;
            histogram.total++;
        }
    }
    // A lightmap is exposed again by its engine, so only the hot spots beside lights may clip. The unlit and engine
    // forms are seen at this exposure: middle tones go to middle grey, unless that would take a tenth of the scene past
    // white.
    const float usual_albedo = 0.5f;
    float white = is_form(job, LX_EXPORT_FORM_UNLIT) || is_form(job, LX_EXPORT_FORM_ENGINE)
                      ? usual_albedo * maxf(percentile(&histogram, 0.5) / MIDDLE_GREY, percentile(&histogram, 0.9))
                      : percentile(&histogram, 0.999);
    job->report->exposure = 1 / white;
}

void tonemap_texels(const Export *job, Float4 *radiance, uint32_t count, uint32_t *pixels) {
    TonemapArgs args = {
        .radiance = radiance,
        .image = pixels,
        .mapping = {.exposure = job->report->exposure,
                    .contrast = 1,
                    .tone_map = is_form(job, LX_EXPORT_FORM_UNLIT) ? job->options->tone_map : TONE_MAP_NONE},
        .width = count};
    for (uint32_t i = 0; i < count; i++) {
        float alpha = radiance[i].w; // tonemap() would premultiply the colour by it.
        radiance[i].w = 1;
        tonemap(args, i);
        pixels[i] = (pixels[i] & 0xffffff) | pack_bytes(vec4(0, 0, 0, alpha));
    }
}

Image *tonemap_page(const Export *job, const LightmapPage *page) {
    enum { RUN = 1 << 16 };
    OWNED Float4 *run = NEW(job->cx, Float4, RUN);
    Image *image = run ? image_create(job->cx, "", page->width, page->height, LX_PIXELS_RGBA8) : NULL;
    for (uint32_t first = 0, count = page->width * page->height; image && first < count; first += RUN) {
        uint32_t size = minu(RUN, count - first);
        for (uint32_t i = 0; i < size; i++) run[i] = pack4(with_w(texel_light(page, first + i), 1));
        tonemap_texels(job, run, size, (uint32_t *)image->pixels + first);
    }
    return image;
}

// Dithered by a whole step, so that the mean of a dim region is right though its texels are few steps from black.
Image *linear_page(const Export *job, const LightmapPage *page) {
    Image *image = image_create(job->cx, "", page->width, page->height, LX_PIXELS_RGBA8);
    for (uint32_t i = 0; image && i < page->width * page->height; i++) {
        float dither = ((float)(hash32(i) >> 24) - 127.5f) / (256 * 255);
        ((uint32_t *)image->pixels)[i] = pack_bytes(with_w(texel_light(page, i) * job->report->exposure + dither, 1));
    }
    return image;
}

Image *float_page(Context *cx, const LightmapPage *page, float factor) {
    Image *image = image_create(cx, "", page->width, page->height, LX_PIXELS_RGBA32F);
    for (size_t i = 0; image && i < (size_t)page->width * page->height; i++)
        ((Float4 *)image->pixels)[i] =
            pack4(with_w(texel_light(page, i) * factor, half_to_float(page->light[4 * i + 3])));
    return image;
}
