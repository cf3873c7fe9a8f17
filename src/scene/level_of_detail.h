#pragma once

#include <stdbool.h>
#include <stdint.h>

// A mesh's place among the levels of detail of an object. All zeros for a mesh that is in no such object.
typedef struct LevelOfDetail {
    uint64_t object;    // The same for all its levels.
    uint64_t outermost; // The same, unless the object is a part of the finest level of another.
    uint32_t level;     // 0 is the finest, which alone is shown.
} LevelOfDetail;

// Whether `other` is there while `own` is lit: as a part of the same level, or of the finest of another object.
static inline bool level_meets(LevelOfDetail own, LevelOfDetail other) {
    if (other.level) return other.object == own.object && other.level == own.level;
    return !own.level || (other.object != own.object && other.outermost != own.object);
}
