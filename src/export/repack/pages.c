// Fills the new pages. A chart's texels move with it, and the nearest of them fills each other texel of its cells.
#include "export/repack/steps.h"

#include "bake/unwrap/outline.h"
#include "base/pool.h"

#define EMPTY UINT32_MAX
#define IS_PADDING (1u << 31)

// How a new page is made from one of the bake's.
typedef struct Move {
    const LightmapPage *from;
    uint32_t width, height, cell_side;
    uint32_t *owners;  // For each cell: the number of a chart, from 1.
    uint32_t *sources; // For each texel: EMPTY, or the one that it copies, with IS_PADDING.
    uint32_t chart_count;
} Move;

static uint32_t *owner_of(const Move *move, uint32_t x, uint32_t y) {
    return &move->owners[(size_t)(y / move->cell_side) * (move->width / move->cell_side) + x / move->cell_side];
}

static uint32_t clamp_texel(float coordinate, uint32_t size) {
    return (uint32_t)clampf(coordinate, 0, (float)size - 1);
}

static void place_chart(Move *move, const UvLayout *layout, const Copy *copy, const Chart *chart) {
    uint32_t side = move->cell_side, owner = ++move->chart_count;
    uint32_t left = side * (copy->place.x + chart->place.x), top = side * (copy->place.y + chart->place.y);
    for (const Run *run = chart->cells.runs; run < chart->cells.runs + chart->cells.run_count; run++)
        for (uint32_t i = 0; i < run->length; i++)
            *owner_of(move, left + side * (run->x + i), top + side * run->y) = owner;

    // Rounded UVs may reach a neighbouring chart by a hair, and its light must not come along.
    float reach = layout->may_be_rounded ? 1 - UV_ROUNDING : FETCH_REACH;
    vec2 corner = chart->corner + copy->origin;
    for (uint32_t i = 0; i < chart->triangle_count; i++) {
        Outline outline = triangle_outline(layout->geometry, layout->triangles[chart->first_triangle + i],
                                           layout->scale, layout->offset, chart->corner);
        TexelRange near = texels_near(side * chart->cells.width, side * chart->cells.height, 0, &outline, reach);
        for (int y = near.top; y < near.bottom; y++)
            for (int x = near.left; x < near.right; x++)
                if (outline_meets(&outline, x, y, reach))
                    move->sources[(size_t)(top + (uint32_t)y) * move->width + left + (uint32_t)x] =
                        clamp_texel(corner[1] + (float)y, move->from->height) * move->from->width +
                        clamp_texel(corner[0] + (float)x, move->from->width);
    }
}

// Breadth first, and never from one chart's cell into another's.
static bool pad_charts(Context *cx, const Move *move) {
    static const int STEPS[4][2] = {{-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    uint32_t texels = move->width * move->height, count = 0;
    OWNED uint32_t *queue = NEW(cx, uint32_t, texels);
    if (!queue) return false;
    for (uint32_t i = 0; i < texels; i++)
        if (move->sources[i] != EMPTY) queue[count++] = i;
    for (uint32_t next = 0; next < count; next++) {
        uint32_t from_x = queue[next] % move->width, from_y = queue[next] / move->width;
        for (size_t i = 0; i < COUNT_OF(STEPS); i++) {
            uint32_t x = from_x + (uint32_t)STEPS[i][0], y = from_y + (uint32_t)STEPS[i][1], at = y * move->width + x;
            if (x >= move->width || y >= move->height || move->sources[at] != EMPTY ||
                *owner_of(move, x, y) != *owner_of(move, from_x, from_y))
                continue;
            move->sources[at] = move->sources[queue[next]] | IS_PADDING;
            queue[count++] = at;
        }
    }
    return true;
}

// An image of four channels, which may be null. Where its alpha is coverage, padding has none.
static bool move_image(Context *cx, const Move *move, const void *from, size_t channel_size, bool has_coverage,
                       void *variable) {
    size_t count = (size_t)move->width * move->height, size = 4 * channel_size;
    uint8_t *to = from ? mem_alloc(cx, count, size) : NULL;
    for (size_t i = 0; to && i < count; i++) {
        uint32_t source = move->sources[i];
        if (source == EMPTY) continue;
        memcpy(to + size * i, (const uint8_t *)from + size * (source & ~IS_PADDING),
               has_coverage && source & IS_PADDING ? 3 * channel_size : size);
    }
    memcpy(variable, &to, sizeof to);
    return to || !from;
}

static bool move_images(Context *cx, const Move *move, const LightmapPage *from, LightmapPage *to) {
    to->scale = from->scale;
    for (int i = 0; i < MAX_SHADOWMASKS; i++)
        if (!move_image(cx, move, from->shadowmasks[i], 1, false, &to->shadowmasks[i])) return false;
    return move_image(cx, move, from->light, sizeof *from->light, true, &to->light) &&
           move_image(cx, move, from->direction, 1, true, &to->direction) &&
           move_image(cx, move, from->occlusion, 1, true, &to->occlusion);
}

typedef struct Moving {
    const Repack *repack;
    BakedLighting *lighting;
} Moving;

static bool fill_page(Context *cx, void *user, size_t index) {
    const Repack *repack = ((Moving *)user)->repack;
    const BakedLighting *lighting = ((Moving *)user)->lighting;
    LightmapPage *page = &lighting->pages[index];
    size_t texels = (size_t)page->width * page->height;
    OWNED uint32_t *owners = NEW(cx, uint32_t, (size_t)repack->pages.at[index].width * repack->pages.at[index].height);
    OWNED uint32_t *sources = owners ? NEW(cx, uint32_t, texels) : NULL;
    if (!sources) return false;
    memset(sources, 0xff, texels * sizeof *sources);
    Move move = {&repack->lighting->pages[repack->source_pages.at[index]],
                 page->width,
                 page->height,
                 cell_side(repack),
                 owners,
                 sources,
                 0};
    for (const UvLayout *layout = repack->layouts.at; layout && layout < repack->layouts.at + repack->layouts.count;
         layout++)
        for (const Copy *copy = layout->copies.at; copy && copy < layout->copies.at + layout->copies.count; copy++)
            for (size_t i = 0; copy->place.bin == index && i < layout->charts.count; i++)
                place_chart(&move, layout, copy, &layout->charts.at[i]);
    if (!pad_charts(cx, &move) || !move_images(cx, &move, move.from, page)) return false;
    if (move.from->groups && !page_add_groups(cx, lighting, page)) return false;
    for (uint32_t i = 0; move.from->groups && i < lighting->group_count; i++)
        if (!move_images(cx, &move, &move.from->groups[i], &page->groups[i])) return false;
    return true;
}

BakedLighting *move_texels(Context *cx, const Repack *repack) {
    HELD LightmapLayout *layout = lightmap_layout_create(cx, (uint32_t)repack->pages.count);
    for (uint32_t i = 0, side = cell_side(repack); layout && i < layout->page_count; i++)
        layout->pages[i] = (PageSize){side * repack->pages.at[i].width, side * repack->pages.at[i].height};
    HELD BakedLighting *lighting = layout ? baked_lighting_create(cx, layout) : NULL;
    bool done =
        lighting &&
        baked_lighting_name_groups(cx, lighting, repack->lighting->group_names, repack->lighting->group_count) &&
        parallel_for(cx, lighting->page_count, fill_page, &(Moving){repack, lighting});
    return done ? TAKE(lighting) : NULL;
}
