// A file's nodes as a forest, checked and walked without recursion.
#pragma once

#include "formats/gltf/document.h"

#define MAX_NODE_DEPTH 1024
#define MAX_COORDINATE 1e15 // Metres. Its square, which ray tracing needs, is still a float.

typedef struct GltfNode {
    uint32_t parent; // Or NO_INDEX.
    uint32_t depth;  // 1 for a root.
    Affine world_from_local;
} GltfNode;

typedef struct GltfHierarchy {
    GltfNode *nodes; // One for each of the file's, in any scene or none.
    Indices shown;   // Those of the default scene, depth first.
} GltfHierarchy;

// A scene's root that is also the child of a node outside that scene is taken from that parent, in the document too.
bool gltf_hierarchy_read(Context *cx, GltfDocument *document, GltfHierarchy *hierarchy);
void gltf_hierarchy_free(GltfHierarchy *hierarchy); // Also after a failure.

// One pose cannot shear, but two can: a node's transform is `outer` times `inner`.
typedef struct GltfTransform {
    bool shears; // If not, `outer` is the identity.
    Pose outer, inner;
} GltfTransform;

bool gltf_node_transform(Context *cx, Json node, GltfTransform *transform);
