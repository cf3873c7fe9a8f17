// Finds the charts of a bake from its UVs, since a file does not list them, and the cells that each needs.
#include "export/repack/steps.h"

#include "bake/unwrap/outline.h"
#include "base/pool.h"
#include "base/union_find.h"

#define CELL_REACH (1 + UV_ROUNDING) // How far a bilinear fetch may read, in texels of its level.

// ---- Layouts ----

// A rectangle's scale and offset, in 64ths of a texel, which is coarser than their rounding.
typedef struct Placement {
    int64_t scale[2], fraction[2], whole[2];
} Placement;

static Placement placement_of(const BakedLighting *lighting, const AtlasRect *rect) {
    const LightmapPage *page = &lighting->pages[rect->page];
    vec2 size = vec2((float)page->width, (float)page->height) * 64;
    Placement placement;
    for (int axis = 0; axis < 2; axis++) {
        int64_t offset = llrintf(unpack2(rect->offset)[axis] * size[axis]);
        placement.scale[axis] = llrintf(unpack2(rect->scale)[axis] * size[axis]);
        placement.fraction[axis] = offset & 63;
        placement.whole[axis] = (offset - (offset & 63)) / 64;
    }
    return placement;
}

static bool add_copy(Context *cx, Repack *repack, Map *layout_by_key, const Geometry *geometry, const AtlasRect *rect) {
    Placement placement = placement_of(repack->lighting, rect);
    uint64_t hash = pointer_key(geometry);
    HASH_RUN(&placement, scale, fraction);
    uint32_t index = map_get(layout_by_key, hash);
    if (index == MAP_ABSENT) {
        index = (uint32_t)repack->layouts.count;
        UvLayout layout = {.geometry = geometry,
                           .scale = vec2((float)placement.scale[0], (float)placement.scale[1]) / 64,
                           .offset = vec2((float)placement.fraction[0], (float)placement.fraction[1]) / 64,
                           .accessor = NO_INDEX};
        if (!array_push(cx, &repack->layouts, layout) || !map_put(cx, layout_by_key, hash, index)) return false;
    }
    UvLayout *layout = &repack->layouts.at[index];
    repack->copy_by_rect[rect->index] = (CopyIndex){index, (uint32_t)layout->copies.count};
    return array_push(cx, &layout->copies,
                      (Copy){.rect = rect, .origin = vec2((float)placement.whole[0], (float)placement.whole[1])});
}

static bool add_copies(Context *cx, Repack *repack, Map *layout_by_key, const ModelNode *node) {
    const MeshLayout *mesh = node->lightmap->layout;
    FOR_EACH_RECT(mesh) {
        const AtlasRect *front = &mesh->primitives[primitive].sides[SIDE_FRONT];
        if (!add_copy(cx, repack, layout_by_key, mesh->mesh->primitives[primitive].geometry, rect)) return false;
        repack->layouts.at[repack->copy_by_rect[rect->index].layout].may_be_rounded |= !node->lightmap->cache_key.known;
        if (has_place(front) && repack->copy_by_rect[front->index].layout != repack->copy_by_rect[rect->index].layout)
            return fail(cx, LX_ERROR_UNSUPPORTED, "the two sides of nodes[%u] have lightmaps of different sizes",
                        node->source_node);
    }
    return true;
}

// ---- Charts ----

static bool has_area(const Geometry *geometry, uint32_t triangle) {
    return world_area(geometry, triangle, &AFFINE_IDENTITY) > 0;
}

// Vertices that differ only in another attribute have the same UV, and no two charts have.
static bool join_vertices(Context *cx, const Geometry *geometry, uint32_t *parents) {
    OWNED Map vertex_by_uv = {0};
    for (uint32_t i = 0; i < geometry->vertex_count; i++) parents[i] = i;
    for (uint32_t triangle = 0; triangle < geometry->triangle_count; triangle++) {
        const uint32_t *corners = geometry->indices + 3 * (size_t)triangle;
        if (!has_area(geometry, triangle)) continue;
        for (int k = 0; k < 3; k++) {
            Float2 uv = geometry->lightmap_uvs[corners[k]];
            uint64_t key = (uint64_t)float_bits(uv.x) << 32 | float_bits(uv.y);
            uint32_t other = map_get(&vertex_by_uv, key);
            if (other == MAP_ABSENT && !map_put(cx, &vertex_by_uv, key, corners[k])) return false;
            if (other != MAP_ABSENT) union_find_join(parents, corners[k], other);
            union_find_join(parents, corners[k], corners[0]);
        }
    }
    return true;
}

// Counts each chart's triangles, and measures it.
static bool list_charts(Context *cx, UvLayout *layout, uint32_t *parents) {
    const Geometry *geometry = layout->geometry;
    for (uint32_t i = 0; i < geometry->vertex_count; i++) layout->vertex_charts[i] = NO_INDEX;
    for (uint32_t triangle = 0; triangle < geometry->triangle_count; triangle++) {
        const uint32_t *corners = geometry->indices + 3 * (size_t)triangle;
        if (!has_area(geometry, triangle)) continue;
        Outline outline = triangle_outline(geometry, triangle, layout->scale, layout->offset, vec2(0, 0));
        uint32_t *index = &layout->vertex_charts[union_find_root(parents, corners[0])];
        if (*index == NO_INDEX) {
            *index = (uint32_t)layout->charts.count;
            if (!array_push(cx, &layout->charts, (Chart){.low = outline.low, .high = outline.high})) return false;
        }
        Chart *chart = &layout->charts.at[*index];
        chart->triangle_count++;
        chart->low = vec2(minf(chart->low[0], outline.low[0]), minf(chart->low[1], outline.low[1]));
        chart->high = vec2(maxf(chart->high[0], outline.high[0]), maxf(chart->high[1], outline.high[1]));
        for (int k = 0; k < 3; k++) layout->vertex_charts[corners[k]] = *index;
    }
    return true;
}

