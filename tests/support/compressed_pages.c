#include "support/compressed_pages.h"

#include "support/block_decoders.h"

#include "bake/unwrap/footprints.h"
#include "bake/unwrap/geometry_2d.h"
#include "base/map.h"
#include "formats/bytes.h"
#include "formats/gltf.h"
#include "shaders/layout/math.h"

#include <jansson.h>
#include <stdio.h>

typedef ARRAY(float) Samples;

// ---- Reading the folder ----

static const char *path_in(const char *folder, const json_t *object) {
    static char path[1024];
    snprintf(path, sizeof path, "%s/%s", folder,
             object ? json_string_value(json_object_get(object, "uri")) : "manifest.json");
    return path;
}

static json_t *read_manifest(const char *folder) {
    json_t *manifest = json_load_file(path_in(folder, NULL), 0, NULL);
    assert_non_null(manifest);
    return manifest;
}

static float number(const json_t *value) { return (float)json_number_value(value); }

static vec2 pair_in(const json_t *object, const char *key) {
    return vec2(number(json_array_get(json_object_get(object, key), 0)),
                number(json_array_get(json_object_get(object, key), 1)));
}

uint32_t exported_levels(const char *folder) {
    json_t *manifest = read_manifest(folder);
    uint32_t levels = (uint32_t)number(json_object_get(manifest, "mipLevels"));
    json_decref(manifest);
    return levels;
}

static void scale_image(Image *image, float scale) {
    for (size_t i = 0; i < image_size(image) / sizeof(float); i++) ((float *)image->pixels)[i] *= scale;
}

// By the specification's offsets.
static Image *decode_level(Context *cx, const char *folder, const json_t *page, uint32_t level) {
    OWNED Bytes file = {0};
    assert_ok(cx, file_read(cx, path_in(folder, page), SIZE_MAX, &file));
    uint32_t width = load_u32(file.at + 20), height = load_u32(file.at + 24);
    assert_true(width == number(json_object_get(page, "width")) && height == number(json_object_get(page, "height")));
    assert_true(level < load_u32(file.at + 40) && load_u32(file.at + 44) == KTX2_SCHEME_NONE);
    uint64_t offset = load_u64(file.at + 80 + 24 * (size_t)level), size = load_u64(file.at + 88 + 24 * (size_t)level);
    assert_true(offset % BLOCK_BYTES == 0 && span_holds(span_of(&file), offset, size));
    Image *image = decode_blocks(cx, load_u32(file.at + 12), (Span){file.at + offset, size}, width >> level,
                                 height >> level, folder);
    scale_image(image, number(json_object_get(page, "scale")));
    return image;
}

// With a box filter.
static Image *float_level(Context *cx, const LightmapPage *page, uint32_t level) {
    Image *image = image_create(cx, "", page->width >> level, page->height >> level, LX_PIXELS_RGBA32F);
    for (size_t i = 0; i < 4 * (size_t)page->width * page->height; i++) {
        size_t x = (i / 4 % page->width) >> level, y = (i / 4 / page->width) >> level;
        ((float *)image->pixels)[4 * (y * image->width + x) + i % 4] += half_to_float(page->light[i]);
    }
    scale_image(image, ldexpf(page->scale, -2 * (int)level));
    return image;
}

// ---- Comparing ----

// The ways in which a side is read.
enum { BAKED, DECODED, PLAIN, VIEWS };

// One side of a primitive.
typedef struct Side {
    const Geometry *geometry;
    const Image *page;
    vec2 scale, offset;
} Side;

static vec2 texel_at(const Side *side, uint32_t triangle, vec3 weights) {
    vec2 uv = {0};
    for (int k = 0; k < 3; k++)
        uv += unpack2(side->geometry->lightmap_uvs[side->geometry->indices[3 * triangle + k]]) * weights[k];
    return (uv * side->scale + side->offset) * vec2((float)side->page->width, (float)side->page->height);
}

// With the eight bits of fraction that a GPU has.
static vec3 fetch(const Side *side, uint32_t triangle, vec3 weights) {
    vec2 at = texel_at(side, triangle, weights) - 0.5f;
    at = vec2(rintf(256 * at[0]), rintf(256 * at[1])) / 256;
    vec3 sum = {0};
    for (int i = 0; i < 4; i++) {
        float x = floorf(at[0]) + (float)(i & 1), y = floorf(at[1]) + (float)(i >> 1);
        size_t texel = (size_t)clampf(y, 0, (float)side->page->height - 1) * side->page->width +
                       (size_t)clampf(x, 0, (float)side->page->width - 1);
        sum += xyz(unpack4(((Float4 *)side->page->pixels)[texel])) * (1 - fabsf(at[0] - x)) * (1 - fabsf(at[1] - y));
    }
    return sum;
}

