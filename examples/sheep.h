// A flock of voxel sheep, which walk round the lake. They share one grid, with a bone for each leg and a clip.
#pragma once

#include "landscape.h"

enum { FLOCK = 7 };

static inline lx_voxels create_sheep(lx_app *app) {
    enum { WOOL = 1, HIDE, BODY = 0, HEAD, FIRST_LEG, BONES = FIRST_LEG + 4, KEYS = 5 };
    lx_voxels grid = lx_create_voxels(app);
    lx_set_voxel_material(app, grid, WOOL, &LX_DESC(lx_voxel_material, .color = {0.8f, 0.76f, 0.66f}));
    lx_set_voxel_material(app, grid, HIDE, &LX_DESC(lx_voxel_material, .color = {0.05f, 0.04f, 0.04f}));
    lx_fill_voxels(app, grid, (lx_cell){-5, 7, -8}, (lx_cell){4, 13, 7}, WOOL);
    lx_fill_voxels(app, grid, (lx_cell){-4, 6, -9}, (lx_cell){3, 15, 8}, WOOL);
    lx_fill_voxels(app, grid, (lx_cell){-2, 12, 9}, (lx_cell){1, 16, 14}, HIDE);
    lx_fill_voxels(app, grid, (lx_cell){-4, 15, 9}, (lx_cell){3, 15, 10}, HIDE);

    lx_bone bones[BONES] = {{"body", BODY, {0, 11, -5}, {0, 11, 4}, 6}, {"head", BODY, {0, 14, 9}, {0, 14, 14}, 3}};
    for (int i = 0; i < 4; i++) {
        int x = i & 1 ? 3 : -3, z = i & 2 ? 6 : -6;
        lx_fill_voxels(app, grid, (lx_cell){x - 1, 0, z - 1}, (lx_cell){x, 5, z}, HIDE);
        bones[FIRST_LEG + i] = (lx_bone){"leg", BODY, {(float)x, 6, (float)z}, {(float)x, 0, (float)z}, 1};
    }
    lx_set_voxel_bones(app, grid, bones, BONES);

    // Legs that are diagonally opposite swing together, and the head nods.
    const float degrees[BONES] = {0, 8, 30, -30, -30, 30};
    lx_bone_key keys[KEYS * BONES];
    for (uint32_t i = 0; i < KEYS * BONES; i++) {
        float seconds = (float)(i % KEYS) / (KEYS - 1), swing = degrees[i / KEYS] * sinf(6.2832f * seconds);
        keys[i] = (lx_bone_key){i / KEYS, seconds, .rotation = lx_quat_from_axis((lx_vec3){1, 0, 0}, swing)};
    }
    lx_add_voxel_clip(app, grid, &LX_DESC(lx_voxel_clip, .name = "walk", .key_count = KEYS * BONES, .keys = keys),
                      NULL);
    return grid;
}

static inline void spawn_flock(lx_app *app, lx_entity flock[FLOCK]) {
    lx_voxels grid = create_sheep(app);
    for (int i = 0; i < FLOCK; i++) {
        flock[i] = lx_spawn(app, "sheep");
        lx_set_volume(app, flock[i], &LX_DESC(lx_volume, .voxels = grid, .voxel_size = 0.05f));
        lx_set_animator(app, flock[i], &LX_DESC(lx_animator, .seconds = 0.37 * i));
    }
}

static inline void place_flock(const Landscape *land, const lx_entity flock[FLOCK], float seconds) {
    for (int i = 0; i < FLOCK; i++) {
        float radians = 2.2f + 0.5f * (float)i + 0.06f * seconds, out = 62 + 4 * (float)(i % 3);
        float x = (float)land->side / 2 + out * cosf(radians), z = (float)land->side / 2 + out * sinf(radians);
        float y = (float)ground_height(land, (int)x, (int)z) + 1;
        lx_set_position(land->app, flock[i], (lx_vec3){0.1f * x, 0.1f * y, 0.1f * z});
        lx_set_rotation(land->app, flock[i], lx_quat_from_axis((lx_vec3){0, 1, 0}, -57.296f * radians));
    }
}
