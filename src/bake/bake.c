// A bake, as a list of stages.
#include "bake/bake.h"

#include "bake/stages.h"

bool bake_open(Context *cx, Bake *bake, Device *device, World *world, const lx_bake_options *options) {
    *bake = (Bake){.options = *options,
                   .report = LX_DESC(lx_bake_report),
                   .device = device,
                   .scheduler = {.progress = options->progress, .progress_user = options->progress_user}};
    if (!world_snapshot(cx, world, &bake->set)) return false;
    snapshot_keep_static(&bake->set);
    return true;
}

void bake_free(Bake *bake) {
    for (uint32_t layer = 0; layer < LAYERS; layer++) mem_free(bake->layers[layer]);
    mem_free(bake->guides);
    mem_free(bake->light);
    mem_free(bake->direction);
    atlas_free(&bake->atlas);
    device_scene_free(&bake->scene);
    snapshot_free(&bake->set);
    release(bake->lighting);
}

bool stage_scene(Context *cx, Bake *bake) {
    SceneOptions options = scene_options_of(bake);
    return scheduler_announce(cx, &bake->scheduler, "upload", 0.02f) &&
           device_scene_build(cx, bake->device, &bake->set, &options, &bake->scene) &&
           atlas_build(cx, &bake->set, bake->lighting, &bake->atlas);
}

static bool lay_out(Context *cx, Bake *bake) { return lay_out_receivers(cx, bake) && stage_scene(cx, bake); }
static bool trace_all(Context *cx, Bake *bake) { return trace_texels(cx, bake) && bake_probes(cx, bake); }

static bool finish(Context *cx, Bake *bake) {
    Scheduler *scheduler = &bake->scheduler;
    return scheduler_announce(cx, scheduler, "denoise", 0.93f) &&
           (bake->options.denoise == LX_DENOISE_OFF || denoise_layers(cx, bake)) && blend_layers(cx, bake) &&
           scheduler_announce(cx, scheduler, "stitch", 0.97f) && stop_leaks(cx, bake) &&
           dilate(cx, &bake->atlas, bake->light) && dilate(cx, &bake->atlas, bake->direction) &&
           stitch_seams(cx, bake) && warn_of_darkness(cx, bake) && fill_pages(cx, bake) &&
           scheduler_announce(cx, scheduler, "done", 1);
}

static bool timed(Context *cx, Bake *bake, bool (*phase)(Context *, Bake *), double *seconds) {
    double start = clock_seconds();
    bool done = phase(cx, bake);
    *seconds = clock_seconds() - start;
    return done;
}

bool bake_world(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = {0};
    if (!bake_open(cx, &bake, device, world, options) || !timed(cx, &bake, lay_out, &bake.report.layout_seconds) ||
        !timed(cx, &bake, trace_all, &bake.report.trace_seconds) ||
        !timed(cx, &bake, finish, &bake.report.finish_seconds))
        return false;
    world_apply_bake(world, &bake.set, bake.lighting);
    *report = bake.report;
    return true;
}

bool bake_plan(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = {0};
    if (!bake_open(cx, &bake, device, world, options) ||
        !timed(cx, &bake, lay_out_receivers, &bake.report.layout_seconds) ||
        !atlas_build(cx, &bake.set, bake.lighting, &bake.atlas))
        return false;
    *report = bake.report;
    report->texels = atlas_texel_count(&bake.atlas);
    return true;
}
