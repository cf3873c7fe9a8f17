// Transforms and boxes on the host. Transforms are doubles, so that a world far from its origin stays exact.
#pragma once

#include "base/vector.h"

// Three rows of four: a point p maps to m[row][0..2] . p + m[row][3].
typedef struct Affine {
    double m[3][4];
} Affine;

// Scale, then rotation (a unit quaternion x, y, z, w), then position.
typedef struct Pose {
    double position[3];
    double rotation[4];
    double scale[3];
} Pose;

#define AFFINE_IDENTITY ((Affine){{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}})
#define POSE_IDENTITY ((Pose){{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}})

// A quaternion of no length becomes no rotation.
void normalize_rotation(double rotation[4]);

Affine affine_from_pose(const Pose *pose);
Pose pose_from_affine(const Affine *affine); // Shear is lost, and a mirror goes into the x scale.
Affine affine_multiply(const Affine *outer, const Affine *inner);
double affine_determinant(const Affine *affine);
bool affine_invert(const Affine *affine, Affine *inverse); // False when there is none.
// The same position, +Z and (as nearly as can be) +Y, with no scale, shear or mirror.
Affine affine_rigid(const Affine *affine);
void affine_apply(const Affine *affine, const double v[3], double w, double result[3]); // `result` is not `v`.
vec3 affine_point(const Affine *affine, vec3 point);
vec3 affine_vector(const Affine *affine, vec3 vector);

static inline Float3 column_of(const Affine *affine, int column) {
    return (Float3){(float)affine->m[0][column], (float)affine->m[1][column], (float)affine->m[2][column]};
}

static inline double column_dot(const Affine *affine, int a, int b) {
    return affine->m[0][a] * affine->m[0][b] + affine->m[1][a] * affine->m[1][b] + affine->m[2][a] * affine->m[2][b];
}

typedef struct Bounds {
    vec3 min, max;
} Bounds;

#define BOUNDS_EMPTY ((Bounds){vec3(INFINITY, INFINITY, INFINITY), vec3(-INFINITY, -INFINITY, -INFINITY)})

static inline bool bounds_empty(Bounds box) { return box.min[0] > box.max[0]; }
static inline Bounds bounds_add(Bounds box, vec3 p) { return (Bounds){min3(box.min, p), max3(box.max, p)}; }
static inline Bounds bounds_join(Bounds a, Bounds b) { return (Bounds){min3(a.min, b.min), max3(a.max, b.max)}; }
static inline vec3 bounds_center(Bounds box) { return 0.5f * box.min + 0.5f * box.max; }
static inline float bounds_diagonal(Bounds box) { return length(box.max - box.min); }
Bounds affine_bounds(const Affine *affine, Bounds box);

static inline float half_area(Bounds box) {
    vec3 size = box.max - box.min;
    return dot(size, yzx(size));
}

static inline float radians_from(float degrees) { return degrees * (PI / 180.0f); }
