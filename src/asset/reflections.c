#include "asset/reflections.h"

void reflections_free(Reflections *reflections) {
    for (uint32_t i = 0; i < reflections->image_count; i++) mem_free(reflections->images[i].radiance);
    mem_free(reflections->images);
    mem_free(reflections->probes);
    *reflections = (Reflections){0};
}

ReflectionLevel reflection_level(const Reflections *reflections, uint32_t probe, uint32_t level) {
    static const ReflectionLevel IN_QUARTERS[LX_REFLECTION_LEVELS] = {{0, 0, 4}, {4, 0, 2}, {4, 2, 1},
                                                                      {5, 2, 1}, {4, 3, 1}, {5, 3, 1}};
    uint32_t size = reflections->size, quarter = size / 4, tile_width = reflection_tile_width(size);
    uint32_t columns = reflections->width / tile_width;
    return (ReflectionLevel){probe % columns * tile_width + IN_QUARTERS[level].x * quarter,
                             probe / columns * size + IN_QUARTERS[level].y * quarter,
                             IN_QUARTERS[level].side * quarter};
}
