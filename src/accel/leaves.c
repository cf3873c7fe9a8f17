#include "accel/leaves.h"

#include "accel/blas_index.h"

typedef struct Triangle {
    vec3 corners[3];
    Bounds bounds;
    uint32_t element;
} Triangle;

static bool same_point(vec3 a, vec3 b) { return a[0] == b[0] && a[1] == b[1] && a[2] == b[2]; }

// False for a triangle that no ray can hit.
static bool load_triangle(const AccelInstance *instance, const Affine *place, uint32_t element, Triangle *triangle) {
    triangle->element = element;
    triangle->bounds = BOUNDS_EMPTY;
    for (int i = 0; i < 3; i++) {
        vec3 corner =
            affine_point(place, unpack3(instance->positions[instance->indices[3 * (size_t)element + (size_t)i]]));
        triangle->corners[i] = corner;
        triangle->bounds = bounds_add(triangle->bounds, corner);
    }
    return triangle_can_be_hit(triangle->corners);
}

static void set_corner(BvhLeaf *leaf, int corner, vec3 point) {
    for (int axis = 0; axis < 3; axis++) leaf->cell.leaf.rows[axis][corner] = point[axis];
}

// Makes the leaf that triangle alone, starting from its corner `turn`.
static void set_first(BvhLeaf *leaf, const Triangle *triangle, uint32_t turn) {
    for (int i = 0; i < 3; i++) set_corner(leaf, i, triangle->corners[(turn + (uint32_t)i) % 3]);
    set_corner(leaf, 3, triangle->corners[(turn + 1) % 3]);
    leaf->cell.leaf.elements[0] = triangle->element;
    leaf->cell.leaf.bits |= turn << BVH_TURN_SHIFT;
    leaf->bounds = triangle->bounds;
}

// Makes a leaf of one triangle into a pair, if the two share an edge and one box serves them as well as two.
static bool try_pairing(BvhLeaf *leaf, const Triangle *first, const Triangle *second) {
    Bounds both = bounds_join(first->bounds, second->bounds);
    if (half_area(both) > 1.1f * (half_area(first->bounds) + half_area(second->bounds))) return false;
    for (uint32_t i = 0; i < 3; i++) {
        for (uint32_t j = 0; j < 3; j++) {
            if (!same_point(first->corners[(i + 1) % 3], second->corners[(j + 2) % 3]) ||
                !same_point(first->corners[(i + 2) % 3], second->corners[(j + 1) % 3]))
                continue;
            set_first(leaf, first, i);
            set_corner(leaf, 3, second->corners[j]);
            leaf->cell.leaf.elements[1] = second->element;
            leaf->cell.leaf.bits |= j << (BVH_TURN_SHIFT + 2);
            leaf->bounds = both;
            return true;
        }
    }
    return false;
}

// The halves of a quad are nearly always close in the list, so a triangle looks for its partner among the latest few.
static bool add_pairs(Context *cx, const AccelInstance *instance, const Affine *place, uint32_t number, uint32_t bits,
                      Leaves *leaves) {
    struct {
        Triangle triangle;
        size_t leaf;
        bool waiting;
    } lone[8] = {0};
    size_t next = 0;
    for (uint32_t element = 0; element < instance->triangle_count; element++) {
        Triangle triangle;
        if (!load_triangle(instance, place, element, &triangle)) continue;
        bool paired = false;
        for (size_t age = 1; !paired && age <= COUNT_OF(lone); age++) {
            __auto_type other = &lone[(next - age) % COUNT_OF(lone)];
            paired = other->waiting && try_pairing(&leaves->at[other->leaf], &other->triangle, &triangle);
            other->waiting &= !paired;
        }
        if (paired) continue;
        lone[next++ % COUNT_OF(lone)] = (__typeof__(*lone)){triangle, leaves->count, true};
        BvhLeaf leaf = {.cell.leaf = {.instance = number, .bits = bits}};
        set_first(&leaf, &triangle, 0);
        if (!array_push(cx, leaves, leaf)) return false;
    }
    return true;
}

bool add_merged_leaves(Context *cx, const AccelInstance *instance, uint32_t number, Leaves *leaves) {
    uint32_t bits = leaf_bits(instance) | (affine_determinant(&instance->world_from_local) < 0 ? BVH_MIRRORED : 0);
    return add_pairs(cx, instance, &instance->world_from_local, number, bits, leaves);
}

bool add_mesh_leaves(Context *cx, const AccelInstance *instance, Leaves *leaves) {
    return add_pairs(cx, instance, &AFFINE_IDENTITY, UINT32_MAX, 0xff, leaves);
}

// Triangles that touch at rest may separate, and one with no area may gain some; so each is a leaf of its own.
bool add_deformable_leaves(Context *cx, const AccelInstance *instance, Leaves *leaves) {
    for (uint32_t element = 0; element < instance->triangle_count; element++) {
        BvhLeaf leaf = {.cell.leaf = {.instance = UINT32_MAX, .elements = {element}, .bits = 0xff},
                        .bounds = BOUNDS_EMPTY};
        for (size_t i = 0; i < 3; i++)
            leaf.bounds =
                bounds_add(leaf.bounds, unpack3(instance->positions[instance->indices[3 * (size_t)element + i]]));
        if (!array_push(cx, leaves, leaf)) return false;
    }
    return true;
}
