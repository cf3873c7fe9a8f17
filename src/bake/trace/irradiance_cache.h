// The host's side of shaders/integrator/irradiance_cache.h: which triangles are cut into which patches.
#pragma once

#include "bake/raster/atlas.h"
#include "shaders/bake/texel.h"

typedef struct HostIrradianceCache {
    IrradianceCache root;
    CacheGrid *host_grids;       // For each triangle of each sheet.
    uint32_t *first_sheet_grids; // For each sheet, and then their number.
    Buffer on_device, first_grids, grids, light;
} HostIrradianceCache;

// `patches` starts as all zeros, and is to be freed even after a failure. No light is known yet.
bool irradiance_cache_create(Context *cx, const Atlas *atlas, const GpuScene *scene, uint32_t bounces,
                             HostIrradianceCache *cache);
void irradiance_cache_free(HostIrradianceCache *cache);

bool place_cache_entries(Context *cx, const Atlas *atlas, const HostIrradianceCache *cache, uint32_t first,
                         uint32_t count, TexelSample *seeds);

// The next level's light is given a run at a time, and then made known.
bool irradiance_cache_set(Context *cx, const HostIrradianceCache *cache, uint32_t first, uint32_t count,
                          const Float3 *light);
bool irradiance_cache_end_level(Context *cx, HostIrradianceCache *cache);
