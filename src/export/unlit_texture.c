// The unlit form's textures, by conservative rasterization in lightmap space. Each texel takes the lit colour of the
// nearest triangle whose bilinear fetches read it.
#include "export/steps.h"

#include "asset/texture_lookup.h"
#include "base/pool.h"
#include "shaders/light/lightmap.h"

#define BANDS 32            // Of rows, a job each.
#define FILTER_RADIUS 0.99f // Texels, along each axis, within which a bilinear fetch reads.
#define SUPERSAMPLES 4      // Along each side of a texel, where a texture is averaged over it.

// One side of one primitive of one node.
typedef struct Surface {
    const Geometry *geometry;
    const Material *material;
    const AtlasRect *rect;
    const AtlasRect *far_rect; // The other side's, if light comes through from there.
    bool emits;
} Surface;

typedef struct Fragment {
    const Surface *surface;
    uint32_t triangle;
    float distance; // Squared.
} Fragment;

typedef struct Target {
    ARRAY(Surface) surfaces;
    const Export *job;
    const LightmapPage *page;
    Image *image;
    float decode[256];
} Target;

// In the image's texels.
typedef struct Triangle {
    vec2 corners[3];
} Triangle;

static Triangle triangle_of(const Target *target, const Surface *surface, size_t index) {
    vec2 size = vec2((float)target->image->width, (float)target->image->height);
    Triangle triangle;
    for (int i = 0; i < 3; i++) {
        vec2 uv = unpack2(surface->geometry->lightmap_uvs[surface->geometry->indices[3 * index + i]]);
        triangle.corners[i] = (uv * unpack2(surface->rect->scale) + unpack2(surface->rect->offset)) * size;
    }
    return triangle;
}

// The weights of the second and third corners at the triangle's nearest point.
static vec2 nearest_barycentrics(const Triangle *triangle, vec2 point) {
    const vec2 *corners = triangle->corners, ab = corners[1] - corners[0], ac = corners[2] - corners[0];
    vec2 barycentrics = vec2(cross2(point - corners[0], ac), cross2(ab, point - corners[0])) / cross2(ab, ac);
    if (barycentrics[0] >= 0 && barycentrics[1] >= 0 && barycentrics[0] + barycentrics[1] <= 1) return barycentrics;
    const vec2 weights[] = {vec2(0, 0), vec2(1, 0), vec2(0, 1)};
    float least = INFINITY;
    for (int from = 2, to = 0; to < 3; from = to++) {
        vec2 edge = corners[to] - corners[from], offset = point - corners[from];
        float along = saturate(dot2(offset, edge) / maxf(dot2(edge, edge), 1e-20f));
        offset -= edge * along;
        if (dot2(offset, offset) >= least) continue;
        least = dot2(offset, offset);
        barycentrics = weights[from] + (weights[to] - weights[from]) * along;
    }
    return barycentrics;
}

static vec2 point_at(const Triangle *triangle, vec2 barycentrics) {
    const vec2 *corners = triangle->corners;
    return corners[0] + (corners[1] - corners[0]) * barycentrics[0] + (corners[2] - corners[0]) * barycentrics[1];
}

// The least and most of one coordinate, over the part of the triangle whose other coordinate lies between two values.
static vec2 extent_within(const Triangle *triangle, int axis, float low, float high) {
    vec2 extent = vec2(INFINITY, -INFINITY);
    for (int from = 2, to = 0; to < 3; from = to++) {
        vec2 a = triangle->corners[from], b = triangle->corners[to];
        if (maxf(a[!axis], b[!axis]) < low || minf(a[!axis], b[!axis]) > high) continue;
        for (int end = 0; end < 2; end++) {
            float across = (end ? b : a)[!axis], clamped = clampf(across, low, high);
            float along = clamped == across ? (float)end : (clamped - a[!axis]) / (b[!axis] - a[!axis]);
            float at = lerp(a[axis], b[axis], along);
            extent = vec2(minf(extent[0], at), maxf(extent[1], at));
        }
    }
    return extent;
}

