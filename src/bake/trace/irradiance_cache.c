#include "bake/trace/irradiance_cache.h"

#include "base/pool.h"
#include "shaders/layout/jobs.h"

#define CACHE_ENTRY_TEXELS 4 // An entry's side, unless there would be too many.
#define MAX_CACHE_ENTRIES (1u << 19)
#define LEAST_FULLNESS 0.04f // A triangle whose entries would have less of a full one's area gets none.
#define LEVELS 2             // A path may end on the cache at this many of its first bounces.
#define MAX_ROWS 0x7fff
#define ENTRIES_A_JOB 1024

static CacheGrid grid_for(const PrimitiveSide *side, uint32_t triangle, float edge_length) {
    Outline outline = outline_of(side, triangle, vec2(0, 0));
    const vec2 *on_page = outline.corners;
    float edges[3]; // In texels, each opposite its corner.
    uint32_t apex = 0;
    for (uint32_t i = 0; i < 3; i++) {
        edges[i] = length2(on_page[(i + 1) % 3] - on_page[(i + 2) % 3]);
        if (edges[i] < edges[apex]) apex = i;
    }
    float rows = ceilf(maxf(edges[(apex + 1) % 3], edges[(apex + 2) % 3]) / edge_length),
          columns = ceilf(edges[apex] / edge_length);
    float area = 0.5f * fabsf(cross2(on_page[1] - on_page[0], on_page[2] - on_page[0]));
    if (!(area > LEAST_FULLNESS * rows * columns * square(edge_length)) || rows > MAX_ROWS) return (CacheGrid){0};

    vec3 corners[3];
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = affine_vector(&side->placed->world_from_local,
                                   corner_position(side->geometry, triangle, (int)((apex + i) % 3)) -
                                       corner_position(side->geometry, triangle, (int)apex));
    float size = maxf(maxf(length(corners[1]), length(corners[2])) / rows, length(corners[2] - corners[1]) / columns);
    return (CacheGrid){.shape = apex | (uint32_t)rows << 2 | (uint32_t)columns << 17, .size = size};
}

static uint64_t make_grids(const Atlas *atlas, float edge_length, CacheGrid *grid) {
    uint64_t count = 0;
    for (size_t i = 0; i < atlas->primitive_sides.count; i++) {
        const PrimitiveSide *side = &atlas->primitive_sides.at[i];
        for (uint32_t triangle = 0; triangle < side->geometry->triangle_count; triangle++, grid++) {
            *grid = side->placed->lod.level ? (CacheGrid){0} : grid_for(side, triangle, edge_length);
            grid->first = (uint32_t)count;
            count += (uint64_t)grid_rows(*grid) * grid_columns(*grid);
        }
    }
    return count;
}

bool irradiance_cache_create(Context *cx, const Atlas *atlas, const GpuScene *scene, uint32_t bounces, uint32_t groups,
                             HostIrradianceCache *cache) {
    size_t sides = SIDES * (size_t)scene->instance_count;
    uint32_t *firsts = cache->first_side_grids = NEW(cx, uint32_t, atlas->primitive_sides.count + 1);
    OWNED uint32_t *first_grids = NEW(cx, uint32_t, sides);
    if (!firsts || !first_grids) return false;
    memset(first_grids, 0xff, sides * sizeof *first_grids);
    for (size_t i = 0; i < atlas->primitive_sides.count; i++) {
        const PrimitiveSide *side = &atlas->primitive_sides.at[i];
        first_grids[SIDES * side->instance + side->back] = firsts[i];
        if (__builtin_add_overflow(firsts[i], side->geometry->triangle_count, &firsts[i + 1]))
            return true; // None, then.
    }
    size_t grid_count = firsts[atlas->primitive_sides.count];

    cache->host_grids = NEW(cx, CacheGrid, grid_count);
    if (!cache->host_grids) return false;
    uint64_t count;
    for (float edge_length = CACHE_ENTRY_TEXELS;
         (count = make_grids(atlas, edge_length, cache->host_grids)) > MAX_CACHE_ENTRIES;)
        edge_length *= 1.1f * sqrtf((float)count / MAX_CACHE_ENTRIES);

    Device *device = scene->device;
    uint32_t levels = minu(bounces, LEVELS);
    if (!buffer_upload(cx, device, first_grids, sides * sizeof *first_grids, &cache->first_grids) ||
        !buffer_borrow(cx, device, cache->host_grids, grid_count * sizeof(CacheGrid), &cache->grids) ||
        !buffer_create(cx, device, levels * count * (1 + groups) * sizeof(Float3), &cache->light))
        return false;
    cache->root = (IrradianceCache){.first_grids = cache->first_grids.address,
                                    .grids = cache->grids.address,
                                    .light = cache->light.address,
                                    .count = (uint32_t)count,
                                    .fewest_bounces = bounces - levels,
                                    .groups = groups};
    return buffer_upload(cx, device, &cache->root, sizeof cache->root, &cache->on_device);
}

