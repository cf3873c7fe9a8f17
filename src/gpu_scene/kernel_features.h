// Which of the dialect's FEATUREs a scene needs of its kernels.
#pragma once

#include "gpu_scene/gpu_scene.h"

uint32_t kernel_features_of_light(const LightInstance *instance);

bool scene_has_glow(const GpuScene *scene); // Anything in it is emissive or unlit.

// Tells the device of the common ones that its surfaces need. It comes before any kernel reads the scene.
void scene_expect_common_features(const GpuScene *scene);

// The same for all features, from a description alone, so that kernels can be compiled before its scene is built.
void expect_features_of(Device *device, const SceneDesc *desc);
