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

static void add_light(Histogram *histogram, float light) {
    if (!(light > 0)) return;
    histogram->bins[float_bits(light) >> BIN_SHIFT]++;
    histogram->total++;
}

static bool box_holds(const ReflectionProbe *probe, const Affine *scene_from_bake, vec3 point) {
    lx_vec3 at = probe->position, low = probe->min, high = probe->max;
    lx_quat turn = probe->rotation;
    Affine bake_from_box = affine_from_pose(&(Pose){{at.x, at.y, at.z}, {turn.x, turn.y, turn.z, turn.w}, {1, 1, 1}});
    Affine scene_from_box = affine_multiply(scene_from_bake, &bake_from_box), box_from_scene;
    if (!affine_invert(&scene_from_box, &box_from_scene)) return false;
    vec3 local = affine_point(&box_from_scene, point);
    return largest(max3(vec3(low.x, low.y, low.z) - local, local - vec3(high.x, high.y, high.z))) <= 0;
}

// The reflection probe of the place where the first camera stands, or NO_INDEX.
static uint32_t probe_at_camera(Export *job) {
    const ModelAsset *model = job->model;
    const Reflections *reflections = &job->lighting->probes.reflections;
    size_t node = 0;
    while (node < model->nodes.count && !model->nodes.at[node].has_camera) node++;
    if (node == model->nodes.count) return NO_INDEX;
    OWNED Affine *transforms = model_node_transforms(job->cx, model);
    if (!succeeds(job->writer, transforms)) return NO_INDEX;
    for (uint32_t i = 0; i < reflections->probe_count; i++)
        if (box_holds(&reflections->probes[i], &job->lighting->scene_from_bake,
                      unpack3(column_of(&transforms[node], 3))))
            return i;
    return NO_INDEX;
}

// Texels would expose a house for its sunlit outside. Reflection probes see it as a player does, from each room.
static void meter_reflections(Export *job, Histogram *histogram) {
    const Reflections *reflections = &job->lighting->probes.reflections;
    uint32_t chosen = probe_at_camera(job);
    for (uint32_t probe = 0; probe < reflections->probe_count; probe++) {
        if (chosen != NO_INDEX && probe != chosen) continue;
        ReflectionLevel level = reflection_level(reflections, probe, 1);
        for (uint32_t i = 0; i < level.side * level.side; i++) {
            size_t texel = (size_t)(level.y + i / level.side) * reflections->width + level.x + i % level.side;
            const uint16_t *halves = reflections->images->radiance + 4 * texel;
            vec3 radiance = vec3(half_to_float(halves[0]), half_to_float(halves[1]), half_to_float(halves[2]));
            add_light(histogram, luminance(radiance) * reflections->images->scale);
        }
    }
}

void choose_exposure(Export *job) {
    job->report->exposure = job->options->exposure;
    if (job->options->exposure > 0) return;
    Histogram histogram = {0};
    if (is_form(job, LX_EXPORT_FORM_ENGINE)) meter_reflections(job, &histogram);
    if (histogram.total) {
        job->report->exposure = MIDDLE_GREY / percentile(&histogram, 0.5);
        return;
    }
    for (uint32_t i = 0; i < job->lighting->page_count; i++) {
        const LightmapPage *page = &job->lighting->pages[i];
        for (size_t texel = 0; texel < (size_t)page->width * page->height; texel++) {
            if (page->light[4 * texel + 3]) add_light(&histogram, largest(texel_light(page, texel)));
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
