// The GPU's BVH, which src/accel writes and bvh_traversal.glsl reads.
//
// It is one array of 64-byte cells, each four rows of four words. Cell 0 is the root. The TLAS has pairs of
// triangles and instances for leaves, and a BLAS only pairs.
//
//              rows 0 to 2                                row 3
//   node       x, y and z of its four children's boxes    origin x, y, z, link
//   pair       x, y and z of the corners a, b, c, d       instance, first element, second element, bits
//   instance   the rows of local_from_world               instance, reference to its BLAS's root, unused, bits
//
// One word holds a box along one axis. As a float it is the centre, measured from the node's origin; shifted left by
// BVH_RADIUS_SHIFT, it is the radius with any sign. A slab test then needs no decoding and no sorting of its planes.
//
// A pair is the triangles (a, b, c) and (d, c, b). A lone triangle has d = b.
#ifndef SHADERS_LAYOUT_BVH_FORMAT_H
#define SHADERS_LAYOUT_BVH_FORMAT_H

#define BVH_RADIUS_SHIFT 17u
#define BVH_NO_BOX 0x7f800000u // Infinitely far away.

// A reference is a cell's number above three bits, of which the highest marks a leaf. A node's children lie in a row,
// nodes first, and child i is link + i * BVH_CHILD_STEP: the low bits of the link are 4 less the count of child nodes,
// so the sum carries into BVH_LEAF just where the leaves begin.
#define BVH_CELL_SHIFT 3u
#define BVH_LEAF 4u
#define BVH_CHILD_STEP 9u

// A leaf's bits. The low eight are its instance's mask.
#define BVH_INSTANCE 0x100u
#define BVH_TWO_SIDED 0x200u
#define BVH_MIRRORED 0x400u
#define BVH_TURN_SHIFT 12u // Two bits for each triangle of a pair: which of its own corners comes first.

#define BVH_STACK_SIZE 128u     // No tree needs more.
#define BVH_LARGEST_VALUE 1e18f // Of a coordinate. Products with the inverse of a direction then stay finite.

#endif
