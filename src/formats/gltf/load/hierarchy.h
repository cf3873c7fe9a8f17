// A file's nodes as a forest, checked and walked without recursion.
#pragma once

#include "formats/gltf/document.h"

#define MAX_NODE_DEPTH 1024
#define MAX_COARSER_LEVELS 99
#define MAX_COORDINATE 1e15 // Metres. Its square, which ray tracing needs, is still a float.

typedef struct GltfNode {
    uint32_t parent; // Or NO_INDEX.
    uint32_t depth;  // 1 for a root.
    // Or NO_INDEX. The node whose MSFT_lod lists it, if it is in no tree of its own. It then has that node's parent.
    uint32_t replaces;
    bool in_scene; // It is among the default scene's roots.
    Affine world_from_local;
} GltfNode;

typedef struct GltfHierarchy {
    GltfNode *nodes; // One for each of the file's, in any scene or none.
    Indices shown;   // Those of the default scene, depth first. Substitutes follow the tree that they replace.
} GltfHierarchy;

// A scene's root that is also the child of a node outside that scene is taken from that parent, in the document too.
// There, too, a level of detail that several nodes list is copied for each, since each needs light of its own.
bool gltf_hierarchy_read(Context *cx, GltfDocument *document, GltfHierarchy *hierarchy);
void gltf_hierarchy_free(GltfHierarchy *hierarchy); // Also after a failure.

// The node's MSFT_lod ids, which gltf_hierarchy_read() has checked if the node is in a tree.
static inline Json gltf_coarser_levels(Json node) {
    return member_of(member_of(member_of(node, "extensions"), "MSFT_lod"), "ids");
}

// One pose cannot shear, but two can: a node's transform is `outer` times `inner`.
typedef struct GltfTransform {
    bool shears; // If not, `outer` is the identity.
    Pose outer, inner;
} GltfTransform;

bool gltf_node_transform(Context *cx, Json node, GltfTransform *transform);
