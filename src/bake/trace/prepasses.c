// What is traced before any texel, to find the light that their paths would seldom find.
#include "bake/trace/allocation.h"
#include "bake/trace/blocks.h"

static bool run_work(Context *cx, void *scheduler, const Work *work) { return schedule(cx, scheduler, work); }

bool run_prepasses(Context *cx, Bake *bake) {
    const lx_bake_options *options = &bake->options;
    if (!has_pass(bake, PASS_INDIRECT) || !memchr(bake->block_states, BLOCK_WANTED, bake->block_count)) return true;
    GuideJob guide = {&bake->atlas,     &bake->scene,  &bake->scheduler,        usual_paths(bake),
                      options->bounces, options->seed, &bake->checkpoint.shared};
    CausticsJob caustics = {&bake->scene,     bake->atlas.texel_count, base_samples(bake),
                            options->bounces, options->seed,           run_work,
                            &bake->scheduler, light_group_count(bake)};
    return scheduler_announce(cx, &bake->scheduler, "trace", 0.025f) && path_guide_train(cx, &guide, &bake->guide) &&
           caustics_trace(cx, &caustics, bake->caustics);
}
