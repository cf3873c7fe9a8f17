// A generated valley, with a lake, cottages and trees. A cell is 0.1 m, and the grid runs from 0 to `side`.
#pragma once

#include <luxel/luxel.h>

#include <math.h>

enum { GRASS = 1, DARK_GRASS, SAND, ROCK, WATER, PLASTER, TIMBER, TILES, WINDOW, PANE, LEAVES, IRON };
enum { WATER_LEVEL = 20, PLOT = 72 };

typedef struct Landscape {
    lx_app *app;
    lx_voxels voxels;
    int side; // A multiple of 16.
} Landscape;

static inline uint32_t scramble(int x, int z) {
    uint32_t bits = (uint32_t)x * 0x9e3779b1u + (uint32_t)z * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return bits ^ bits >> 13;
}

// Of the top cell. Hills rise with the distance from the middle, where the lake lies.
static inline int ground_height(const Landscape *land, int x, int z) {
    float u = (float)x - (float)land->side / 2, v = (float)z - (float)land->side / 2, out = sqrtf(u * u + v * v);
    float swell = sinf(u * 0.021f + 2 * sinf(v * 0.013f)) * cosf(v * 0.017f),
          ridges = sinf(u * 0.007f) * sinf(v * 0.009f);
    float hills = fminf(out * out * 2.2e-4f, 380) * (1 + 0.25f * ridges);
    return (int)(27 + 3 * swell + hills - 17 * expf(-out * out / 3600));
}

static inline void fill(const Landscape *land, lx_cell at, lx_cell low, lx_cell high, uint8_t slot) {
    lx_fill_voxels(land->app, land->voxels, (lx_cell){at.x + low.x, at.y + low.y, at.z + low.z},
                   (lx_cell){at.x + high.x, at.y + high.y, at.z + high.z}, slot);
}

// What is deep is filled as one box, and only the skin cell by cell.
static inline void add_ground_tile(const Landscape *land, int left, int back) {
    int heights[256], least = INT32_MAX;
    for (int i = 0; i < 256; i++) {
        heights[i] = ground_height(land, left + i % 16, back + i / 16);
        if (heights[i] < least) least = heights[i];
    }
    fill(land, (lx_cell){left, 0, back}, (lx_cell){0}, (lx_cell){15, least - 1, 15}, ROCK);
    for (int i = 0; i < 256; i++) {
        lx_cell cell = {left + i % 16, least, back + i / 16};
        uint8_t top = heights[i] <= WATER_LEVEL + 1 ? SAND : scramble(cell.x / 2, cell.z / 2) % 5 ? GRASS : DARK_GRASS;
        for (; cell.y <= heights[i] || cell.y <= WATER_LEVEL; cell.y++)
            lx_set_voxel(land->app, land->voxels, cell,
                         cell.y < heights[i]    ? ROCK
                         : cell.y == heights[i] ? top
                                                : WATER);
    }
}

static inline void add_cottage(const Landscape *land, lx_cell at, uint32_t lot) {
    int wide = 16 + (int)(lot % 6), deep = 13, tall = 24 + (int)(lot / 8 % 3) * 6;
    fill(land, at, (lx_cell){-wide - 1, -12, -deep - 1}, (lx_cell){wide + 1, 2, deep + 1}, ROCK);
    fill(land, at, (lx_cell){-wide, 3, -deep}, (lx_cell){wide, tall, deep}, PLASTER);
    for (int step = 0; step <= deep + 2; step++) {
        int y = tall + step, half = deep + 2 - step;
        fill(land, at, (lx_cell){-wide - 2, y, -half}, (lx_cell){wide + 2, y, half}, TILES);
        if (half > 2) fill(land, at, (lx_cell){-wide - 2, y, 2 - half}, (lx_cell){wide + 2, y, half - 2}, 0);
        if (half > 2) fill(land, at, (lx_cell){-wide, y, 2 - half}, (lx_cell){wide, y, half - 2}, TIMBER);
    }
    for (int i = 0; i < 4; i++) {
        int x = i & 1 ? 1 : -1, z = i & 2 ? deep : -deep;
        fill(land, at, (lx_cell){x * wide, 3, z}, (lx_cell){x * (wide - 1), tall, z}, TIMBER);
        fill(land, at, (lx_cell){x * 6, 10, z}, (lx_cell){x * 13, 19, z}, TIMBER);
        fill(land, at, (lx_cell){x * 7, 11, z}, (lx_cell){x * 12, 18, z}, lot >> (8 + 2 * i) & 3 ? WINDOW : PANE);
        fill(land, at, (lx_cell){x * wide, 11, -3}, (lx_cell){x * wide, 18, 3}, WINDOW);
        fill(land, at, (lx_cell){-3, 3, z}, (lx_cell){3, 19, z}, TIMBER);
    }
}

