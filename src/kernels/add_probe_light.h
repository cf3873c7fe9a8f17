// Kernel: adds the light of the probes round each viewed point that has no lightmap.
#ifndef KERNELS_ADD_PROBE_LIGHT_H
#define KERNELS_ADD_PROBE_LIGHT_H

#include "kernels/viewed.h"

FN void add_probe_light(FrameArgs args, uint index) {
    for (uint slot = index; (slot = first_wanting(args, slot, WANTS_PROBES)) != NONE; slot = next_slot(args, slot)) {
        Viewed point = read_viewed(args, slot);
        vec3 response = baked_response(AT(args.view, 0), point);
        add_to_plane(args, PLANE_SUM, index, response * probe_light(args.scene, point.spot.origin, point.spot.normal));
    }
}

#endif
