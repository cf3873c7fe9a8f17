// The host's side of kernels/patch.h: which triangles are cut into which patches.
#pragma once

#include "bake/atlas.h"
#include "kernels/texel.h"

typedef struct PatchSet {
    Patches root;
    PatchGrid *host_grids;       // For each triangle of each sheet.
    uint32_t *first_sheet_grids; // For each sheet, and then their number.
    Buffer on_device, first_grids, grids, light;
} PatchSet;

// `patches` starts as all zeros, and is to be freed even after a failure. No light is known yet.
bool patches_cut(Context *cx, const Atlas *atlas, const DeviceScene *scene, uint32_t bounces, PatchSet *patches);
void patches_free(PatchSet *patches);

bool sow_patches(Context *cx, const Atlas *atlas, const PatchSet *patches, uint32_t first, uint32_t count, Seed *seeds);

// The next level's light is given a run at a time, and then made known.
bool patches_set_light(Context *cx, const PatchSet *patches, uint32_t first, uint32_t count, const Float3 *light);
bool patches_end_level(Context *cx, PatchSet *patches);
