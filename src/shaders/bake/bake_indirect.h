// Kernel: adds some paths to a texel's sums, in order, so that they do not depend on how samples are shared out.
#ifndef SHADERS_BAKE_BAKE_INDIRECT_H
#define SHADERS_BAKE_BAKE_INDIRECT_H

#include "shaders/bake/texel.h"
#include "shaders/integrator/path.h"

#define KERNEL_IS_HOT
FN void bake_indirect(TexelArgs args, uint index) {
    SceneAddress scene = args.scene;
    TexelWork work = texel_work(args, index, 1u);
    if (has(AT(args.features, work.texel).flags, TEXEL_IDLE)) return;
    uint at = BAKE_PASSES * index, rays = 0u;
    vec4 emission = unpack4(AT(args.sums, at + PASS_EMISSION)), bounced = unpack4(AT(args.sums, at + PASS_INDIRECT));
    vec4 toward = unpack4(AT(args.sums, at + PASS_OTHER_DIRECTION));

    // A texel or a cache entry samples emitters and the sky itself, before its path sets out.
    bool samples_lights_first =
        light_sample_count(scene, LIGHT_SAMPLES_INDIRECT) > analytic_sample_count(scene, LIGHT_SAMPLES_INDIRECT);

    SampleDisk disk = AT(args.disks, 4u * work.texel);
    uint first_cell = guide_cell(args.guide, unpack3(disk.origin), facing_of(unpack_direction(disk.geometric_normal)));

    // One loop over vertices, not one over paths round another: a GPU lane whose path ends starts its next at once.
    ShadingPoint nowhere = {splat3(0.0f), splat3(0.0f), splat3(0.0f), NONE};
    Path path = path_from(nowhere, work.first, 0u);
    path.alive = false;
    if (bakes_groups(args)) clear_group_sums();
    LightSum sum = no_light_sum();
    uint begun = args.first_sample;
    WHILE_IN_STEP(path.alive || begun < args.end_sample) {
        bool stays = !path.alive && samples_lights_first;
        if (!path.alive) {
            Sampler rng = sampler_at_index(work.first, begun++);
            rays += path.rays;
            SampleOrigin start = {nowhere, 0.0f};
            if (args.purpose == FOR_CACHE)
                start.sp = sample_cache_entry(args, work.texel, rng);
            else
                start = sample_origin(args, work.texel, rng);
            path = path_from(start.sp, rng, args.bounces);
            path.terminator_offset = start.terminator_offset;
            path.caustic_share = args.purpose == FOR_CACHE ? 0.0f : 1.0f;
            path.cache = args.cache;
            path.guide = args.guide;
            path.guide_cell = first_cell;
            path.groups = args.groups;
            sum = no_light_sum();
        }
        if (!stays) {
            bool setting_out = path.depth == 0u;
            BsdfSample bounce = path_sample(path);
            if (setting_out) path.first_direction = bounce.direction;
            vec3 found = path_extend(scene, REF(path), bounce);
            sum = light_sum_add(sum, found, path.first_direction);
            if (setting_out) {
                emission += pass_term(sum.light);
                sum.light = splat3(0.0f);
                if (bakes_groups(args)) store_group_light(args, index, PASS_EMISSION);
            }
        }
        if (path.alive) {
            LightSum found = path_next_event(scene, REF(path));
            sum = stays ? found : light_sum_add(sum, found.light, path.first_direction);
        }
        if (path.alive) continue;
        bounced += pass_term(sum.light);
        if (args.purpose == FOR_PILOT)
            sum.direction =
                vec3(to_float(path.rays), minf(AT(args.texels, work.texel).size / path.first_distance, 1.0f), 0.0f);
        toward += pass_term(sum.direction);
        if (bakes_groups(args)) end_group_sample(args, index, PASS_INDIRECT, PASS_OTHER_DIRECTION);
    }
    AT(args.sums, at + PASS_EMISSION) = pack4(emission);
    AT(args.sums, at + PASS_INDIRECT) = pack4(bounced);
    AT(args.sums, at + PASS_OTHER_DIRECTION) = pack4(toward);
    count_rays(scene, index, rays + path.rays);
}

#endif
