// Photon beams, and the tree by which a point finds those that pass it. See integrator/caustics.h.
#ifndef SHADERS_LAYOUT_BEAMS_H
#define SHADERS_LAYOUT_BEAMS_H

#include "shaders/layout/dialect.h"

STRUCT(Beam) {
    Float3 origin, direction;
    float near, far;
    Float3 radius_squared; // At a distance t, it is x + 2 y t + z t^2.
    Float3 flux;           // Lumens.
    Float3 source;         // A point near `origin` that is just off the surface.
};
DEVICE_TABLE(Beams, Beam, 4)

// A node of a tree that is stored depth first. It bounds its beams by the convex hull of two spheres.
STRUCT(BeamNode) {
    Float4 start, end; // Centre and radius. Either they are the same, or neither holds the other.
    uint after;        // The node that follows its descendants.
    uint beam;         // NONE unless it is a leaf.
};
DEVICE_TABLE(BeamNodes, BeamNode, 8)

STRUCT(Caustics) {
    BeamNodes nodes;
    Beams beams;
};
DEVICE_TABLE(CausticsAddress, Caustics, 8)

#endif
