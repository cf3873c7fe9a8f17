// The host's side of shaders/integrator/irradiance_cache.h: the grid of entries on each triangle.
#pragma once

#include "bake/raster/atlas.h"
#include "shaders/bake/texel.h"

typedef struct HostIrradianceCache {
    IrradianceCache root;
    CacheGrid *host_grids;      // For each triangle of each primitive side.
    uint32_t *first_side_grids; // For each primitive side, and then their number.
    Buffer on_device, first_grids, grids, light;
} HostIrradianceCache;

// `cache` starts as all zeros, and is to be freed even after a failure. No light is known yet.
bool irradiance_cache_create(Context *cx, const Atlas *atlas, const GpuScene *scene, uint32_t bounces, uint32_t groups,
                             HostIrradianceCache *cache);
void irradiance_cache_free(HostIrradianceCache *cache);

bool place_cache_entries(Context *cx, const Atlas *atlas, const HostIrradianceCache *cache, uint32_t first,
                         uint32_t count, TexelSample *entries);

// The next level's light is given a run at a time, each entry's followed by its groups', and then made known.
bool irradiance_cache_set(Context *cx, const HostIrradianceCache *cache, uint32_t first, uint32_t count,
                          const Float3 *light);
bool irradiance_cache_end_level(Context *cx, HostIrradianceCache *cache);
