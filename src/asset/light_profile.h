// Light profiles: a luminaire's measured intensity in each direction. Once shared one never changes.
#pragma once

#include "base/array.h"
#include "base/vector.h"

typedef ARRAY(float) FloatList;

// The grid of a photometric web, with no symmetry left to apply.
typedef struct Photometry {
    uint32_t type;                  // A PHOTOMETRY_* of shaders/light/photometric_web.h, whose rules the angles follow.
    FloatList vertical, horizontal; // Degrees.
    FloatList candela; // For each horizontal angle, at each vertical one. None is negative, and some not 0.
} Photometry;

void photometry_free(Photometry *photometry);

typedef struct LightProfile {
    RefCounted ref;
    Bytes file;    // The IES file that it was read from, which a saved scene embeds.
    uint64_t hash; // Of that.
    FloatList web; // As kernels read it. Its values are fractions of `peak_candela`.
    float peak_candela, lumens;
    float spread_radians; // As in a LightBound: at an angle a beyond this, the web is at most cos a.
    // Pairs of lists, the first in rising degrees: how the lamp's output changes as it is tilted. Or empty.
    FloatList tilt_angles, tilt_factors;
} LightProfile;

LightProfile *light_profile_create(Context *cx, const void *file, size_t file_size, const Photometry *photometry);

// The candela that a value of 1 in the web stands for, where the light is aimed along the unit vector `forward`.
float light_profile_candela(const LightProfile *profile, vec3 forward);
