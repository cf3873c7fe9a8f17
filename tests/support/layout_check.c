#include "support/layout_check.h"

#include "support/test.h"

#include "base/map.h"
#include "formats/image_file.h"

#include <stdio.h>

#define SIZEABLE_TEXELS 12 // Rounding to whole texels may stretch a chart that is smaller than this.
#define MAX_SAMPLE_STEPS 12
#define MIXED_NORMAL_DISTANCE 0.9f // Between a normal and a fetch of normals. A mean over all directions is 1 away.

typedef struct Texel {
    uint32_t owner; // Numbers a chart of one side of one receiver, from 1.
    bool covered;   // A point near its centre is inside a triangle.
    // Over the samples to which this texel is the nearest: one of their points, and their sums by area.
    Float3 point, normal;
    float area;
} Texel;

typedef struct UvTriangle {
    double x[3], y[3]; // Texel centres are at whole numbers.
} UvTriangle;

static UvTriangle flatten(const Geometry *geometry, size_t triangle, AtlasRect rect, PageSize page) {
    UvTriangle uv;
    for (int k = 0; k < 3; k++) {
        Float2 corner = geometry->lightmap_uvs[geometry->indices[3 * triangle + (size_t)k]];
        uv.x[k] = (double)(corner.x * rect.scale.x + rect.offset.x) * page.width - 0.5;
        uv.y[k] = (double)(corner.y * rect.scale.y + rect.offset.y) * page.height - 0.5;
    }
    return uv;
}

static double side_of(const UvTriangle *uv, int k, double x, double y) {
    int next = (k + 1) % 3;
    return (uv->x[next] - uv->x[k]) * (y - uv->y[k]) - (uv->y[next] - uv->y[k]) * (x - uv->x[k]);
}

static double least(const double values[3]) { return fmin(fmin(values[0], values[1]), values[2]); }
static double most(const double values[3]) { return fmax(fmax(values[0], values[1]), values[2]); }

static void claim_texels(Texel *texels, PageSize page, const UvTriangle *uv, uint32_t owner) {
    double reach = 1 - LAYOUT_ROUNDING, area = side_of(uv, 0, uv->x[2], uv->y[2]);
    for (int y = (int)floor(least(uv->y) - reach) + 1; y < most(uv->y) + reach; y++) {
        for (int x = (int)floor(least(uv->x) - reach) + 1; x < most(uv->x) + reach; x++) {
            bool read = true, inside = true;
            for (int k = 0; k < 3; k++) {
                double span = fabs(uv->x[(k + 1) % 3] - uv->x[k]) + fabs(uv->y[(k + 1) % 3] - uv->y[k]);
                read &= side_of(uv, k, x, y) * (area < 0 ? -1 : 1) >= -reach * span;
                inside &= side_of(uv, k, x + 0.37, y + 0.21) > 2 * LAYOUT_ROUNDING * span;
            }
            if (!read) continue;
            if (x < 0 || y < 0 || x >= (int)page.width || y >= (int)page.height) fail_msg("a chart leaves its page");
            Texel *texel = &texels[(size_t)y * page.width + (size_t)x];
            if (texel->owner && texel->owner != owner) fail_msg("two charts read texel (%d, %d)", x, y);
            if (texel->covered && inside) fail_msg("a chart overlaps itself at (%d, %d)", x, y);
            texel->owner = owner;
            texel->covered |= inside;
        }
    }
}

static void measure_stretch(const UvTriangle *uv, vec3 first, vec3 second, bool sizeable, LayoutStats *stats) {
    double area = length(cross(first, second)) / 2, uv_area = side_of(uv, 0, uv->x[2], uv->y[2]) / 2;
    double span = most(uv->x) - least(uv->x) + most(uv->y) - least(uv->y);
    if (uv_area < -LAYOUT_ROUNDING * span) fail_msg("a triangle is flipped");
    stats->area += area;
    stats->uv_area += uv_area;
    if (!sizeable || uv_area <= 0.5 * span) {
        stats->mean_skew += area;
        return;
    }
    double base = length(first), along = dot(first, second) / base, height = 2 * area / base;
    double a = (uv->x[1] - uv->x[0]) / base, b = (uv->x[2] - uv->x[0] - a * along) / height;
    double c = (uv->y[1] - uv->y[0]) / base, d = (uv->y[2] - uv->y[0] - c * along) / height;
    double conformal = hypot(a + d, c - b) / 2, shear = hypot(a - d, c + b) / 2;
    stats->worst_skew = fmax(stats->worst_skew, (conformal + shear) / (conformal - shear));
    stats->mean_skew += area * (conformal + shear) / (conformal - shear);
    stats->least_scale = fmin(stats->least_scale, conformal - shear);
}