static void add_error(Context *cx, Samples *samples, vec3 difference, vec3 expected) {
    float error = largest(abs3(difference));
    assert_ok(cx, array_push(cx, samples, error > 0 ? error / largest(expected) : 0));
}

typedef struct Edge {
    vec3 normal, light, error;
    vec2 texel;
} Edge;

// Two charts meet there, and neither a crease nor a step in the bake's light shows it.
static bool is_hidden_seam(const Edge *a, const Edge *b) {
    return larger_of(a->texel - b->texel) > 0.5f && dot(a->normal, b->normal) > 0.9f &&
           largest(abs3(a->light - b->light)) < 0.05f * largest(a->light);
}

typedef struct Comparison {
    Context *cx;
    Samples surface, blocks, seams;
    float leak;
} Comparison;

static void compare_point(Comparison *comparison, const Side sides[VIEWS], uint32_t triangle, vec3 weights, bool lit) {
    vec3 expected = fetch(&sides[BAKED], triangle, weights), actual = fetch(&sides[DECODED], triangle, weights);
    if (lit) add_error(comparison->cx, &comparison->surface, actual - expected, expected);
    vec3 plain = fetch(&sides[PLAIN], triangle, weights);
    if (lit) add_error(comparison->cx, &comparison->blocks, actual - plain, plain);
    if (!lit) comparison->leak = maxf(comparison->leak, largest(actual));
}

static void compare_side(Comparison *comparison, const Side sides[VIEWS], bool lit) {
    Context *cx = comparison->cx;
    const Geometry *geometry = sides[0].geometry;
    const vec3 corners[] = {vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1)};
    OWNED Map edge_by_middle = {0};
    OWNED ARRAY(Edge) edges = {0};
    for (uint32_t triangle = 0; triangle < geometry->triangle_count; triangle++) {
        if (!(world_area(geometry, triangle, &AFFINE_IDENTITY) > 0)) continue;
        vec3 first = corner_position(geometry, triangle, 0);
        vec3 normal = normalize(
            cross(corner_position(geometry, triangle, 1) - first, corner_position(geometry, triangle, 2) - first));
        vec2 a = texel_at(sides, triangle, corners[0]);
        float area =
            fabsf(cross2(texel_at(sides, triangle, corners[1]) - a, texel_at(sides, triangle, corners[2]) - a)) / 2;
        for (uint64_t i = 0; i < (uint64_t)area; i++) {
            uint64_t random = hash_u64(i << 32 | triangle);
            float u = sqrtf((float)(random & 0xffff) / 0x10000), v = (float)(random >> 48) / 0x10000;
            compare_point(comparison, sides, triangle, vec3(1 - u, u * v, u - u * v), lit);
        }
        for (int k = 0; k < 3; k++) {
            vec3 middle = (corners[k] + corners[(k + 1) % 3]) / 2, light = fetch(sides, triangle, middle);
            compare_point(comparison, sides, triangle, corners[k], lit);
            compare_point(comparison, sides, triangle, middle, lit);
            Edge edge = {normal, light, fetch(&sides[DECODED], triangle, middle) - light,
                         texel_at(sides, triangle, middle)};
            Float3 place =
                pack3(corner_position(geometry, triangle, k) + corner_position(geometry, triangle, (k + 1) % 3));
            uint64_t key = hash_bytes(0, &place, sizeof place);
            uint32_t other = map_get(&edge_by_middle, key);
            if (other == MAP_ABSENT) {
                assert_ok(cx, map_put(cx, &edge_by_middle, key, (uint32_t)edges.count) && array_push(cx, &edges, edge));
            } else if (lit && is_hidden_seam(&edge, &edges.at[other])) {
                add_error(cx, &comparison->seams, edge.error - edges.at[other].error,
                          max3(light, edges.at[other].light));
            }
        }
    }
}

static int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static Errors summarise(Samples *samples) {
    size_t count = samples->count;
    if (!count) return (Errors){0};
    const float *at = samples->at;
    qsort(samples->at, count, sizeof *at, compare_floats);
    Errors errors = {count, at[count / 2], at[count * 95 / 100], at[count * 99 / 100], at[count - 1]};
    array_free(samples);
    return errors;
}

