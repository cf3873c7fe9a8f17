// Where a perspective camera must stand to take in some boxes.
#pragma once

#include "base/transform.h"

typedef struct Lens {
    float fov_degrees; // Vertical.
    float aspect;      // The image's width over its height.
} Lens;

// The nearest eye that has all of one or more boxes in its image, with a margin. Unless `target` is null, that point is
// in the middle of the image. `forward` is of unit length, and not along `up`.
vec3 fitting_eye(Lens lens, vec3 forward, vec3 up, const Bounds *boxes, size_t count, const vec3 *target);