static bool find_layout_charts(Context *cx, void *user, size_t index) {
    UvLayout *layout = &((Repack *)user)->layouts.at[index];
    const Geometry *geometry = layout->geometry;
    OWNED uint32_t *parents = NEW(cx, uint32_t, geometry->vertex_count);
    layout->vertex_charts = parents ? NEW(cx, uint32_t, geometry->vertex_count) : NULL;
    layout->triangles = layout->vertex_charts ? NEW(cx, uint32_t, geometry->triangle_count) : NULL;
    if (!layout->triangles || !join_vertices(cx, geometry, parents) || !list_charts(cx, layout, parents)) return false;

    for (uint32_t i = 0, end = 0; i < layout->charts.count; i++)
        layout->charts.at[i].first_triangle = end += layout->charts.at[i].triangle_count;
    for (uint32_t triangle = geometry->triangle_count; triangle--;) {
        if (!has_area(geometry, triangle)) continue;
        Chart *chart = &layout->charts.at[layout->vertex_charts[geometry->indices[3 * (size_t)triangle]]];
        layout->triangles[--chart->first_triangle] = triangle;
    }
    return true;
}

static bool check_on_pages(Context *cx, const Repack *repack, const UvLayout *layout) {
    for (const Copy *copy = layout->copies.at; copy && copy < layout->copies.at + layout->copies.count; copy++) {
        const LightmapPage *page = &repack->lighting->pages[copy->rect->page];
        for (const Chart *chart = layout->charts.at; chart && chart < layout->charts.at + layout->charts.count;
             chart++) {
            vec2 low = chart->low + copy->origin, high = chart->high + copy->origin;
            if (minf(low[0], low[1]) < -1 || high[0] > (float)page->width + 1 || high[1] > (float)page->height + 1)
                return fail(cx, LX_ERROR_BAD_FILE, "a chart lies off page %u", copy->rect->page);
        }
    }
    return true;
}

bool find_layouts(Context *cx, Repack *repack) {
    const ModelAsset *model = repack->model;
    OWNED Map layout_by_key = {0};
    repack->copy_by_rect = NEW(cx, CopyIndex, repack->lighting->layout->rect_count);
    if (!repack->copy_by_rect) return false;
    for (const ModelNode *node = model->nodes.at; node && node < model->nodes.at + model->nodes.count; node++)
        if (node->lightmap && !add_copies(cx, repack, &layout_by_key, node)) return false;
    if (!parallel_for(cx, repack->layouts.count, find_layout_charts, repack)) return false;
    for (size_t i = 0; i < repack->layouts.count; i++)
        if (!check_on_pages(cx, repack, &repack->layouts.at[i])) return false;
    return true;
}

// ---- Cells ----

// What a fetch reads at the smallest level covers what it reads at all others.
static bool draw_chart(Context *cx, const Repack *repack, UvLayout *layout, Chart *chart, Bitmap *bitmap) {
    float texel = (float)cell_side(repack) / BLOCK_SIDE, margin = (CELL_REACH - 0.5f) * texel;
    chart->corner = vec2(floorf(chart->low[0] - margin), floorf(chart->low[1] - margin));
    vec2 size = (chart->high + margin - chart->corner) / (float)cell_side(repack) + 1;
    uint32_t width = (uint32_t)size[0], height = (uint32_t)size[1];
    if (!bitmap_reset(cx, bitmap, width, height)) return false;
    for (uint32_t i = 0; i < chart->triangle_count; i++) {
        Outline outline = triangle_outline(layout->geometry, layout->triangles[chart->first_triangle + i],
                                           layout->scale / texel, layout->offset / texel, chart->corner / texel);
        TexelRange near = texels_near(BLOCK_SIDE * width, BLOCK_SIDE * height, 0, &outline, CELL_REACH);
        for (int y = near.top; y < near.bottom; y++)
            for (int x = near.left; x < near.right; x++)
                if (outline_meets(&outline, x, y, CELL_REACH))
                    bitmap_fill(bitmap, (Run){(uint16_t)(x / BLOCK_SIDE), (uint16_t)(y / BLOCK_SIDE), 1});
    }
    chart->first_run = layout->chart_runs.count;
    if (!bitmap_append_runs(cx, bitmap, &layout->chart_runs)) return false;
    chart->cells =
        (Footprint){NULL, (uint32_t)(layout->chart_runs.count - chart->first_run), (uint16_t)width, (uint16_t)height};
    return true;
}

static bool draw_layout(Context *cx, void *user, size_t index) {
    const Repack *repack = user;
    UvLayout *layout = &repack->layouts.at[index];
    OWNED Bitmap bitmap = {0};
    layout->chart_runs.count = 0;
    for (size_t i = 0; i < layout->charts.count; i++)
        if (!draw_chart(cx, repack, layout, &layout->charts.at[i], &bitmap)) return false;
    for (size_t i = 0; i < layout->charts.count; i++)
        layout->charts.at[i].cells.runs = layout->chart_runs.at + layout->charts.at[i].first_run;
    return true;
}

bool draw_cells(Context *cx, Repack *repack, double *texels) {
    if (!parallel_for(cx, repack->layouts.count, draw_layout, repack)) return false;
    *texels = 0;
    for (const UvLayout *layout = repack->layouts.at; layout && layout < repack->layouts.at + repack->layouts.count;
         layout++)
        for (size_t i = 0; i < layout->chart_runs.count; i++)
            *texels += (double)layout->copies.count * layout->chart_runs.at[i].length;
    *texels *= cell_side(repack) * cell_side(repack);
    return true;
}
