#include "bake/unwrap/footprints.h"

#include "bake/unwrap/outline.h"
#include "base/union_find.h"
#include "shaders/layout/math.h"

void visit_footprint(const Geometry *geometry, const AtlasRect *rect, PageSize page, TexelVisitor visit, void *user) {
    vec2 size = vec2((float)page.width, (float)page.height);
    vec2 scale = unpack2(rect->scale) * size, offset = unpack2(rect->offset) * size;
    for (uint32_t triangle = 0; triangle < geometry->triangle_count; triangle++) {
        if (!(world_area(geometry, triangle, &AFFINE_IDENTITY) > 0)) continue;
        Outline outline = triangle_outline(geometry, triangle, scale, offset, vec2(0, 0));
        TexelRange near = texels_near(page.width, page.height, 0, &outline, FETCH_REACH);
        // About its own corner, where floats are finest.
        outline = triangle_outline(geometry, triangle, scale, offset, vec2((float)near.left, (float)near.top));
        for (int y = near.top; y < near.bottom; y++)
            for (int x = near.left; x < near.right; x++)
                if (outline_meets(&outline, x - near.left, y - near.top, FETCH_REACH))
                    visit(user, triangle, (uint32_t)x, (uint32_t)y);
    }
}

// A forest of triangles, in which a parent comes before its children.
typedef struct Joining {
    const ChartFinder *finder;
    uint32_t *parents;
    uint32_t page_width;
} Joining;

static void join_readers(void *user, uint32_t triangle, uint32_t x, uint32_t y) {
    const Joining *joining = user;
    uint32_t *reader = &joining->finder->readers[(size_t)y * joining->page_width + x];
    uint32_t first = joining->finder->triangles_seen + 1;
    if (*reader >= first) {
        uint32_t a = union_find_root(joining->parents, triangle),
                 b = union_find_root(joining->parents, *reader - first);
        joining->parents[maxu(a, b)] = minu(a, b);
    }
    *reader = first + triangle;
}

uint32_t *find_charts(Context *cx, ChartFinder *finder, const Geometry *geometry, const AtlasRect *rect,
                      PageSize page) {
    size_t texels = (size_t)page.width * page.height;
    uint32_t count = geometry->triangle_count;
    if (texels > finder->texel_count || count >= UINT32_MAX - finder->triangles_seen) {
        mem_free(finder->readers);
        *finder = (ChartFinder){.readers = NEW(cx, uint32_t, texels)};
        if (!finder->readers) return NULL;
        finder->texel_count = texels;
    }
    uint32_t *charts = NEW(cx, uint32_t, count);
    if (!charts) return NULL;
    for (uint32_t i = 0; i < count; i++) charts[i] = i;
    visit_footprint(geometry, rect, page, join_readers, &(Joining){finder, charts, page.width});
    finder->triangles_seen += count;
    for (uint32_t i = 0, next = 0; i < count; i++) charts[i] = charts[i] == i ? next++ : charts[charts[i]];
    return charts;
}
