#include "bake/patches.h"

#include "base/pool.h"
#include "kernels/jobs.h"

#define PATCH_TEXELS 4 // A patch's side, unless there would be too many.
#define MOST_PATCHES (1u << 19)
#define LEAST_FULLNESS 0.04f // A triangle whose patches would have less of a full one's area gets none.
#define LEVELS 2             // A path may end on a patch at this many of its first bounces.
#define MOST_CUTS 0x7fff
#define SOWN_AT_ONCE 1024

static PatchGrid cut_triangle(const Sheet *sheet, uint32_t triangle, float side) {
    Outline outline = outline_of(sheet, triangle, vec2(0, 0));
    const vec2 *on_page = outline.corners;
    float edges[3]; // In texels, each opposite its corner.
    uint32_t apex = 0;
    for (uint32_t i = 0; i < 3; i++) {
        edges[i] = length2(on_page[(i + 1) % 3] - on_page[(i + 2) % 3]);
        if (edges[i] < edges[apex]) apex = i;
    }
    float rows = ceilf(maxf(edges[(apex + 1) % 3], edges[(apex + 2) % 3]) / side), columns = ceilf(edges[apex] / side);
    float area = 0.5f * fabsf(cross2(on_page[1] - on_page[0], on_page[2] - on_page[0]));
    if (!(area > LEAST_FULLNESS * rows * columns * square(side)) || rows > MOST_CUTS) return (PatchGrid){0};

    vec3 corners[3];
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = affine_vector(&sheet->placed->world_from_local,
                                   corner_position(sheet->geometry, triangle, (int)((apex + i) % 3)) -
                                       corner_position(sheet->geometry, triangle, (int)apex));
    float size = maxf(maxf(length(corners[1]), length(corners[2])) / rows, length(corners[2] - corners[1]) / columns);
    return (PatchGrid){.shape = apex | (uint32_t)rows << 2 | (uint32_t)columns << 17, .size = size};
}

static uint64_t cut_sheets(const Atlas *atlas, float side, PatchGrid *grid) {
    uint64_t count = 0;
    for (size_t i = 0; i < atlas->sheets.count; i++) {
        const Sheet *sheet = &atlas->sheets.at[i];
        for (uint32_t triangle = 0; triangle < sheet->geometry->triangle_count; triangle++, grid++) {
            *grid = cut_triangle(sheet, triangle, side);
            grid->first = (uint32_t)count;
            count += (uint64_t)grid_rows(*grid) * grid_columns(*grid);
        }
    }
    return count;
}

bool patches_cut(Context *cx, const Atlas *atlas, const DeviceScene *scene, uint32_t bounces, PatchSet *patches) {
    size_t sides = SIDES * (size_t)scene->part_count;
    uint32_t *firsts = patches->first_sheet_grids = NEW(cx, uint32_t, atlas->sheets.count + 1);
    OWNED uint32_t *first_grids = NEW(cx, uint32_t, sides);
    if (!firsts || !first_grids) return false;
    memset(first_grids, 0xff, sides * sizeof *first_grids);
    for (size_t i = 0; i < atlas->sheets.count; i++) {
        const Sheet *sheet = &atlas->sheets.at[i];
        first_grids[SIDES * sheet->part + sheet->back] = firsts[i];
        if (__builtin_add_overflow(firsts[i], sheet->geometry->triangle_count, &firsts[i + 1]))
            return true; // None, then.
    }
    size_t grid_count = firsts[atlas->sheets.count];

    patches->host_grids = NEW(cx, PatchGrid, grid_count);
    if (!patches->host_grids) return false;
    uint64_t count;
    for (float side = PATCH_TEXELS; (count = cut_sheets(atlas, side, patches->host_grids)) > MOST_PATCHES;)
        side *= 1.1f * sqrtf((float)count / MOST_PATCHES);

    Device *device = scene->device;
    uint32_t levels = minu(bounces, LEVELS);
    if (!buffer_upload(cx, device, first_grids, sides * sizeof *first_grids, &patches->first_grids) ||
        !buffer_borrow(cx, device, patches->host_grids, grid_count * sizeof(PatchGrid), &patches->grids) ||
        !buffer_create(cx, device, levels * count * sizeof(Float3), &patches->light))
        return false;
    patches->root = (Patches){.first_grids = patches->first_grids.address,
                              .grids = patches->grids.address,
                              .light = patches->light.address,
                              .count = (uint32_t)count,
                              .fewest_bounces = bounces - levels};
    return buffer_upload(cx, device, &patches->root, sizeof patches->root, &patches->on_device);
}