static inline void add_tree(const Landscape *land, lx_cell at, uint32_t lot) {
    int radius = 9 + (int)(lot % 5), tall = 22 + (int)(lot / 8 % 14);
    fill(land, at, (lx_cell){-1, -3, -1}, (lx_cell){1, tall, 1}, TIMBER);
    for (int z = -radius; z <= radius; z++) {
        for (int x = -radius; x <= radius; x++) {
            int squared = radius * radius - x * x - z * z - (int)(scramble(at.x + x, at.z + z) % 40);
            int half = squared > 0 ? (int)sqrtf((float)squared) : 0;
            if (half) fill(land, at, (lx_cell){x, tall - half * 2 / 3, z}, (lx_cell){x, tall + half, z}, LEAVES);
        }
    }
}

static inline void paint_landscape(const Landscape *land) {
#define PAINT(slot, ...) lx_set_voxel_material(land->app, land->voxels, slot, &LX_DESC(lx_voxel_material, __VA_ARGS__))
    PAINT(GRASS, .color = {0.17f, 0.36f, 0.08f});
    PAINT(DARK_GRASS, .color = {0.13f, 0.29f, 0.07f});
    PAINT(SAND, .color = {0.62f, 0.52f, 0.32f});
    PAINT(ROCK, .color = {0.3f, 0.29f, 0.27f});
    PAINT(WATER, .kind = LX_VOXEL_WATER, .color = {0.02f, 0.16f, 0.22f}, .alpha = 0.1f, .attenuation = 0.08f);
    PAINT(PLASTER, .color = {0.78f, 0.72f, 0.6f});
    PAINT(TIMBER, .color = {0.17f, 0.09f, 0.04f});
    PAINT(TILES, .color = {0.45f, 0.11f, 0.06f});
    PAINT(WINDOW, .kind = LX_VOXEL_EMIT, .color = {1, 0.6f, 0.2f}, .nits = 1);
    PAINT(PANE, .kind = LX_VOXEL_GLASS, .color = {0.1f, 0.2f, 0.3f}, .attenuation = 0.6f, .roughness = 0.05f);
    PAINT(LEAVES, .color = {0.08f, 0.26f, 0.06f});
    PAINT(IRON, .kind = LX_VOXEL_METAL, .color = {0.35f, 0.35f, 0.38f});
}

// Each plot gets a cottage, a tree or nothing.
static inline Landscape create_landscape(lx_app *app, int side) {
    Landscape land = {app, lx_create_voxels(app), side};
    paint_landscape(&land);
    for (int z = 0; z < side; z += 16)
        for (int x = 0; x < side; x += 16) add_ground_tile(&land, x, z);
    for (int z = side / 2 % PLOT + PLOT / 2; z < side - PLOT / 3; z += PLOT) {
        for (int x = side / 2 % PLOT + PLOT / 2; x < side - PLOT / 3; x += PLOT) {
            uint32_t lot = scramble(x, z);
            lx_cell at = {x, ground_height(&land, x, z), z};
            if (at.y <= WATER_LEVEL + 2 || at.y > 460) continue;
            if (lot >> 24 < (at.y < 90 ? 150u : 20u))
                add_cottage(&land, at, lot);
            else
                add_tree(&land, at, lot);
        }
    }
    lx_set_volume(app, lx_spawn(app, "landscape"), &LX_DESC(lx_volume, .voxels = land.voxels));
    return land;
}

// Stands a post on the ground, and returns the light that hangs above it.
static inline lx_point_light add_street_lamp(const Landscape *land, int x, int z) {
    int ground = ground_height(land, x, z);
    lx_cell top = {x, (ground > WATER_LEVEL ? ground : WATER_LEVEL) + 20, z};
    lx_fill_voxels(land->app, land->voxels, (lx_cell){x, ground, z}, top, IRON);
    return LX_DESC(lx_point_light,
                   .position = {0.1f * (float)x + 0.05f, 0.1f * (float)top.y + 0.5f, 0.1f * (float)z + 0.05f},
                   .color = {1, 0.7f, 0.38f}, .intensity = 12, .range = 9, .radius = 0.1f, .glow = 0.25f);
}
