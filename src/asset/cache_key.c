#include "asset/cache_key.h"

#define SCALE_TOLERANCE 1e-4 // A share.
#define PLACE_TOLERANCE 1e-4 // Metres.

static uint64_t hash_corners(uint64_t hash, const Geometry *geometry, const void *attribute, size_t size) {
    const float *values = attribute;
    size_t width = size / sizeof(float);
    for (size_t i = 0; values && i < 3 * (size_t)geometry->triangle_count; i++)
        for (size_t k = 0; k < width; k++) // Adding 0 makes -0 the same as 0.
            hash =
                (hash ^ hash >> 29 ^ float_bits(values[geometry->indices[i] * width + k] + 0.0f)) * 0x9e3779b97f4a7c15u;
    return hash_u64(hash + 1);
}

bool hash_mesh(Context *cx, MeshHashes *known, const Mesh *mesh, MeshHash *hash) {
    uint32_t index = map_get(&known->index_by_mesh, pointer_key(mesh));
    *hash = index == MAP_ABSENT ? (MeshHash){0} : known->hashes.at[index];
    if (index != MAP_ABSENT) return true;
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        const Geometry *geometry = mesh->primitives[i].geometry;
#define CORNERS(hash, member) hash_corners(hash, geometry, geometry->member, sizeof *geometry->member)
        hash->shape = CORNERS(hash->shape + geometry->triangle_count, positions);
        hash->whole = CORNERS(CORNERS(CORNERS(hash->whole ^ hash->shape, normals), tangents), colors);
        for (int set = 0; set < MAX_UV_SETS; set++) hash->whole = CORNERS(hash->whole, uvs[set]);
    }
    return array_push(cx, &known->hashes, *hash) &&
           map_put(cx, &known->index_by_mesh, pointer_key(mesh), (uint32_t)known->hashes.count - 1);
}

void mesh_hashes_free(MeshHashes *known) {
    map_free(&known->index_by_mesh);
    array_free(&known->hashes);
}

bool same_scale(const Affine *a, const Affine *b) {
    for (int i = 0; i < 3; i++)
        for (int k = i; k < 3; k++)
            if (!(fabs(column_dot(a, i, k) - column_dot(b, i, k)) <=
                  SCALE_TOLERANCE * sqrt(column_dot(a, i, i) * column_dot(a, k, k))))
                return false;
    return true;
}

bool same_place(const Affine *a, const Affine *b) {
    for (int column = 0; column < 4; column++) {
        double tolerance = column < 3 ? SCALE_TOLERANCE * sqrt(column_dot(a, column, column)) : PLACE_TOLERANCE;
        for (int row = 0; row < 3; row++)
            if (!(fabs(a->m[row][column] - b->m[row][column]) <= tolerance)) return false;
    }
    return true;
}