void patches_free(PatchSet *patches) {
    buffer_free(&patches->on_device);
    buffer_free(&patches->first_grids);
    buffer_free(&patches->grids);
    buffer_free(&patches->light);
    mem_free(patches->host_grids);
    mem_free(patches->first_sheet_grids);
    *patches = (PatchSet){0};
}

// The inverse of what patch_light() does.
static Float2 weights_in_grid(PatchGrid grid, float x, float y) {
    float down = maxf(y, APEX_MARGIN) / (float)grid_rows(grid), last = down * x / (float)grid_columns(grid), weights[3];
    uint32_t apex = grid_apex(grid);
    weights[apex] = 1 - down;
    weights[(apex + 1) % 3] = down - last;
    weights[(apex + 2) % 3] = last;
    return (Float2){weights[1], weights[2]};
}

static Seed patch_seed(const Sheet *sheet, uint32_t triangle, PatchGrid grid, uint32_t number) {
    uint32_t row = (number - grid.first) / grid_columns(grid), column = (number - grid.first) % grid_columns(grid);
    float x = (float)column + 0.5f, y = (float)row + 0.5f, half = 0.5f - PATCH_MARGIN;
    Seed seed = {.anchor = {sheet->part, triangle, weights_in_grid(grid, x, y)},
                 .cell = number, // It only chooses the dice.
                 .flags = sheet->back ? TEXEL_BACK : 0,
                 .size = grid.size};
    for (int i = 0; i < 4; i++)
        seed.quarters[i] = (TrianglePoint){
            sheet->part, triangle, weights_in_grid(grid, x + (i & 1 ? half : -half), y + (i & 2 ? half : -half))};
    return seed;
}

typedef struct Sowing {
    const Atlas *atlas;
    const PatchSet *patches;
    uint32_t first, end;
    Seed *seeds;
} Sowing;

static bool sow_some(Context *cx, void *user, size_t index) {
    (void)cx;
    const Sowing *sowing = user;
    const Atlas *atlas = sowing->atlas;
    const PatchGrid *grids = sowing->patches->host_grids;
    const uint32_t *firsts = sowing->patches->first_sheet_grids;
    uint32_t first = sowing->first + (uint32_t)index * SOWN_AT_ONCE, end = minu(first + SOWN_AT_ONCE, sowing->end);
    uint32_t sheet = 0, grid_count = firsts[atlas->sheets.count];
    FIND_JOB(at, grids, grid_count, first)
    for (uint32_t number = first; number < end; number++) {
        while (at + 1 < grid_count && grids[at + 1].first <= number) at++;
        while (firsts[sheet + 1] <= at) sheet++;
        sowing->seeds[number - sowing->first] =
            patch_seed(&atlas->sheets.at[sheet], at - firsts[sheet], grids[at], number);
    }
    return true;
}

bool sow_patches(Context *cx, const Atlas *atlas, const PatchSet *patches, uint32_t first, uint32_t count,
                 Seed *seeds) {
    return parallel_for(cx, (count + SOWN_AT_ONCE - 1) / SOWN_AT_ONCE, sow_some,
                        &(Sowing){atlas, patches, first, first + count, seeds});
}

bool patches_set_light(Context *cx, const PatchSet *patches, uint32_t first, uint32_t count, const Float3 *light) {
    size_t at = (size_t)patches->root.levels * patches->root.count + first;
    return buffer_write(cx, &patches->light, at * sizeof *light, light, count * sizeof *light);
}

bool patches_end_level(Context *cx, PatchSet *patches) {
    patches->root.levels++;
    return buffer_write(cx, &patches->on_device, 0, &patches->root, sizeof patches->root);
}
