#include "base/transform.h"

void normalize_rotation(double rotation[4]) {
    const double *q = rotation; // Within the range of a float, so the squares are finite.
    double norm = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 4; i++) rotation[i] = norm > 0 ? rotation[i] / norm : i == 3;
}

Affine affine_from_pose(const Pose *pose) {
    double x = pose->rotation[0], y = pose->rotation[1], z = pose->rotation[2], w = pose->rotation[3];
    const double a = pose->scale[0], b = pose->scale[1], c = pose->scale[2], *at = pose->position;
    return (Affine){{{(1 - 2 * (y * y + z * z)) * a, 2 * (x * y - z * w) * b, 2 * (x * z + y * w) * c, at[0]},
                     {2 * (x * y + z * w) * a, (1 - 2 * (x * x + z * z)) * b, 2 * (y * z - x * w) * c, at[1]},
                     {2 * (x * z - y * w) * a, 2 * (y * z + x * w) * b, (1 - 2 * (x * x + y * y)) * c, at[2]}}};
}

// Shepperd's method: each row below is the quaternion times one of its own components, so take the largest.
static void quaternion_from_rotation(const Affine *rotation, double quaternion[4]) {
    const double(*r)[4] = rotation->m;
    double xy = r[0][1] + r[1][0], xz = r[0][2] + r[2][0], yz = r[1][2] + r[2][1];
    double xw = r[2][1] - r[1][2], yw = r[0][2] - r[2][0], zw = r[1][0] - r[0][1];
    double rows[4][4] = {{1 + r[0][0] - r[1][1] - r[2][2], xy, xz, xw},
                         {xy, 1 - r[0][0] + r[1][1] - r[2][2], yz, yw},
                         {xz, yz, 1 - r[0][0] - r[1][1] + r[2][2], zw},
                         {xw, yw, zw, 1 + r[0][0] + r[1][1] + r[2][2]}};
    int best = 3;
    for (int i = 0; i < 3; i++)
        if (rows[i][i] > rows[best][best]) best = i;
    const double *q = rows[best];
    double norm = sqrt(q[0] * q[0] + q[1] * q[1] + q[2] * q[2] + q[3] * q[3]);
    for (int i = 0; i < 4; i++) quaternion[i] = q[i] / norm;
}

Pose pose_from_affine(const Affine *affine) {
    Pose pose;
    Affine rotation = AFFINE_IDENTITY;
    for (int axis = 0; axis < 3; axis++) {
        pose.position[axis] = affine->m[axis][3];
        pose.scale[axis] = hypot(hypot(affine->m[0][axis], affine->m[1][axis]), affine->m[2][axis]);
    }
    if (affine_determinant(affine) < 0) pose.scale[0] = -pose.scale[0];
    for (int axis = 0; axis < 3; axis++)
        for (int row = 0; row < 3 && pose.scale[axis] != 0; row++)
            rotation.m[row][axis] = affine->m[row][axis] / pose.scale[axis];

    // Where one axis alone is left, the next may be any that is perpendicular to it.
    bool known[3] = {pose.scale[0] != 0, pose.scale[1] != 0, pose.scale[2] != 0};
    if (known[0] + known[1] + known[2] == 1) {
        int axis = known[0] ? 0 : known[1] ? 1 : 2, next = (axis + 1) % 3;
        double(*r)[4] = rotation.m;
        int row = fabs(r[0][axis]) > fabs(r[2][axis]) ? 0 : 2;
        double norm = hypot(r[row][axis], r[1][axis]);
        r[row][next] = -r[1][axis] / norm, r[1][next] = r[row][axis] / norm, r[2 - row][next] = 0;
        known[next] = true;
    }
    // An axis that was scaled to nothing takes its direction from the other two.
    for (int axis = 0; axis < 3; axis++) {
        int a = (axis + 1) % 3, b = (axis + 2) % 3;
        if (known[axis] || !known[a] || !known[b]) continue;
        for (int row = 0; row < 3; row++) {
            const double *next = rotation.m[(row + 1) % 3], *last = rotation.m[(row + 2) % 3];
            rotation.m[row][axis] = next[a] * last[b] - last[a] * next[b];
        }
    }
    quaternion_from_rotation(&rotation, pose.rotation);
    return pose;
}

