// Kernel: adds the light of the probe volumes to each lit billboard.
#ifndef SHADERS_POST_ADD_BILLBOARD_PROBE_LIGHT_H
#define SHADERS_POST_ADD_BILLBOARD_PROBE_LIGHT_H

#include "shaders/geometry/shading_point.h"
#include "shaders/light/probe_volume.h"
#include "shaders/post/billboard_light.h"

FN void add_billboard_probe_light(BillboardLightArgs args, uint index) {
    BillboardLight billboard = AT(args.billboards, index);
    AT(args.billboards, index).light =
        pack3(unpack3(billboard.light) + probe_irradiance(args.scene, unpack3(billboard.position), ALL_NORMALS));
}

#endif
