// The CPU's BVH. A node has eight children and a group has eight triangles, laid out for SIMD tests.
#pragma once

#include "accel/builder.h"
#include "accel/leaves.h"

enum { WIDE = 8, WIDE_PAIRS = WIDE / 2, WIDE_DEEPEST = 40 };

// A reference is a cell's offset in units of WIDE_UNIT bytes. With WIDE_LEAF, the cell is a group; or in a tree over
// instances, the rest of the reference is the instance's number.
enum { WIDE_UNIT = 8, WIDE_LEAF = 1 };

typedef struct WideNode {
    float planes[3][2][WIDE]; // By axis, and then low or high. An unused child's box is empty.
    uint32_t children[WIDE];
} WideNode;

// Four pairs, each the strip of corners a, b, c, d. A row has every pair's a, then every b, and so on. So the three
// runs of eight that start at a, b and c are the corners of the triangles (a, b, c) and (b, c, d). An unused pair is
// NaN.
typedef struct WideGroup {
    float rows[3][4 * WIDE_PAIRS];
    uint32_t elements[WIDE];
    uint32_t instances[WIDE_PAIRS], bits[WIDE_PAIRS]; // As in bvh_format.h.
} WideGroup;

typedef union WideCell {
    _Alignas(64) WideNode node;
    WideGroup group;
} WideCell;

// All zeros is an empty one. Its first cell is its root, which is a node.
typedef struct WideBvh {
    WideCell *cells;
    uint32_t cell_count;
    void *block;   // That holds the cells.
    Bounds bounds; // Only if it has cells.
} WideBvh;

typedef enum WideKind { WIDE_OVER_PAIRS, WIDE_OVER_WHOLE_PAIRS, WIDE_OVER_INSTANCES, WIDE_TO_REFIT } WideKind;

bool wide_bvh_build(Context *cx, Builder *builder, const Leaves *leaves, WideKind kind, WideBvh *tree);
// The tree of an instance's mesh. A deformed one's is built to be refitted.
bool wide_bvh_build_blas(Context *cx, Builder *builder, const AccelInstance *instance, WideBvh *tree);
bool wide_bvh_copy(Context *cx, const WideBvh *source, WideBvh *tree);
// Fits a tree that was built to be refitted to the instance's deformed vertices.
void wide_bvh_refit(WideBvh *tree, const AccelInstance *instance);
void wide_bvh_free(WideBvh *tree);

static inline WideCell *wide_cell(WideCell *cells, uint32_t reference) {
    return (WideCell *)((char *)cells + (size_t)(reference & ~(uint32_t)WIDE_LEAF) * WIDE_UNIT);
}
