// Spreads the points at which photons start over a scene's polished meshes.
#pragma once

#include "gpu_scene/gpu_scene.h"
#include "shaders/integrator/photon.h"

typedef ARRAY(PhotonSource) PhotonSourceList;

// Adds about `count` of them, or none if nothing is polished.
bool place_photon_sources(Context *cx, const GpuScene *scene, uint32_t count, PhotonSourceList *sources);