// The manifest has the sides that are lit, and the scene also those that are dark.
static void check_manifest_side(const json_t *manifest, const ModelNode *node, uint32_t primitive,
                                const AtlasRect *rect) {
    const json_t *nodes = json_object_get(manifest, "nodes"), *json = NULL;
    for (size_t i = 0; !json && i < json_array_size(nodes); i++)
        if (json_integer_value(json_object_get(json_array_get(nodes, i), "node")) == node->source_node)
            json = json_array_get(nodes, i);
    json = json_array_get(json_object_get(json, "primitives"), node->mesh->primitives[primitive].slot);
    json = json_object_get(json, rect == node->lightmap->layout->primitives[primitive].sides ? "front" : "back");
    assert_int_equal(json != NULL, rect_is_lit(node->lightmap->lighting, rect));
    if (!json) return;
    assert_int_equal(json_integer_value(json_object_get(json, "page")), rect->page);
    assert_true(larger_of(pair_in(json, "scale") - unpack2(rect->scale)) == 0);
    assert_true(larger_of(pair_in(json, "offset") - unpack2(rect->offset)) == 0);
}

LevelErrors measure_level(Context *cx, const ModelAsset *baked, const char *folder, uint32_t level) {
    json_t *manifest = read_manifest(folder), *pages = json_object_get(manifest, "pages");
    HELD ModelAsset *scene = gltf_load(cx, path_in(folder, json_object_get(manifest, "scene")), NULL);
    assert_ok(cx, scene);
    assert_int_equal(scene->nodes.count, baked->nodes.count);
    size_t count = maxu(baked->lighting->page_count, scene->lighting->page_count);
    assert_int_equal(json_array_size(pages), scene->lighting->page_count);
    OWNED Image *(*images)[VIEWS] = mem_alloc(cx, count, sizeof *images);
    for (size_t i = 0; i < baked->lighting->page_count; i++)
        images[i][BAKED] = float_level(cx, &baked->lighting->pages[i], 0);
    for (size_t i = 0; i < scene->lighting->page_count; i++) {
        images[i][PLAIN] = float_level(cx, &scene->lighting->pages[i], level == UNCOMPRESSED ? 0 : level);
        images[i][DECODED] = level == UNCOMPRESSED ? retain(images[i][PLAIN])
                                                   : decode_level(cx, folder, json_array_get(pages, i), level);
    }

    Comparison comparison = {.cx = cx};
    for (size_t i = 0; i < baked->nodes.count; i++) {
        const Lightmap *before = baked->nodes.at[i].lightmap, *after = scene->nodes.at[i].lightmap;
        if (!before) continue;
        FOR_EACH_RECT(before->layout) {
            const AtlasRect *moved =
                after->layout->primitives[primitive].sides + (rect - before->layout->primitives[primitive].sides);
            assert_true(has_place(moved) && rect_is_lit(after->lighting, moved) == rect_is_lit(before->lighting, rect));
            check_manifest_side(manifest, &scene->nodes.at[i], primitive, moved);
            Side sides[VIEWS];
            for (int view = 0; view < VIEWS; view++) {
                const AtlasRect *at = view == BAKED ? rect : moved;
                sides[view] = (Side){(view == BAKED ? before : after)->layout->mesh->primitives[primitive].geometry,
                                     images[at->page][view], unpack2(at->scale), unpack2(at->offset)};
            }
            compare_side(&comparison, sides, rect_is_lit(before->lighting, rect));
        }
    }
    for (size_t i = 0; i < VIEWS * count; i++) release(images[i / VIEWS][i % VIEWS]);
    json_decref(manifest);
    return (LevelErrors){summarise(&comparison.surface), summarise(&comparison.blocks), summarise(&comparison.seams),
                         comparison.leak};
}

// ---- Painting ----

typedef struct Brush {
    LightmapPage *page;
    const uint32_t *charts;
    size_t rect;
} Brush;

static void paint_texel(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    const Brush *brush = user;
    uint64_t random = hash_u64(brush->rect << 32 | brush->charts[triangle]);
    for (size_t c = 0; c < 3; c++)
        brush->page->light[4 * ((size_t)y * brush->page->width + x) + c] =
            random >> 60 < 4 ? 0 : (random >> 16 * c & 0xffff) % 0x7800 + 0x400;
}

void paint_charts(Context *cx, ModelAsset *baked) {
    OWNED ChartFinder finder = {0};
    BakedLighting *lighting = baked->lighting;
    for (const ModelNode *node = baked->nodes.at; node < baked->nodes.at + baked->nodes.count; node++) {
        if (!node->lightmap) continue;
        FOR_EACH_RECT(node->lightmap->layout) {
            const Geometry *geometry = node->lightmap->layout->mesh->primitives[primitive].geometry;
            PageSize size = lighting->layout->pages[rect->page];
            OWNED uint32_t *charts = find_charts(cx, &finder, geometry, rect, size);
            assert_ok(cx, charts);
            if (rect_is_lit(lighting, rect))
                visit_footprint(geometry, rect, size, paint_texel,
                                &(Brush){&lighting->pages[rect->page], charts, rect->index});
        }
    }
}
