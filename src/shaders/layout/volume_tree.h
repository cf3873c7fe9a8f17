// The four-wide BVH over a scene's volumes. It is made of BoxNodes: the first is the root, and the children of a node
// are a group of four, which fills a cache line. A node's `after` is a reference. Its `item` is 0, but
// for that of a posed volume: so many nodes, from its first child on, hold all those below it that are not leaves.
#ifndef SHADERS_LAYOUT_VOLUME_TREE_H
#define SHADERS_LAYOUT_VOLUME_TREE_H

#include "shaders/layout/box_tree.h"

// A reference is the index of a group's first node, or VOLUME_LEAF and a volume's index, or VOLUME_VACANT.
#define VOLUME_LEAF 0x80000000u
#define VOLUME_VACANT 0u

// One level joins two dynamic trees of at most 21, and four more hold the parts of a posed volume.
#define VOLUME_STACK_SIZE (1 + 3 * (21 + 4))

DEVICE_ARRAY(WritableBoxNodes, BoxNode, 16)

FN bool is_group(uint reference) { return reference != VOLUME_VACANT && !has(reference, VOLUME_LEAF); }

#endif