static vec3 edge_of(const Geometry *geometry, size_t triangle, int corner) {
    return corner_position(geometry, triangle, corner) - corner_position(geometry, triangle, 0);
}

typedef struct Sample {
    double x, y;
    vec3 point, normal; // The point in the world's scale, and the normal in the mesh's own axes.
    float area;
} Sample;

typedef void Visit(Texel *texels, PageSize page, Sample sample, LayoutStats *stats);

static void store_sample(Texel *texels, PageSize page, Sample sample, LayoutStats *stats) {
    (void)stats;
    Texel *texel = &texels[(size_t)lround(sample.y) * page.width + (size_t)lround(sample.x)];
    texel->point = pack3(sample.point);
    texel->normal = pack3(unpack3(texel->normal) + sample.normal * sample.area);
    texel->area += sample.area;
}

static void fetch_sample(Texel *texels, PageSize page, Sample sample, LayoutStats *stats) {
    vec3 normal = vec3(0, 0, 0);
    float total = 0;
    for (int k = 0; k < 4; k++) {
        int x = (int)floor(sample.x) + k % 2, y = (int)floor(sample.y) + k / 2;
        float weight = (float)((1 - fabs(x - sample.x)) * (1 - fabs(y - sample.y)));
        if (weight < 0.05f) continue;
        const Texel *texel = &texels[(size_t)y * page.width + (size_t)x];
        if (texel->area == 0) continue;
        stats->worst_reach = fmax(stats->worst_reach, length(unpack3(texel->point) - sample.point));
        normal += unpack3(texel->normal) * (weight / texel->area);
        total += weight;
    }
    if (length(normal / total - sample.normal) > MIXED_NORMAL_DISTANCE) stats->mixed_normal_area += sample.area;
}

// Visits a lattice of points on a triangle, its edges included.
static void sample_triangle(const Receiver *receiver, const Geometry *geometry, size_t triangle, const UvTriangle *uv,
                            Texel *texels, PageSize page, Visit *visit, LayoutStats *stats) {
    vec3 points[3], normals[3], face = cross(edge_of(geometry, triangle, 1), edge_of(geometry, triangle, 2));
    for (int k = 0; k < 3; k++) {
        points[k] = affine_vector(&receiver->world_from_local, corner_position(geometry, triangle, k));
        normals[k] = geometry->normals ? unpack3(geometry->normals[geometry->indices[3 * triangle + (size_t)k]]) : face;
        normals[k] = normalize(length(normals[k]) > 0 ? normals[k] : face);
    }
    vec3 first = points[1] - points[0], second = points[2] - points[0];
    float area = length(cross(first, second)) / 2;
    if (!(area > 1e-6f * (dot(first, first) + dot(second, second)))) return;
    double span = fmax(most(uv->x) - least(uv->x), most(uv->y) - least(uv->y));
    int steps = (int)fmin(1 + 2 * span, MAX_SAMPLE_STEPS);
    for (int i = 0; i <= steps; i++) {
        for (int j = 0; i + j <= steps; j++) {
            Sample sample = {.area = 2 * area / (float)((steps + 1) * (steps + 2))};
            for (int k = 0; k < 3; k++) {
                float weight = (float)(k == 0 ? i : k == 1 ? j : steps - i - j) / (float)steps;
                sample.x += uv->x[k] * weight;
                sample.y += uv->y[k] * weight;
                sample.point += points[k] * weight;
                sample.normal += normals[k] * weight;
            }
            visit(texels, page, sample, stats);
        }
    }
}

typedef struct Checker {
    const Layout *layout;
    Texel **pages;
    Map owners;
    ARRAY(Bounds) boxes; // For each owner.
    LayoutStats stats;
} Checker;

