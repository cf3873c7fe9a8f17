// Packs charts into pages.
//
// A page's scale and offset can only move and scale a primitive's UVs as a whole. So charts that several instances or
// both sides use are first packed into blocks, and the pages get a copy of a block for each use. Other charts are
// loose. A primitive reads one page, so its charts are kept together.
#include "bake/unwrap/plan.h"

#include "base/pool.h"

#define SQUARE_SEARCH_STEPS 8

bool chart_is_loose(const Plan *plan, const Group *group, const Chart *chart) {
    return !plan->square_side && group->instances.count == 1 && chart->sides != BOTH_SIDES;
}

void free_blocks(Group *group) {
    for (size_t i = 0; i < group->blocks.count; i++) {
        array_free(&group->blocks.at[i].runs);
        mem_free(group->blocks.at[i].places);
    }
    array_free(&group->blocks);
}

// Appends the group's loose charts, or the others, whose set of sides is one of the bits in `side_sets`.
static bool list_charts(Context *cx, const Plan *plan, Group *group, bool loose, uint32_t side_sets, Items *items) {
    for (uint32_t i = 0; i < group->mesh_count; i++) {
        for (size_t k = 0; k < group->meshes[i].charts.count; k++) {
            Chart *chart = &group->meshes[i].charts.at[k];
            if (!(side_sets >> chart->sides & 1) || chart_is_loose(plan, group, chart) != loose) continue;
            if (!array_push(cx, items, (Item){&chart->upright, &chart->turned, &chart->place, &group->meshes[i]}))
                return false;
        }
    }
    return true;
}

enum { ANY_SIDES = 1 << FRONT_BIT | 1 << BACK_BIT | 1 << BOTH_SIDES };

// Makes the group's next block from the items that lie on its bin. Without items, it is a solid rectangle.
static bool add_block(Context *cx, Group *group, PageSize size, uint8_t sides, const Items *items) {
    uint32_t bin = (uint32_t)group->blocks.count;
    OWNED Bitmap bitmap = {0};
    if (!bitmap_reset(cx, &bitmap, size.width, size.height)) return false;
    for (size_t i = 0; items && i < items->count; i++)
        if (items->at[i].place->bin == bin) bitmap_stamp(&bitmap, &items->at[i], *items->at[i].place);
    for (uint32_t y = 0; !items && y < size.height; y++)
        bitmap_fill(&bitmap, (Run){0, (uint16_t)y, (uint16_t)size.width});

    if (!array_push(cx, &group->blocks, (Block){.sides = sides})) return false;
    Block *block = &group->blocks.at[bin];
    block->places = NEW(cx, Place, SIDES * group->instances.count);
    if (!block->places || !bitmap_append_runs(cx, &bitmap, &block->runs)) return false;
    block->shape =
        (Footprint){block->runs.at, (uint32_t)block->runs.count, (uint16_t)size.width, (uint16_t)size.height};
    return true;
}

static bool pack_blocks(Context *cx, void *user, size_t index) {
    const Plan *plan = user;
    Group *group = &plan->groups.at[index];
    OWNED Bins bins = {0};
    for (int sides = FRONT_BIT; sides <= BOTH_SIDES; sides++) {
        OWNED Items items = {0};
        if (!list_charts(cx, plan, group, false, 1u << sides, &items) || !pack_sets(cx, &items, plan->page_side, &bins))
            return false;
        for (size_t i = group->blocks.count; i < bins.count; i++)
            if (!add_block(cx, group, bins.at[i], (uint8_t)sides, &items)) return false;
    }
    return true;
}

static bool try_square(Context *cx, const Plan *plan, Group *group, const Items *items, float density, Bins *bins) {
    group->texels_per_meter = density;
    for (uint32_t i = 0; i < group->mesh_count; i++)
        if (!draw_footprints(cx, plan, &group->meshes[i])) return false;
    bins->count = 0;
    return pack_squares(cx, items, plan->square_side, bins);
}

