// Reflection probes, and the images that hold their prefiltered radiance. docs/file-format.md has the layout.
#pragma once

#include "base/memory.h"

#include <luxel/reflections.h>

#define MIN_REFLECTION_SIZE 64
#define MAX_REFLECTION_SIZE 512
#define MIN_REFLECTION_BOX 1e-6f
#define MAX_REFLECTION_BOX 1e6f
#define OPEN_FACE_DISTANCE 1e5f // A face that is open to the sky is so far away, and shows no parallax.

typedef lx_reflection_probe ReflectionProbe;

typedef struct ReflectionImage {
    float scale;        // Radiance is RGB times this.
    uint16_t *radiance; // RGBA half floats. Null for a light group that is black.
} ReflectionImage;

// All zeros where there are none. Its arrays are owned.
typedef struct Reflections {
    uint32_t probe_count;
    ReflectionProbe *probes;
    uint32_t size, width, height;
    uint32_t image_count;
    ReflectionImage *images; // That of all light, and then one for each light group if it has them.
} Reflections;

void reflections_free(Reflections *reflections);

static inline bool is_reflection_size(uint32_t size) {
    return size >= MIN_REFLECTION_SIZE && size <= MAX_REFLECTION_SIZE && (size & (size - 1)) == 0;
}

static inline bool is_reflection_box(lx_vec3 size) {
    const float sides[] = {size.x, size.y, size.z};
    for (int axis = 0; axis < 3; axis++)
        if (!(sides[axis] >= MIN_REFLECTION_BOX && sides[axis] <= MAX_REFLECTION_BOX)) return false;
    return true;
}

static inline uint32_t reflection_tile_width(uint32_t size) { return size + size / 2; }

// The square of an image that holds one level of one probe.
typedef struct ReflectionLevel {
    uint32_t x, y, side;
} ReflectionLevel;

ReflectionLevel reflection_level(const Reflections *reflections, uint32_t probe, uint32_t level);