static void check_side(Context *cx, Checker *checker, const Receiver *receiver, const Geometry *geometry,
                       AtlasRect rect, uint64_t use) {
    assert_ok(cx, array_reserve(cx, &checker->boxes, 1) && checker->boxes.at);
    assert_true(rect.page < checker->layout->pages.count);
    PageSize page = checker->layout->pages.at[rect.page];
    for (size_t t = 0; t < geometry->triangle_count; t++) {
        uint64_t key = use << 32 | geometry->charts[t];
        if (map_get(&checker->owners, key) == MAP_ABSENT)
            assert_ok(cx, map_put(cx, &checker->owners, key, (uint32_t)checker->boxes.count) &&
                              array_push(cx, &checker->boxes, BOUNDS_EMPTY));
        uint32_t owner = map_get(&checker->owners, key);
        UvTriangle uv = flatten(geometry, t, rect, page);
        claim_texels(checker->pages[rect.page], page, &uv, owner + 1);
        sample_triangle(receiver, geometry, t, &uv, checker->pages[rect.page], page, store_sample, NULL);
        Bounds *box = &checker->boxes.at[owner];
        for (int k = 0; k < 3; k++) *box = bounds_add(*box, vec3((float)uv.x[k], (float)uv.y[k], 0));
    }
    for (size_t t = 0; t < geometry->triangle_count; t++) {
        Bounds box = checker->boxes.at[map_get(&checker->owners, use << 32 | geometry->charts[t])];
        UvTriangle uv = flatten(geometry, t, rect, page);
        sample_triangle(receiver, geometry, t, &uv, checker->pages[rect.page], page, fetch_sample, &checker->stats);
        measure_stretch(&uv, affine_vector(&receiver->world_from_local, edge_of(geometry, t, 1)),
                        affine_vector(&receiver->world_from_local, edge_of(geometry, t, 2)),
                        minf(box.max[0] - box.min[0], box.max[1] - box.min[1]) > SIZEABLE_TEXELS, &checker->stats);
    }
}

// Names a triangle of the source by its vertices, in their order.
static uint64_t triangle_key(const uint32_t vertices[3]) { return hash_bytes(0, vertices, 3 * sizeof *vertices); }

// Unless they were subdivided, the pieces hold just the source's triangles. Either way they have its area and facing.
static void check_survival(Context *cx, const Receiver *receiver, const MeshLayout *lightmap, uint32_t primitive) {
    const Primitive *source = &receiver->mesh->primitives[primitive];
    const uint8_t *needs = receiver->primitives[primitive].sides;
    OWNED Map lit = {0};
    double sums[2][4] = {0};
    uint64_t keys = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < lightmap->mesh->primitive_count; i++) {
        const PrimitiveLayout *share = &lightmap->primitives[i];
        const Primitive *piece = &lightmap->mesh->primitives[i];
        if (share->source != primitive) continue;
        assert_true(piece->slot == source->slot && piece->material == source->material);
        assert_int_equal(share->baked, receiver->primitives[primitive].density > 0);
        if (!share->baked) {
            assert_ptr_equal(piece->geometry, source->geometry);
            return;
        }
        for (size_t t = 0; t < piece->geometry->triangle_count; t++, count++) {
            uint32_t vertices[3];
            for (size_t k = 0; k < 3; k++)
                vertices[k] = piece->geometry->origins[piece->geometry->indices[3 * t + k]].vertices[0];
            keys += triangle_key(vertices);
            uint32_t sides = share->sides[SIDE_FRONT].placed * FRONT_BIT | share->sides[SIDE_BACK].placed * BACK_BIT;
            uint32_t earlier = map_get(&lit, triangle_key(vertices));
            assert_ok(cx, map_put(cx, &lit, triangle_key(vertices), sides | (earlier == MAP_ABSENT ? 0 : earlier)));
            vec3 normal = cross(edge_of(piece->geometry, t, 1), edge_of(piece->geometry, t, 2));
            for (int k = 0; k < 4; k++) sums[0][k] += k < 3 ? normal[k] : length(normal);
        }
    }
    assert_true(count >= source->geometry->triangle_count);
    for (size_t t = 0; t < source->geometry->triangle_count; t++) {
        vec3 normal = cross(edge_of(source->geometry, t, 1), edge_of(source->geometry, t, 2));
        for (int k = 0; k < 4; k++) sums[1][k] += k < 3 ? normal[k] : length(normal);
        if (count > source->geometry->triangle_count) continue;
        uint64_t key = triangle_key(&source->geometry->indices[3 * t]);
        keys -= key;
        vec3 first = affine_vector(&receiver->world_from_local, edge_of(source->geometry, t, 1));
        vec3 second = affine_vector(&receiver->world_from_local, edge_of(source->geometry, t, 2));
        float span = length(abs3(first) + abs3(second));
        bool visible = length(cross(first, second)) > 1e-4f * (span + span * span);
        if (visible && (needs ? needs[t] : FRONT_BIT) & ~map_get(&lit, key)) fail_msg("a needed side is not lit");
    }
    assert_true(keys == 0 || count > source->geometry->triangle_count);
    for (int k = 0; k < 4; k++) assert_near(sums[0][k], sums[1][k], 1e-4 * sums[1][3]);
}