// The density at which the group's charts would fill some squares, or the longest of them span one.
static float square_density(const Plan *plan, const Group *group, size_t squares) {
    double area = 0, longest = 0;
    for (uint32_t i = 0; i < group->mesh_count; i++) {
        const UnwrapMesh *mesh = &group->meshes[i];
        for (const Chart *chart = mesh->charts.at; chart < mesh->charts.at + mesh->charts.count; chart++) {
            if (!chart->sides) continue;
            area += (double)chart->area * mesh->density * mesh->density;
            longest = fmax(longest, larger_of(chart->size) * mesh->density);
        }
    }
    return (float)((plan->square_side - 1) / fmax(fmax(sqrt(area / (double)squares), longest), 1e-9));
}

// Finds the most texels a metre at which the group fits one square. With more charts than a square has texels, it
// takes twice as many squares as would give each chart one.
static bool pack_square(Context *cx, void *user, size_t index) {
    const Plan *plan = user;
    Group *group = &plan->groups.at[index];
    OWNED Items items = {0};
    OWNED Bins bins = {0};
    if (!list_charts(cx, plan, group, false, ANY_SIDES, &items)) return false;
    size_t texels = (size_t)plan->square_side * plan->square_side;
    size_t allowed = items.count <= texels ? 1 : 2 * ((items.count + texels - 1) / texels);
    float fails = square_density(plan, group, allowed);
    float fits = fails / (16 * (float)plan->square_side); // Every chart shrinks to a texel.
    if (!try_square(cx, plan, group, &items, fails, &bins)) return false;
    if (bins.count > allowed) {
        for (int step = 0; step < SQUARE_SEARCH_STEPS; step++) {
            float density = (fits + fails) / 2;
            if (!try_square(cx, plan, group, &items, density, &bins)) return false;
            *(bins.count > allowed ? &fails : &fits) = density;
        }
        if (bins.count > allowed && !try_square(cx, plan, group, &items, fits, &bins)) return false;
    }
    for (size_t i = 0; i < bins.count; i++)
        if (!add_block(cx, group, (PageSize){plan->square_side, plan->square_side}, MIXED_SIDES, NULL)) return false;
    return true;
}

static bool list_blocks(Context *cx, Group *group, Items *items) {
    for (size_t i = 0; i < group->blocks.count; i++) {
        Block *block = &group->blocks.at[i];
        for (size_t use = 0; use < SIDES * group->instances.count; use++) {
            block->places[use] = (Place){.bin = NONE};
            if (!(group->instances.at[use / SIDES].needs[block->sides] >> use % SIDES & 1)) continue;
            if (!array_push(cx, items, (Item){.upright = &block->shape, .place = &block->places[use]})) return false;
        }
    }
    return true;
}

static bool draw_mesh(Context *cx, void *user, size_t index) {
    const Plan *plan = user;
    return draw_footprints(cx, plan, &plan->meshes.at[index]);
}

bool build_atlas(Context *cx, Plan *plan) {
    for (size_t i = 0; i < plan->groups.count; i++) free_blocks(&plan->groups.at[i]);
    if (!plan->square_side && !parallel_for(cx, plan->meshes.count, draw_mesh, plan)) return false;
    if (!parallel_for(cx, plan->groups.count, plan->square_side ? pack_square : pack_blocks, plan)) return false;

    OWNED Items items = {0};
    for (size_t i = 0; i < plan->groups.count; i++) {
        Group *group = &plan->groups.at[i];
        if (!list_blocks(cx, group, &items) || !list_charts(cx, plan, group, true, ANY_SIDES, &items)) return false;
    }
    plan->pages.count = 0;
    if (!pack_sets(cx, &items, plan->page_side, &plan->pages)) return false;
    for (size_t i = 0; i < plan->pages.count; i++) {
        PageSize *page = &plan->pages.at[i];
        *page = (PageSize){(page->width + 3) / 4 * 4, (page->height + 3) / 4 * 4};
    }
    return true;
}