Affine affine_multiply(const Affine *outer, const Affine *inner) {
    Affine product;
    for (int row = 0; row < 3; row++) {
        const double *r = outer->m[row];
        for (int column = 0; column < 4; column++)
            product.m[row][column] =
                r[0] * inner->m[0][column] + r[1] * inner->m[1][column] + r[2] * inner->m[2][column];
        product.m[row][3] += r[3];
    }
    return product;
}

static double cofactor(const Affine *affine, int row, int column) {
    const double *next = affine->m[(row + 1) % 3], *last = affine->m[(row + 2) % 3];
    int a = (column + 1) % 3, b = (column + 2) % 3;
    return next[a] * last[b] - next[b] * last[a];
}

double affine_determinant(const Affine *affine) {
    double sum = 0;
    for (int column = 0; column < 3; column++) sum += affine->m[0][column] * cofactor(affine, 0, column);
    return sum;
}

bool affine_invert(const Affine *affine, Affine *inverse) {
    double determinant = affine_determinant(affine);
    if (!isnormal(determinant)) return false;
    Affine result;
    for (int row = 0; row < 3; row++) {
        double *r = result.m[row];
        for (int i = 0; i < 3; i++) r[i] = cofactor(affine, i, row) / determinant;
        r[3] = -(r[0] * affine->m[0][3] + r[1] * affine->m[1][3] + r[2] * affine->m[2][3]);
    }
    *inverse = result;
    return true;
}

// Sets a column to the cross product of the two that follow it.
static void cross_columns(Affine *affine, int column) {
    for (int row = 0; row < 3; row++) affine->m[row][column] = cofactor(affine, row, column);
}

static bool normalize_column(Affine *affine, int column, double least_norm) {
    double norm = hypot(hypot(affine->m[0][column], affine->m[1][column]), affine->m[2][column]);
    if (!(norm > least_norm)) return false;
    for (int row = 0; row < 3; row++) affine->m[row][column] /= norm;
    return true;
}

static void set_column(Affine *affine, int column, vec3 value) {
    for (int row = 0; row < 3; row++) affine->m[row][column] = value[row];
}

Affine affine_rigid(const Affine *affine) {
    Affine frame = *affine;
    if (!normalize_column(&frame, 2, 0)) cross_columns(&frame, 2);
    if (!normalize_column(&frame, 2, 0)) set_column(&frame, 2, vec3(0, 0, 1));
    normalize_column(&frame, 1, 0);
    cross_columns(&frame, 0);
    if (!normalize_column(&frame, 0, 1e-6)) {        // +Y is nothing, or lies along +Z.
        bool vertical = fabs(frame.m[1][2]) > 0.999; // Looking down, -Z is then up in the image, as on a map.
        set_column(&frame, 1, vertical ? vec3(0, 0, frame.m[1][2] > 0 ? 1 : -1) : vec3(0, 1, 0));
        cross_columns(&frame, 0);
        normalize_column(&frame, 0, 0);
    }
    cross_columns(&frame, 1);
    return frame;
}

void affine_apply(const Affine *affine, const double v[3], double w, double result[3]) {
    for (int row = 0; row < 3; row++) {
        const double *r = affine->m[row];
        result[row] = r[0] * v[0] + r[1] * v[1] + r[2] * v[2] + r[3] * w;
    }
}

static vec3 apply(const Affine *affine, vec3 v, double w) {
    double result[3];
    affine_apply(affine, (double[]){v[0], v[1], v[2]}, w, result);
    return vec3((float)result[0], (float)result[1], (float)result[2]);
}

vec3 affine_point(const Affine *affine, vec3 point) { return apply(affine, point, 1); }
vec3 affine_vector(const Affine *affine, vec3 vector) { return apply(affine, vector, 0); }

Bounds affine_bounds(const Affine *affine, Bounds box) {
    Bounds result = BOUNDS_EMPTY;
    for (int corner = 0; corner < 8 && !bounds_empty(box); corner++) {
        Lanes high = (Lanes){1, 2, 4, 0} & corner;
        result = bounds_add(result, affine_point(affine, select3(high != 0, box.max, box.min)));
    }
    return result;
}
