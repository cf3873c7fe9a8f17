// Kernel: adds some samples to a texel of a reflection probe's sharpest level. Each is what a mirror shows in a frame:
// the path goes by way of mirrors and glass to a surface, and ends with the baked light there.
#ifndef SHADERS_BAKE_CAPTURE_REFLECTIONS_H
#define SHADERS_BAKE_CAPTURE_REFLECTIONS_H

#include "shaders/bake/octahedral_map.h"
#include "shaders/integrator/path.h"

#define MIRROR_PDF 1e18f // No light sample could have found the direction.

STRUCT(CaptureArgs) {
    SceneAddress scene;
    Float4Table places;
    Float4s sums; // `size` squared a place.
    uint size, seed;
    uint first_sample, end_sample;
};

FN void capture_reflections(CaptureArgs args, uint index) {
    uint texels = args.size * args.size, texel = unmirrored_texel(index % texels, args.size), rays = 0u;
    vec3 position = xyz(unpack4(AT(args.places, index / texels)));
    vec4 sum = unpack4(AT(args.sums, index));
    for (uint number = args.first_sample; number < args.end_sample; number++) {
        Sampler rng = sampler_for(hash32(hash32(args.seed) ^ texel), 0u, 0u, number, 0u);
        vec3 direction = normalize(octahedron_point(texel, args.size, sample_2d(rng, DIM_POSITION) - 0.5f));
        ShadingPoint sp = {position, direction, direction, NONE};
        Bsdf mirror = white_bsdf(sp);
        mirror.alpha = 0.0f;
        Path path = path_from_camera(sp, mirror, direction, LOBE_SPECULAR, rng, MIRROR_BOUNCES);
        path.real_time = path.reads_bake = true;
        BsdfSample view = {direction, splat3(1.0f), MIRROR_PDF};
        sum += with_w(path_trace(args.scene, REF(path), view), 0.0f);
        rays += path.rays;
    }
    AT(args.sums, index) = pack4(sum);
    count_rays(args.scene, index, rays);
}

#endif
