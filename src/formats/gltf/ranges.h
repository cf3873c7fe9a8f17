// The most that a file may say of a light or a camera. Saving keeps within these, so that what it writes loads again.
#pragma once

#define MAX_INTENSITY 1e14f
#define MAX_LIGHT_NITS 1e12f
#define MAX_LIGHT_METERS 1e6f // Of a radius or a side.
#define NO_FAR_PLANE 1e14f
#define MAX_NEAR_PLANE (NO_FAR_PLANE / 2)
