// The unlit form's textures: each texel finds the nearest triangle that reads it, and takes that one's lit colour.
#include "export/steps.h"

#include "asset/texture_lookup.h"
#include "base/pool.h"
#include "shaders/light/lightmap.h"

#define BANDS 32    // Of rows, a job each.
#define REACH 0.99f // Texels, along each axis, within which a bilinear fetch reads.
#define TAPS 4      // Along each side of a texel, where a texture is averaged over it.

// One side of one primitive of one node.
typedef struct Face {
    const Geometry *geometry;
    const Material *material;
    const AtlasRect *rect;
    bool emits;
} Face;

typedef struct Claim {
    const Face *face;
    uint32_t triangle;
    float distance; // Squared.
} Claim;

typedef struct Canvas {
    ARRAY(Face) faces;
    const Export *job;
    const LightmapPage *page;
    Image *image;
    float decode[256];
} Canvas;

// In the image's texels.
typedef struct Triangle {
    vec2 corners[3];
} Triangle;

static Triangle triangle_of(const Canvas *canvas, const Face *face, size_t index) {
    vec2 size = vec2((float)canvas->image->width, (float)canvas->image->height);
    Triangle triangle;
    for (int i = 0; i < 3; i++) {
        vec2 uv = unpack2(face->geometry->lightmap_uvs[face->geometry->indices[3 * index + i]]);
        triangle.corners[i] = (uv * unpack2(face->rect->scale) + unpack2(face->rect->offset)) * size;
    }
    return triangle;
}

// The weights of the second and third corners at the triangle's nearest point.
static vec2 nearest_weights(const Triangle *triangle, vec2 point) {
    const vec2 *corners = triangle->corners, ab = corners[1] - corners[0], ac = corners[2] - corners[0];
    vec2 where = vec2(cross2(point - corners[0], ac), cross2(ab, point - corners[0])) / cross2(ab, ac);
    if (where[0] >= 0 && where[1] >= 0 && where[0] + where[1] <= 1) return where;
    const vec2 weights[] = {vec2(0, 0), vec2(1, 0), vec2(0, 1)};
    float least = INFINITY;
    for (int from = 2, to = 0; to < 3; from = to++) {
        vec2 edge = corners[to] - corners[from], offset = point - corners[from];
        float along = saturate(dot2(offset, edge) / maxf(dot2(edge, edge), 1e-20f));
        offset -= edge * along;
        if (dot2(offset, offset) >= least) continue;
        least = dot2(offset, offset);
        where = weights[from] + (weights[to] - weights[from]) * along;
    }
    return where;
}

static vec2 point_at(const Triangle *triangle, vec2 where) {
    const vec2 *corners = triangle->corners;
    return corners[0] + (corners[1] - corners[0]) * where[0] + (corners[2] - corners[0]) * where[1];
}

// The least and most of one coordinate, over the part of the triangle whose other coordinate lies between two values.
static vec2 extent_within(const Triangle *triangle, int axis, float low, float high) {
    vec2 extent = vec2(INFINITY, -INFINITY);
    for (int from = 2, to = 0; to < 3; from = to++) {
        vec2 a = triangle->corners[from], b = triangle->corners[to];
        if (maxf(a[!axis], b[!axis]) < low || minf(a[!axis], b[!axis]) > high) continue;
        for (int end = 0; end < 2; end++) {
            float across = (end ? b : a)[!axis], held = clampf(across, low, high);
            float along = held == across ? (float)end : (held - a[!axis]) / (b[!axis] - a[!axis]);
            float at = lerp(a[axis], b[axis], along);
            extent = vec2(minf(extent[0], at), maxf(extent[1], at));
        }
    }
    return extent;
}

// The first texel, and one past the last, whose centres are within reach of an extent.
static uint32_t first_texel(vec2 extent, uint32_t least, uint32_t most) {
    return (uint32_t)ceilf(clampf(extent[0] - REACH - 0.5f, (float)least, (float)most));
}
static uint32_t end_texel(vec2 extent, uint32_t least, uint32_t most) {
    return (uint32_t)clampf(extent[1] + REACH + 0.5f, (float)least, (float)most);
}

static void claim_texels(const Canvas *canvas, const Face *face, uint32_t index, uint32_t top, uint32_t bottom,
                         Claim *claims) {
    Triangle triangle = triangle_of(canvas, face, index);
    vec2 rows = extent_within(&triangle, 1, -INFINITY, INFINITY);
    uint32_t width = canvas->image->width;
    for (uint32_t y = first_texel(rows, top, bottom); y < end_texel(rows, top, bottom); y++) {
        vec2 columns = extent_within(&triangle, 0, (float)y + 0.5f - REACH, (float)y + 0.5f + REACH);
        for (uint32_t x = first_texel(columns, 0, width); x < end_texel(columns, 0, width); x++) {
            vec2 centre = vec2((float)x, (float)y) + 0.5f;
            vec2 offset = point_at(&triangle, nearest_weights(&triangle, centre)) - centre;
            Claim *claim = &claims[(size_t)(y - top) * width + x];
            if (!claim->face || dot2(offset, offset) < claim->distance)
                *claim = (Claim){face, index, dot2(offset, offset)};
        }
    }
}

