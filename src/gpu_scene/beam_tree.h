// Joins photons that travel together into beams, and builds the tree that shaders/integrator/caustics.h walks.
#pragma once

#include "base/array.h"
#include "shaders/integrator/caustics.h"
#include "shaders/integrator/photon.h"

typedef struct BeamTree {
    ARRAY(BeamNode) nodes;
    ARRAY(Beam) beams;
} BeamTree;

// Reorders the photons, of which there is at least one. `tree` starts as all zeros.
bool beam_tree_build(Context *cx, Photon *photons, size_t count, BeamTree *tree);
void beam_tree_free(BeamTree *tree);