static void draw_page(Context *cx, PageSize page, const Texel *texels, const char *prefix, size_t number) {
    HELD Image *image = image_create(cx, "page", page.width, page.height, LX_PIXELS_RGBA8);
    assert_non_null(image);
    uint8_t *pixels = image->pixels;
    for (size_t i = 0; i < (size_t)page.width * page.height; i++) {
        uint64_t color = texels[i].owner ? hash_u64(texels[i].owner) | 0x404040 : 0;
        for (size_t k = 0; k < 4; k++) pixels[4 * i + k] = k < 3 ? (uint8_t)(color >> 8 * k) : 255;
    }
    char path[1024];
    snprintf(path, sizeof path, "%s%zu.png", prefix, number);
    OWNED Bytes file = {0};
    assert_ok(cx, png_encode(cx, image, &file) && file_write(cx, path, (Span[]){span_of(&file)}, 1));
}

LayoutStats check_layout(Context *cx, const Receiver *receivers, size_t receiver_count, const Layout *layout) {
    return check_and_draw_layout(cx, receivers, receiver_count, layout, NULL);
}

LayoutStats check_and_draw_layout(Context *cx, const Receiver *receivers, size_t receiver_count, const Layout *layout,
                                  const char *image_prefix) {
    Checker checker = {.layout = layout, .pages = NEW(cx, Texel *, layout->pages.count), .stats.least_scale = INFINITY};
    assert_non_null(checker.pages);
    for (size_t i = 0; i < layout->pages.count; i++) {
        PageSize page = layout->pages.at[i];
        assert_true(page.width && page.height && page.width % 4 == 0 && page.height % 4 == 0);
        checker.pages[i] = NEW(cx, Texel, (size_t)page.width * page.height);
        assert_non_null(checker.pages[i]);
    }
    assert_int_equal(layout->lightmaps.count, receiver_count);
    for (size_t r = 0; r < receiver_count; r++) {
        const MeshLayout *lightmap = layout->lightmaps.at[r];
        for (uint32_t i = 0; i < receivers[r].mesh->primitive_count; i++)
            check_survival(cx, &receivers[r], lightmap, i);
        for (uint32_t i = 0; i < lightmap->mesh->primitive_count; i++) {
            const Geometry *geometry = lightmap->mesh->primitives[i].geometry;
            checker.stats.triangles += geometry->triangle_count;
            checker.stats.vertices += geometry->vertex_count;
            checker.stats.pieces++;
            for (size_t side = 0; side < SIDES; side++)
                if (lightmap->primitives[i].sides[side].placed)
                    check_side(cx, &checker, &receivers[r], geometry, lightmap->primitives[i].sides[side],
                               2 * r + side);
        }
    }
    for (size_t i = 0; i < layout->pages.count; i++) {
        size_t count = (size_t)layout->pages.at[i].width * layout->pages.at[i].height;
        checker.stats.page_texels += count;
        for (size_t k = 0; k < count; k++) checker.stats.footprint_texels += checker.pages[i][k].owner != 0;
        if (image_prefix) draw_page(cx, layout->pages.at[i], checker.pages[i], image_prefix, i);
        mem_free(checker.pages[i]);
    }
    mem_free(checker.pages);
    map_free(&checker.owners);
    array_free(&checker.boxes);
    checker.stats.mean_skew /= checker.stats.area;
    return checker.stats;
}

uint64_t hash_layout(const Layout *layout) {
    uint64_t hash = hash_bytes(0, layout->pages.at, layout->pages.count * sizeof(PageSize));
    for (size_t r = 0; r < layout->lightmaps.count; r++) {
        const MeshLayout *lightmap = layout->lightmaps.at[r];
        for (uint32_t i = 0; i < lightmap->mesh->primitive_count; i++) {
            const Geometry *geometry = lightmap->mesh->primitives[i].geometry;
            if (!lightmap->primitives[i].baked) continue;
            hash = hash_bytes(hash, geometry->indices, 3 * sizeof(uint32_t) * geometry->triangle_count);
            hash = hash_bytes(hash, geometry->lightmap_uvs, sizeof(Float2) * geometry->vertex_count);
            for (int side = 0; side < SIDES; side++) {
                AtlasRect rect = lightmap->primitives[i].sides[side];
                hash = hash_bytes(hash + 2 * (uint64_t)rect.page + rect.placed, &rect.offset, sizeof rect.offset);
            }
        }
    }
    return hash;
}