static vec4 texture_at(const Canvas *canvas, const Face *face, TextureRole role, SurfacePoint at) {
    const TextureUse *use = &face->material->textures[role];
    return use->image ? read_host_texture(use, face->geometry, at, canvas->decode) : vec4(1, 1, 1, 1);
}

// A finer texel is lit as its nearest point of the triangle, since its centre may read another chart.
static vec3 light_at(const Canvas *canvas, const Triangle *triangle, vec2 centre) {
    const LightmapPage *page = canvas->page;
    uint32_t detail = canvas->job->options->detail;
    vec2 point = detail == 1 ? centre : point_at(triangle, nearest_weights(triangle, centre)) / (float)detail;
    Taps taps = taps_at(point, page->width, page->height);
    vec3 light = splat3(0);
    for (int i = 0; i < 4; i++) light += texel_light(page, taps.texels[i]) * taps.weights[i];
    return light;
}

static vec4 radiance_at(const Canvas *canvas, const Claim *claim, vec2 centre) {
    const Face *face = claim->face;
    const Material *material = face->material;
    const uint32_t *vertices = &face->geometry->indices[3 * (size_t)claim->triangle];
    Triangle triangle = triangle_of(canvas, face, claim->triangle);
    vec4 tint = with_w(unpack3(material->base_color) * light_at(canvas, &triangle, centre), material->alpha);
    vec4 sum = vec4(0, 0, 0, 0);
    int taps = material->textures[TEXTURE_BASE_COLOR].image || material->textures[TEXTURE_EMISSION].image ? TAPS : 1;
    for (int i = 0; i < taps * taps; i++) {
        int column = i % taps, row = i / taps;
        vec2 offset = (vec2((float)column, (float)row) + 0.5f) / (float)taps - 0.5f;
        SurfacePoint at = {0, vertices[0], vertices[1], vertices[2], nearest_weights(&triangle, centre + offset)};
        vec4 color = tint * texture_at(canvas, face, TEXTURE_BASE_COLOR, at);
        sum += face->geometry->colors ? color * INTERPOLATE(unpack4, face->geometry->colors, at) : color;
        if (face->emits) sum += unpack3(material->emission_nits) * texture_at(canvas, face, TEXTURE_EMISSION, at);
    }
    sum /= (float)(taps * taps);
    return material->alpha_mode == LX_ALPHA_OPAQUE ? with_w(sum, 1) : sum;
}

static bool paint_band(Context *cx, void *user, size_t band) {
    const Canvas *canvas = user;
    uint32_t width = canvas->image->width, height = canvas->image->height;
    uint32_t top = (uint32_t)band * height / BANDS, bottom = (uint32_t)(band + 1) * height / BANDS;
    uint32_t count = width * (bottom - top);
    OWNED Claim *claims = NEW(cx, Claim, count);
    OWNED Float4 *radiance = claims ? NEW(cx, Float4, count) : NULL;
    if (!radiance) return false;
    for (const Face *face = canvas->faces.at; face < canvas->faces.at + canvas->faces.count; face++)
        for (uint32_t i = 0; i < face->geometry->triangle_count; i++)
            claim_texels(canvas, face, i, top, bottom, claims);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t x = i % width, y = top + i / width;
        radiance[i] =
            pack4(claims[i].face ? radiance_at(canvas, &claims[i], vec2((float)x, (float)y) + 0.5f) : vec4(0, 0, 0, 1));
    }
    tonemap_texels(canvas->job, radiance, count, (uint32_t *)canvas->image->pixels + (size_t)top * width);
    return true;
}

static bool list_faces(const Export *job, const Lightmap *lightmap, uint32_t page, Canvas *canvas) {
    FOR_EACH_RECT(lightmap->layout) {
        const Primitive *drawn = &lightmap->layout->mesh->primitives[primitive];
        const Material *material = material_of(job, drawn);
        Face face = {drawn->geometry, material, rect, largest(unpack3(material->emission_nits)) > 0};
        if (rect->page == page && !array_push(job->cx, &canvas->faces, face)) return false;
    }
    return true;
}

Image *paint_page(const Export *job, uint32_t index) {
    const LightmapPage *page = &job->lighting->pages[index];
    uint32_t detail = job->options->detail, width = page->width * detail, height = page->height * detail;
    if (maxu(width, height) > MAX_IMAGE_SIDE) {
        error_set(job->cx, LX_ERROR_LIMIT, "a detail of %u makes page %u %u x %u texels, and the limit is %d a side",
                  detail, index, width, height, MAX_IMAGE_SIDE);
        return NULL;
    }
    HELD Image *image = image_create(job->cx, "", width, height, LX_PIXELS_RGBA8);
    if (!image) return NULL;
    OWNED Canvas canvas = {.job = job, .page = page, .image = image};
    for (int i = 0; i < 256; i++) canvas.decode[i] = linear_from_srgb((float)i / 255);
    for (size_t i = 0; i < job->model->nodes.count; i++) {
        const Lightmap *lightmap = job->model->nodes.at[i].lightmap;
        if (lightmap && !list_faces(job, lightmap, index, &canvas)) return NULL;
    }
    return parallel_for(job->cx, BANDS, paint_band, &canvas) ? TAKE(image) : NULL;
}
