// The lists of the paths that a run of visibility samples needs. Such samples are often few and scattered, and a GPU's
// lanes all wait for the slowest. So each kind of path has a compacted list, and a sample that needs a diffuse path and
// a glossy one is in two.
#ifndef SHADERS_FRAME_PATH_LISTS_H
#define SHADERS_FRAME_PATH_LISTS_H

#include "shaders/frame/gbuffer.h"
#include "shaders/integrator/lobe_choice.h"

// The kinds, each dearer than the last. One entry of the last two lists stands for all of a sample's glossy lobes.
#define PATH_DIFFUSE 1u
#define PATH_ROUGH 2u
#define PATH_MIRROR 4u
#define PATH_LISTS 3u

// After the slots' words, `links` has an array for the first list. The other two fill the next from either end.
#define PATH_ARRAYS 2u

FN uint place_in_links(FrameArgs args, uint list, uint entry) {
    return list < PATH_ARRAYS ? (1u + list) * args.slots + entry : (1u + PATH_ARRAYS) * args.slots - 1u - entry;
}

HOT_FN uint path_kinds(Bsdf bsdf, uint lobes) {
    uint kinds = has(lobes, LOBE_DIFFUSE) ? PATH_DIFFUSE : 0u;
    for (lobes &= GLOSSY_LOBES; lobes != 0u; lobes &= lobes - 1u)
        kinds |= lobe_alpha(bsdf, first_lobe(lobes)) < MIRROR_ALPHA ? PATH_MIRROR : PATH_ROUGH;
    return kinds;
}

FN bool is_denoised(FrameArgs args, uint signal) { return !is_null(AT(args.signals, 0).of[signal].samples); }

// Whether an earlier visibility sample of the same pixel has traced the signal.
FN bool is_traced_already(FrameArgs args, uint index, uint signal) {
    if (args.layer == 0u || !is_denoised(args, signal)) return false;
    PixelSurfaces surfaces = AT(args.signals, 0).of[signal].surfaces;
    return AT(surfaces, channel_word(args, CHANNEL_INDIRECT, index) >> 4).normal != NO_SURFACE;
}

FN uint lobes_traced_already(FrameArgs args, uint index) {
    return (is_traced_already(args, index, SIGNAL_DIFFUSE) ? LOBE_DIFFUSE : 0u) |
           (is_traced_already(args, index, SIGNAL_SPECULAR) ? GLOSSY_LOBES : 0u);
}

// `kinds` are those that the sample takes from no other.
FN void list_for_paths(FrameArgs args, uint index, uint kinds) {
    uint traced = lobes_traced_already(args, index);
    if (has(traced, LOBE_DIFFUSE)) kinds &= ~PATH_DIFFUSE;
    if (has(traced, GLOSSY_LOBES)) kinds &= PATH_DIFFUSE;
    if (has(kinds, PATH_MIRROR)) kinds &= ~PATH_ROUGH;
    if (kinds <= PATH_DIFFUSE) write_channel(args, CHANNEL_SPECULAR_INDIRECT, index, splat3(0.0f), 0u);
    for (uint list = 0u; list < PATH_LISTS; list++) { // A GPU merges its lanes' atomics only if they have one address.
        if (!has(kinds, 1u << list)) continue;
        uint entry = atomic_add(AT(args.counts, FIRST_PATH_COUNT + list), 1u);
        AT(args.links, place_in_links(args, list, entry)) = index;
    }
}

STRUCT(ListedPath) {
    uint index; // The sample's.
    bool is_diffuse;
};

// What stands at a place in all the lists, of which the dearest comes first.
FN ListedPath listed_path(FrameArgs args, uint entry) {
    uint list = PATH_LISTS - 1u;
    for (; list > 0u && entry >= AT(args.counts, FIRST_PATH_COUNT + list); list--)
        entry -= AT(args.counts, FIRST_PATH_COUNT + list);
    ListedPath listed = {AT(args.links, place_in_links(args, list, entry)), list == 0u};
    return listed;
}

#endif
