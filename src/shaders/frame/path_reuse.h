// Path reuse in a large frame. Bounced light varies slowly, so in each block of pixels only one on each surface traces
// paths, and is the source of the rest. They take turns from frame to frame. Shadow rays and mirror reflections stay
// each pixel's own.
//
// Bekaert, Sbert and Halton, "Accelerating Path Tracing by Re-Using Paths", 2002.
#ifndef SHADERS_FRAME_PATH_REUSE_H
#define SHADERS_FRAME_PATH_REUSE_H

#include "shaders/frame/lobe_shares.h"
#include "shaders/frame/path_lists.h"

// After its lists of paths, `links` has two words for each sample of layer 0: the kinds of path that it needs; and its
// source, which may be itself, above a bit for its block's first, which votes in the radiance cache.
#define PATH_KINDS(args, index) AT((args).links, (1u + PATH_ARRAYS) * (args).slots + (index))
#define PATH_SOURCE(args, index) AT((args).links, (2u + PATH_ARRAYS) * (args).slots + (index))
#define FIRST_OF_BLOCK 1u
// A last word, of samples in either layer, is for noisy_light.h: the slot that has the most of SIGNAL_SHADOWS.
#define SHADOWED_SLOT(args, index) AT((args).links, (3u + PATH_ARRAYS) * (args).slots + (index))
#define LINK_WORDS (4u + PATH_ARRAYS) // For each slot of a frame that is denoised.

FN bool reuses_paths(FrameArgs args) { return args.layer == 0u && AT(args.view, 0).reuse_bits != 0u; }

FN uint block_width_bits(uint reuse_bits) { return (reuse_bits + 1u) >> 1; }
FN uint block_height_bits(uint reuse_bits) { return reuse_bits >> 1; }

// The number of a sample's block in its view. Blocks go by rows within a tile.
FN uint block_of(FrameArgs args, uint index) {
    uint bits = AT(args.view, 0).reuse_bits, width_bits = block_width_bits(bits), within = index % TILE_PIXELS;
    return ((args.first_index + index - within) >> bits) + (within % PIXEL_TILE_SIZE >> width_bits) +
           (within / PIXEL_TILE_SIZE >> block_height_bits(bits)) * (PIXEL_TILE_SIZE >> width_bits);
}

// It is stratified over neighbouring blocks, as a pixel's is over pixels.
FN Sampler block_sampler(FrameArgs args, View view, uint index) {
    uint pixel = channel_word(args, CHANNEL_INDIRECT, index) >> 4, bits = reuses_paths(args) ? view.reuse_bits : 0u;
    return sampler_for(view.seed, pixel % view.frame_width >> block_width_bits(bits),
                       pixel / view.frame_width >> block_height_bits(bits), args.sample_index, view.sample_bits);
}

// A sample's glossy light is one sum, so a mirror in it keeps all of that from being shared.
FN uint shared_lobes(FrameArgs args, uint index) {
    uint kinds = reuses_paths(args) ? PATH_KINDS(args, index) : 0u;
    return (has(kinds, PATH_DIFFUSE) ? LOBE_DIFFUSE : 0u) |
           ((kinds & (PATH_ROUGH | PATH_MIRROR)) == PATH_ROUGH ? GLOSSY_LOBES : 0u);
}

// The sample whose paths give this one its light on those lobes.
FN uint path_source(FrameArgs args, uint index, uint lobes) {
    return has(shared_lobes(args, index), lobes) ? PATH_SOURCE(args, index) >> 1 : index;
}

#endif
