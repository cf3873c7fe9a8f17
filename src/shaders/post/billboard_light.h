// The light on a billboard. It scatters evenly in all directions, as smoke does, so it takes the mean over all normals
// of the irradiance at its centre.
#ifndef SHADERS_POST_BILLBOARD_LIGHT_H
#define SHADERS_POST_BILLBOARD_LIGHT_H

#include "shaders/frame/camera.h"

STRUCT(BillboardLight) {
    Float3 position;
    Float3 light; // Irradiance / pi.
};
DEVICE_ARRAY(BillboardLights, BillboardLight, 4)

STRUCT(BillboardLightArgs) {
    SceneAddress scene;
    ViewAddress view;
    BillboardLights billboards;
};

#endif
