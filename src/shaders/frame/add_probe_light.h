// Kernel: adds the light of the probe volumes to each G-buffer sample that has no lightmap.
#ifndef SHADERS_FRAME_ADD_PROBE_LIGHT_H
#define SHADERS_FRAME_ADD_PROBE_LIGHT_H

#include "shaders/frame/lobe_shares.h"

FN void add_probe_light(FrameArgs args, uint index) {
    for (uint slot = index; (slot = first_needing(args, slot, NEEDS_PROBES)) != NONE; slot = next_slot(args, slot)) {
        GBufferSample point = read_gbuffer(args, slot);
        vec3 albedo = baked_albedo(AT(args.view, 0), point);
        add_to_channel(args, CHANNEL_RADIANCE, index,
                       albedo * probe_irradiance(args.scene, point.sp.origin, point.sp.normal));
    }
}

#endif
