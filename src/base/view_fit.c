#include "base/view_fit.h"

#define MARGIN 1.1f

// Each side of the view is a plane, which is pushed out until it touches a box.
vec3 fitting_eye(Lens lens, vec3 forward, vec3 up, const Bounds *boxes, size_t count, const vec3 *target) {
    const float slope = tanf(radians_from(lens.fov_degrees) / 2) / MARGIN, slopes[] = {slope * lens.aspect, slope};
    const vec3 right = normalize(cross(forward, up)), axes[] = {right, cross(right, forward)};
    const vec3 origin = target ? *target : bounds_center(boxes[0]);
    vec3 eye = origin;
    float distance = -INFINITY;
    for (int axis = 0; axis < 2; axis++) {
        float high = -INFINITY, low = -INFINITY;
        for (size_t i = 0; i < 8 * count; i++) {
            vec3 offset = select3((ivec3(1, 2, 4) & (int)(i % 8)) != 0, boxes[i / 8].max, boxes[i / 8].min) - origin;
            float aside = dot(offset, axes[axis]), room = slopes[axis] * dot(offset, forward);
            high = maxf(high, aside - room);
            low = maxf(low, -aside - room);
        }
        if (target) high = low = maxf(high, low);
        eye += axes[axis] * ((high - low) / 2);
        distance = maxf(distance, (high + low) / (2 * slopes[axis]));
    }
    return eye - forward * distance;
}
