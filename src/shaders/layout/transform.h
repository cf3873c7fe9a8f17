// An affine transform in floats, by columns.
#ifndef SHADERS_LAYOUT_TRANSFORM_H
#define SHADERS_LAYOUT_TRANSFORM_H

#include "shaders/layout/dialect.h"

STRUCT(Transform) { Float3 x_axis, y_axis, z_axis, origin; };

#endif
