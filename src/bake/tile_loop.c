// Passes over all of a bake's texels, a window at a time, so that little of what has been spilled is in memory at once.
#include "bake/stages.h"
#include "base/pool.h"

#define BYTES_TOUCHED_A_TEXEL 512 // By a pass, with the pages that it reaches through neighbours.
#define MAX_WINDOW_TEXELS (1u << 22)

uint32_t window_texels(const Bake *bake) {
    uint64_t texels = bake->spill.spilled ? bake->spill.reserve / BYTES_TOUCHED_A_TEXEL : MAX_WINDOW_TEXELS;
    return texels < MAX_WINDOW_TEXELS ? maxu((uint32_t)texels, ATLAS_TILE_SIZE * ATLAS_TILE_SIZE) : MAX_WINDOW_TEXELS;
}

typedef struct Window {
    TileJob job;
    void *user;
    const Tile *tiles;
} Window;

static bool run_tile(Context *cx, void *user, size_t index) {
    (void)cx;
    const Window *window = user;
    window->job(window->user, &window->tiles[index]);
    return true;
}

bool for_each_tile(Context *cx, Bake *bake, TileJob job, void *user) {
    uint32_t tiles = (uint32_t)bake->atlas.tiles.count,
             at_once = window_texels(bake) / (ATLAS_TILE_SIZE * ATLAS_TILE_SIZE);
    for (uint32_t first = 0; first < tiles; first += at_once) {
        if (!parallel_for(cx, minu(at_once, tiles - first), run_tile,
                          &(Window){job, user, &bake->atlas.tiles.at[first]}))
            return false;
        spill_trim(&bake->spill);
    }
    return scheduler_go_on(cx, &bake->scheduler);
}
