#include "gpu_scene/photon_sources.h"

#include "gpu_scene/store.h"

// An instance's share of the sources. The root keeps a lake from taking those of a mirror on its shore.
static double weight_of(const SceneStore *store, uint32_t instance) {
    const InstanceState *state = &store->states.at[instance];
    if (!state->geometry || !has(store->traced.at[instance].mask, MASK_SHADOW)) return 0;
    float reflectance = polished_reflectance(store->materials.at[store->instances.at[instance].material]);
    Bounds box = affine_bounds(&store->traced.at[instance].world_from_local, state->geometry->bounds);
    double weight = sqrt((double)reflectance * half_area(box));
    return isfinite(weight) ? weight : 0;
}

// The running sums of each geometry's areas, in its own space, from 0. Instances share them.
typedef struct AreaSums {
    Map first_by_geometry;
    ARRAY(double) sums;
} AreaSums;

static void area_sums_free(AreaSums *areas) {
    map_free(&areas->first_by_geometry);
    array_free(&areas->sums);
}

static const double *area_sums_of(Context *cx, AreaSums *areas, const Geometry *geometry) {
    uint32_t first = map_get(&areas->first_by_geometry, pointer_key(geometry));
    if (first != MAP_ABSENT) return &areas->sums.at[first];
    first = (uint32_t)areas->sums.count;
    if (!map_put(cx, &areas->first_by_geometry, pointer_key(geometry), first) ||
        !array_reserve(cx, &areas->sums, (size_t)first + geometry->triangle_count + 1))
        return NULL;
    areas->sums.count += geometry->triangle_count + 1;
    double *sums = &areas->sums.at[first];
    sums[0] = 0;
    for (uint32_t i = 0; i < geometry->triangle_count; i++)
        sums[i + 1] = sums[i] + world_area(geometry, i, &AFFINE_IDENTITY);
    return sums;
}

// The point `number` of a shifted Hammersley set of `count`, which stands for one part in `parts` of the instance.
static PhotonSource source_on(uint32_t instance, const double *sums, uint32_t triangles, uint32_t number,
                              uint32_t count, double parts) {
    double at = sums[triangles] * (number + (hash32(~instance) + 0.5) * 0x1p-32) / count;
    uint32_t low = 0;
    for (uint32_t high = triangles; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(sums[middle] <= at ? &low : &high) = middle;
    }
    double area = sums[low + 1] - sums[low];
    vec2 u = vec2((float)((at - sums[low]) / area), (float)(reverse_bits(number) ^ hash32(instance)) * 0x1p-32f);
    return (PhotonSource){instance, low, pack2(sample_triangle(u)), (float)(sums[triangles] / (area * parts))};
}

bool place_photon_sources(Context *cx, const GpuScene *scene, uint32_t count, PhotonSourceList *sources) {
    const SceneStore *store = scene->store;
    double total = 0, owed = 0.5;
    for (uint32_t i = 0; i < scene->instance_count; i++) total += weight_of(store, i);
    SCOPED(area_sums_free) AreaSums areas = {0};
    for (uint32_t i = 0; i < scene->instance_count && total > 0; i++) {
        double expected = count * weight_of(store, i) / total;
        owed += expected;
        uint32_t own = (uint32_t)owed;
        owed -= own;
        if (!own) continue;
        const Geometry *geometry = store->states.at[i].geometry;
        const double *sums = area_sums_of(cx, &areas, geometry);
        if (!sums) return false;
        for (uint32_t k = 0; k < own && isnormal(sums[geometry->triangle_count]); k++)
            if (!array_push(cx, sources,
                            source_on(i, sums, geometry->triangle_count, k, own, expected < 1 ? expected : own)))
                return false;
    }
    return true;
}