void irradiance_cache_free(HostIrradianceCache *cache) {
    buffer_free(&cache->on_device);
    buffer_free(&cache->first_grids);
    buffer_free(&cache->grids);
    buffer_free(&cache->light);
    mem_free(cache->host_grids);
    mem_free(cache->first_side_grids);
    *cache = (HostIrradianceCache){0};
}

// The inverse of what cached_irradiance() does.
static Float2 weights_in_grid(CacheGrid grid, float x, float y) {
    float down = maxf(y, APEX_MARGIN) / (float)grid_rows(grid), last = down * x / (float)grid_columns(grid), weights[3];
    uint32_t apex = grid_apex(grid);
    weights[apex] = 1 - down;
    weights[(apex + 1) % 3] = down - last;
    weights[(apex + 2) % 3] = last;
    return (Float2){weights[1], weights[2]};
}

static TexelSample cache_entry_sample(const PrimitiveSide *side, uint32_t triangle, CacheGrid grid, uint32_t number) {
    uint32_t row = (number - grid.first) / grid_columns(grid), column = (number - grid.first) % grid_columns(grid);
    float x = (float)column + 0.5f, y = (float)row + 0.5f, half = 0.5f - CACHE_ENTRY_MARGIN;
    TexelSample entry = {.center = {side->instance, triangle, weights_in_grid(grid, x, y)},
                         .index = number, // It only seeds the sampler.
                         .flags = side->back ? TEXEL_BACK : 0,
                         .size = grid.size};
    for (int i = 0; i < 4; i++)
        entry.quarters[i] = (TrianglePoint){
            side->instance, triangle, weights_in_grid(grid, x + (i & 1 ? half : -half), y + (i & 2 ? half : -half))};
    return entry;
}

typedef struct Placement {
    const Atlas *atlas;
    const HostIrradianceCache *cache;
    uint32_t first, end;
    TexelSample *entries;
} Placement;

static bool place_entries_job(Context *cx, void *user, size_t index) {
    (void)cx;
    const Placement *placement = user;
    const Atlas *atlas = placement->atlas;
    const CacheGrid *grids = placement->cache->host_grids;
    const uint32_t *firsts = placement->cache->first_side_grids;
    uint32_t first = placement->first + (uint32_t)index * ENTRIES_A_JOB,
             end = minu(first + ENTRIES_A_JOB, placement->end);
    uint32_t side = 0, grid_count = firsts[atlas->primitive_sides.count];
    FIND_JOB(at, grids, grid_count, first)
    for (uint32_t number = first; number < end; number++) {
        while (at + 1 < grid_count && grids[at + 1].first <= number) at++;
        while (firsts[side + 1] <= at) side++;
        placement->entries[number - placement->first] =
            cache_entry_sample(&atlas->primitive_sides.at[side], at - firsts[side], grids[at], number);
    }
    return true;
}

bool place_cache_entries(Context *cx, const Atlas *atlas, const HostIrradianceCache *cache, uint32_t first,
                         uint32_t count, TexelSample *entries) {
    return parallel_for(cx, (count + ENTRIES_A_JOB - 1) / ENTRIES_A_JOB, place_entries_job,
                        &(Placement){atlas, cache, first, first + count, entries});
}

bool irradiance_cache_set(Context *cx, const HostIrradianceCache *cache, uint32_t first, uint32_t count,
                          const Float3 *light) {
    size_t at = (size_t)cache->root.levels * cache->root.count + first, size = (1 + cache->root.groups) * sizeof *light;
    return buffer_write(cx, &cache->light, at * size, light, count * size);
}

bool irradiance_cache_end_level(Context *cx, HostIrradianceCache *cache) {
    cache->root.levels++;
    return buffer_write(cx, &cache->on_device, 0, &cache->root, sizeof cache->root);
}
