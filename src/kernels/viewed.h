// A point that is looked at, as shade_pixels hands it to the kernels that add its light.
//
// A GPU runs one large kernel far worse than its parts, so each kind of light has its own. A sight's first point has
// the slot of its invocation, and those behind veils are chained to it. One invocation follows the whole chain, so
// sums have a fixed order wherever the slots fall.
#ifndef KERNELS_VIEWED_H
#define KERNELS_VIEWED_H

#include "kernels/baked.h"
#include "kernels/brdf.h"
#include "kernels/lights.h"
#include "kernels/view.h"

// A slot's word of `links` has a bit for each kind of light that it wants,
#define WANTS_DIRECT 0u
#define WANTS_PROBES 1u
#define WANTS_PATHS 2u
#define LIGHT_KINDS 3u
// then these,
#define VIEWED_BAKED 8u
#define VIEWED_GLOSSY 16u
// and from this bit up, the next slot of its chain, or 0.
#define LINK_SHIFT 8

// In `counts`: the slots that chains have asked for; and by kind of light, a count that is 0 if no slot wants it.
// That of paths is the length of a list of the sights that do, which follows the slots' words in `links`. Such sights
// are often few and scattered, and would leave most of a GPU's lanes idle.
#define COUNT_OF_CHAINED 0u
#define FIRST_WANTED_COUNT COVERAGE_POINTS

#define NO_PLACE 0u // A sight has at least one coverage point.

// Its colours are times all that its light is multiplied by on the way to the camera.
STRUCT(Viewed) {
    Spot spot;
    float bulge;
    Shading shading;
    BakedLight baked; // Without its light.
};

// Each plane of `args.planes` has four words for each slot.
#define PLANE_ORIGIN 0u
#define PLANE_FACE 1u
#define PLANE_NORMAL 2u
#define PLANE_DIFFUSE 3u
#define PLANE_REFLECTED 4u
#define PLANE_REFLECTANCE 5u // This and the next are only for what is glossy.
#define PLANE_BOOST 6u
// The rest are for each sight.
#define PLANE_SUM 7u     // All light but that of paths, and its alpha.
#define PLANE_PATHS 8u   // The light of paths, and its place.
#define PLANE_ARRIVED 9u // These three are there only for lamp_pool.h.
#define PLANE_GUESSED 10u
#define PLANE_FACTOR 11u
#define PLANES 12u

FN void write_plane(FrameArgs args, uint plane, uint slot, vec3 vector, uint word) {
    PlaneEntry entry = {pack3(vector), word};
    AT(args.planes, plane * args.slots + slot) = entry;
}

FN vec3 plane_vector(FrameArgs args, uint plane, uint slot) {
    return unpack3(AT(args.planes, plane * args.slots + slot).vector);
}

FN uint plane_word(FrameArgs args, uint plane, uint slot) { return AT(args.planes, plane * args.slots + slot).word; }

// Returns its bits of `links`.
FN uint write_viewed(FrameArgs args, uint slot, Viewed point) {
    Shading shading = point.shading;
    write_plane(args, PLANE_ORIGIN, slot, point.spot.origin, point.spot.part);
    write_plane(args, PLANE_FACE, slot, point.spot.face, float_bits(point.bulge));
    write_plane(args, PLANE_NORMAL, slot, point.spot.normal, 0u);
    write_plane(args, PLANE_DIFFUSE, slot, shading.diffuse, point.baked.bake);
    write_plane(args, PLANE_REFLECTED, slot, shading.reflected, float_bits(shading.occlusion));
    if (shading.grazing > 0.0f) {
        write_plane(args, PLANE_REFLECTANCE, slot, shading.reflectance, float_bits(shading.grazing));
        write_plane(args, PLANE_BOOST, slot, shading.boost, float_bits(shading.alpha));
    }
    return (point.baked.known ? VIEWED_BAKED : 0u) | (shading.grazing > 0.0f ? VIEWED_GLOSSY : 0u);
}

FN uint next_slot(FrameArgs args, uint slot) {
    uint next = AT(args.links, slot) >> LINK_SHIFT;
    return next == 0u ? NONE : next;
}

// The first slot from `slot` on, along its chain, that wants a kind of light; or NONE.
FN uint first_wanting(FrameArgs args, uint slot, uint kind) {
    while (slot != NONE && !has(AT(args.links, slot), 1u << kind)) slot = next_slot(args, slot);
    return slot;
}

HOT_FN Viewed read_viewed(FrameArgs args, uint slot) {
    Spot spot = {plane_vector(args, PLANE_ORIGIN, slot), plane_vector(args, PLANE_FACE, slot),
                 plane_vector(args, PLANE_NORMAL, slot), plane_word(args, PLANE_ORIGIN, slot)};
    Shading shading = matt_shading(spot.normal, plane_vector(args, PLANE_DIFFUSE, slot));
    shading.reflected = plane_vector(args, PLANE_REFLECTED, slot);
    shading.occlusion = bits_float(plane_word(args, PLANE_REFLECTED, slot));
    if (has(AT(args.links, slot), VIEWED_GLOSSY)) {
        shading.reflectance = plane_vector(args, PLANE_REFLECTANCE, slot);
        shading.grazing = bits_float(plane_word(args, PLANE_REFLECTANCE, slot));
        shading.boost = plane_vector(args, PLANE_BOOST, slot);
        shading.alpha = bits_float(plane_word(args, PLANE_BOOST, slot));
    }
    BakedLight baked = {has(AT(args.links, slot), VIEWED_BAKED), splat3(0.0f), plane_word(args, PLANE_DIFFUSE, slot)};
    Viewed point = {spot, bits_float(plane_word(args, PLANE_FACE, slot)), shading, baked};
    return point;
}

FN void add_to_plane(FrameArgs args, uint plane, uint index, vec3 nits) {
    AT(args.planes, plane * args.slots + index).vector = pack3(plane_vector(args, plane, index) + nits);
}

// How a sight is looked along.
STRUCT(Gaze) {
    vec3 to_viewer;
    Dice dice;
};

FN Gaze gaze_of(FrameArgs args, uint index) {
    View view = AT(args.view, 0);
    uint place = plane_word(args, PLANE_PATHS, index);
    Dice dice = pixel_dice(view, place >> 4, args.sample_index);
    Gaze gaze = {-camera_ray(view, place >> 4, place, dice).direction, dice};
    return gaze;
}

// Its pixel has no other sample, so a steady guess is better than a noisy truth.
FN bool is_hurried(View view) { return view.samples == 1u; }

#define BLURRED_ALPHA 0.25f // From this roughness squared, a hurried point reflects its own baked light.

FN bool is_blurred(View view, Viewed point) {
    return is_hurried(view) && point.baked.known && point.shading.alpha >= BLURRED_ALPHA;
}

// What the point sends on of its baked light.
FN vec3 baked_response(View view, Viewed point) {
    Shading shading = point.shading;
    return (is_blurred(view, point) ? shading.diffuse + shading.reflected : shading.diffuse) * shading.occlusion;
}

#endif
