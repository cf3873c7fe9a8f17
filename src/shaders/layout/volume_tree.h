// The four-wide BVH over a scene's volumes. It is made of BoxNodes: the first is the root, and the children of a node
// are a group of four, which fills a cache line. A node's `after` is a reference, and its `item` is its height.
#ifndef SHADERS_LAYOUT_VOLUME_TREE_H
#define SHADERS_LAYOUT_VOLUME_TREE_H

#include "shaders/layout/box_tree.h"

// A reference is the index of a group's first node, or VOLUME_LEAF and a volume's index, or VOLUME_VACANT.
#define VOLUME_LEAF 0x80000000u
#define VOLUME_VACANT 0u

// The tree is balanced. Twelve levels hold 2^24 volumes, and four more the parts of one that is posed.
#define VOLUME_STACK_SIZE (3 * 16)

DEVICE_ARRAY(WritableBoxNodes, BoxNode, 16)

#endif