// The first texel, and one past the last, whose centres are within the filter's radius of an extent.
static uint32_t first_texel(vec2 extent, uint32_t least, uint32_t most) {
    return (uint32_t)ceilf(clampf(extent[0] - FILTER_RADIUS - 0.5f, (float)least, (float)most));
}
static uint32_t end_texel(vec2 extent, uint32_t least, uint32_t most) {
    return (uint32_t)clampf(extent[1] + FILTER_RADIUS + 0.5f, (float)least, (float)most);
}

static void rasterize_triangle(const Target *target, const Surface *surface, uint32_t index, uint32_t top,
                               uint32_t bottom, Fragment *fragments) {
    Triangle triangle = triangle_of(target, surface, index);
    vec2 rows = extent_within(&triangle, 1, -INFINITY, INFINITY);
    uint32_t width = target->image->width;
    for (uint32_t y = first_texel(rows, top, bottom); y < end_texel(rows, top, bottom); y++) {
        vec2 columns = extent_within(&triangle, 0, (float)y + 0.5f - FILTER_RADIUS, (float)y + 0.5f + FILTER_RADIUS);
        for (uint32_t x = first_texel(columns, 0, width); x < end_texel(columns, 0, width); x++) {
            vec2 centre = vec2((float)x, (float)y) + 0.5f;
            vec2 offset = point_at(&triangle, nearest_barycentrics(&triangle, centre)) - centre;
            Fragment *fragment = &fragments[(size_t)(y - top) * width + x];
            if (!fragment->surface || dot2(offset, offset) < fragment->distance)
                *fragment = (Fragment){surface, index, dot2(offset, offset)};
        }
    }
}

static vec4 texture_at(const Target *target, const Surface *surface, TextureRole role, SurfacePoint at) {
    const TextureUse *use = &surface->material->textures[role];
    return use->image ? read_host_texture(use, surface->geometry, at, target->decode) : vec4(1, 1, 1, 1);
}

static vec3 bilinear_light(const LightmapPage *page, vec2 point) {
    BilinearTaps taps = bilinear_taps(point, page->width, page->height);
    vec3 light = splat3(0);
    for (int i = 0; i < 4; i++) light += texel_light(page, taps.texels[i]) * taps.weights[i];
    return light;
}

// A finer texel is lit as its nearest point of the triangle, since its centre may read another chart.
static vec3 light_at(const Target *target, const Triangle *triangle, vec2 centre) {
    uint32_t detail = target->job->options->detail;
    vec2 point = detail == 1 ? centre : point_at(triangle, nearest_barycentrics(triangle, centre)) / (float)detail;
    return bilinear_light(target->page, point);
}

static vec3 far_light_at(const Target *target, const Surface *surface, SurfacePoint at) {
    const AtlasRect *rect = surface->far_rect;
    if (!rect_is_lit(target->job->lighting, rect)) return splat3(0);
    const LightmapPage *page = &target->job->lighting->pages[rect->page];
    vec2 uv = INTERPOLATE(unpack2, surface->geometry->lightmap_uvs, at) * unpack2(rect->scale) + unpack2(rect->offset);
    return bilinear_light(page, uv * vec2((float)page->width, (float)page->height));
}

// Gives a share of the reflected colour to the light that comes through the surface.
static vec4 with_diffuse_transmission(const Target *target, const Surface *surface, SurfacePoint at, vec4 color) {
    const Material *material = surface->material;
    float share = material->diffuse_transmission * texture_at(target, surface, TEXTURE_DIFFUSE_TRANSMISSION, at)[3];
    vec3 albedo = unpack3(material->diffuse_transmission_color) *
                  texture_at(target, surface, TEXTURE_DIFFUSE_TRANSMISSION_COLOR, at);
    return with_w(lerp3(color, albedo * far_light_at(target, surface, at), share), color[3]);
}

static vec4 radiance_at(const Target *target, const Fragment *fragment, vec2 centre) {
    const Surface *surface = fragment->surface;
    const Material *material = surface->material;
    const uint32_t *vertices = &surface->geometry->indices[3 * (size_t)fragment->triangle];
    Triangle triangle = triangle_of(target, surface, fragment->triangle);
    vec4 tint = with_w(unpack3(material->base_color) * light_at(target, &triangle, centre), material->alpha);
    vec4 sum = vec4(0, 0, 0, 0);
    int taps =
        material->textures[TEXTURE_BASE_COLOR].image || material->textures[TEXTURE_EMISSION].image ? SUPERSAMPLES : 1;
    for (int i = 0; i < taps * taps; i++) {
        int column = i % taps, row = i / taps;
        vec2 offset = (vec2((float)column, (float)row) + 0.5f) / (float)taps - 0.5f;
        SurfacePoint at = {0, vertices[0], vertices[1], vertices[2], nearest_barycentrics(&triangle, centre + offset)};
        vec4 color = tint * texture_at(target, surface, TEXTURE_BASE_COLOR, at);
        if (surface->geometry->colors) color *= INTERPOLATE(unpack4, surface->geometry->colors, at);
        sum += surface->far_rect ? with_diffuse_transmission(target, surface, at, color) : color;
        if (surface->emits) sum += unpack3(material->emission_nits) * texture_at(target, surface, TEXTURE_EMISSION, at);
    }
    sum /= (float)(taps * taps);
    return material->alpha_mode == LX_ALPHA_OPAQUE ? with_w(sum, 1) : sum;
}

static bool render_band(Context *cx, void *user, size_t band) {
    const Target *target = user;
    uint32_t width = target->image->width, height = target->image->height;
    uint32_t top = (uint32_t)band * height / BANDS, bottom = (uint32_t)(band + 1) * height / BANDS;
    uint32_t count = width * (bottom - top);
    OWNED Fragment *fragments = NEW(cx, Fragment, count);
    OWNED Float4 *radiance = fragments ? NEW(cx, Float4, count) : NULL;
    if (!radiance) return false;
    for (const Surface *surface = target->surfaces.at; surface < target->surfaces.at + target->surfaces.count;
         surface++)
        for (uint32_t i = 0; i < surface->geometry->triangle_count; i++)
            rasterize_triangle(target, surface, i, top, bottom, fragments);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t x = i % width, y = top + i / width;
        radiance[i] = pack4(fragments[i].surface ? radiance_at(target, &fragments[i], vec2((float)x, (float)y) + 0.5f)
                                                 : vec4(0, 0, 0, 1));
    }
    tonemap_texels(target->job, radiance, count, (uint32_t *)target->image->pixels + (size_t)top * width);
    return true;
}

static bool list_surfaces(const Export *job, const Lightmap *lightmap, uint32_t page, Target *target) {
    FOR_EACH_RECT(lightmap->layout) {
        const Primitive *drawn = &lightmap->layout->mesh->primitives[primitive];
        const Material *material = material_of(job, drawn);
        const AtlasRect *sides = lightmap->layout->primitives[primitive].sides, *other = sides + (rect == sides);
        Surface surface = {drawn->geometry, material, rect, material_is_translucent(material) ? other : NULL,
                           largest(unpack3(material->emission_nits)) > 0};
        if (rect->page == page && !array_push(job->cx, &target->surfaces, surface)) return false;
    }
    return true;
}

Image *render_unlit_page(const Export *job, uint32_t index) {
    const LightmapPage *page = &job->lighting->pages[index];
    uint32_t detail = job->options->detail, width = page->width * detail, height = page->height * detail;
    if (maxu(width, height) > MAX_IMAGE_SIDE) {
        error_set(job->cx, LX_ERROR_LIMIT, "a detail of %u makes page %u %u x %u texels, and the limit is %d a side",
                  detail, index, width, height, MAX_IMAGE_SIDE);
        return NULL;
    }
    HELD Image *image = image_create(job->cx, "", width, height, LX_PIXELS_RGBA8);
    if (!image) return NULL;
    OWNED Target target = {.job = job, .page = page, .image = image};
    for (int i = 0; i < 256; i++) target.decode[i] = linear_from_srgb((float)i / 255);
    for (size_t i = 0; i < job->model->nodes.count; i++) {
        const Lightmap *lightmap = job->model->nodes.at[i].lightmap;
        if (lightmap && !list_surfaces(job, lightmap, index, &target)) return NULL;
    }
    return parallel_for(job->cx, BANDS, render_band, &target) ? TAKE(image) : NULL;
}
