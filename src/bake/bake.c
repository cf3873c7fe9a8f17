// A bake, as a list of stages.
#include "bake/bake.h"

#include "bake/trace/blocks.h"
#include "base/pool.h"

#include <limits.h>
#include <stdio.h>

#define LEAST_RESERVE (24u << 20) // For a batch of texels, or a run of seams.

bool bake_open(Context *cx, Bake *bake, Device *device, World *world, const lx_bake_options *options) {
    uint64_t budget = options->memory_budget;
    *bake = (Bake){.options = *options,
                   .report = LX_DESC(lx_bake_report),
                   .device = device,
                   .scheduler = {.ray_budget = options->ray_budget,
                                 .progress = options->progress,
                                 .user = options->progress_user,
                                 .stage = "start"},
                   .scratch = {.budget = budget,
                               .reserve = budget / 4 > LEAST_RESERVE ? budget / 4 : LEAST_RESERVE,
                               .folder = options->scratch_folder},
                   .checkpoint = {.path = options->checkpoint_path, .shard_count = 1, .journal = JOURNAL_CLOSED}};
    if (!world_snapshot(cx, world, &bake->set)) return false;
    snapshot_keep_static(&bake->set);
    if (!snapshot_copy_voxels(cx, &bake->set)) return false;
    if (options->has_sky) {
        lx_environment *environment = &bake->set.environment.settings;
        environment->sky_nits = options->sky_nits;
        environment->sky_intensity = 1;
        environment->has_ground = false;
        environment->sky_texture = (lx_texture){0};
        release(TAKE(bake->set.environment.sky));
    }
    return rebake_open(cx, &bake->rebake, world, &bake->set, options);
}

void bake_free_work(Bake *bake) {
    journal_close(&bake->checkpoint.journal);
    spill_free(&bake->scratch);
    mem_free(TAKE(bake->block_states));
    irradiance_cache_free(&bake->cache);
    atlas_free(&bake->atlas);
    gpu_scene_free(&bake->scene);
}

void bake_free(Bake *bake) {
    bake_free_work(bake);
    rebake_free(&bake->rebake);
    snapshot_free(&bake->set);
    release(bake->lighting);
}

static bool stage_scene(Context *cx, Bake *bake) {
    SceneOptions options = scene_options_of(bake);
    return scheduler_announce(cx, &bake->scheduler, "upload", 0.02f) &&
           gpu_scene_build(cx, bake->device, &bake->set, &options, &bake->scene) &&
           atlas_build(cx, &bake->set, bake->lighting, &bake->atlas);
}

// The slowest first. A driver takes seconds over each, until its own cache has them.
static const KernelId usual_kernels[] = {
    KERNEL_bake_probes,          KERNEL_bake_indirect,        KERNEL_push_out_texels, KERNEL_bake_direct,
    KERNEL_find_texel_neighbors, KERNEL_place_texel_samples,  KERNEL_find_seams,      KERNEL_detect_enclosed_texels,
    KERNEL_place_cache_samples,  KERNEL_score_probe_positions};

static bool compile_kernel(Context *cx, void *device, size_t index) {
    return device_prepare(cx, device, usual_kernels[index]);
}

bool bake_prepare(Context *cx, Device *device) {
    return device_prepare(cx, device, KERNEL_generate_mip) && device_prepare(cx, device, KERNEL_find_reachable_sides) &&
           parallel_for(cx, COUNT_OF(usual_kernels), compile_kernel, device);
}

// With cores to spare, compiling kernels that may not be needed is quicker than compiling each when it is.
static bool compile_ahead(Context *cx, const Bake *bake) {
    bool spare = pool_threads(cx->pool) >= 4 && !bake->scheduler.next_frame;
    return !spare || parallel_for(cx, COUNT_OF(usual_kernels), compile_kernel, bake->device);
}

bool bake_lay_out(Context *cx, Bake *bake) {
    return compile_ahead(cx, bake) && lay_out_receivers(cx, bake) && stage_scene(cx, bake) && create_blocks(cx, bake);
}

static bool trace_blocks(Context *cx, Bake *bake) {
    bool traced = checkpoint_resume(cx, bake) && trace_texels(cx, bake) && trace_probes(cx, bake);
    irradiance_cache_free(&bake->cache);
    if (traced) return bake->checkpoint.journal.file < 0 || checkpoint_save(cx, bake);
    // What has been traced is sound, whatever stopped the rest.
    Context saving = context_fork(cx);
    if (cx->error.status == LX_ERROR_CANCELLED || cx->error.status == LX_ERROR_DEVICE_LOST)
        checkpoint_save(&saving, bake);
    return false;
}

static bool denoise(Context *cx, Bake *bake) {
    if (bake->options.denoise == LX_DENOISE_OFF) return true;
    return scheduler_announce(cx, &bake->scheduler, "denoise", 0.93f) && denoise_passes(cx, bake);
}

static bool finish(Context *cx, Bake *bake) {
    store_probes(bake);
    return denoise(cx, bake) && sum_passes(cx, bake) && scheduler_announce(cx, &bake->scheduler, "stitch", 0.97f) &&
           stop_leaks(cx, bake) && dilate(cx, bake, bake->light) && dilate(cx, bake, bake->direction) &&
           stitch_seams(cx, bake) && warn_of_black_receivers(cx, bake) && fill_pages(cx, bake) &&
           scheduler_announce(cx, &bake->scheduler, "done", 1);
}

static bool timed(Context *cx, Bake *bake, bool (*phase)(Context *, Bake *), double *seconds) {
    double start = clock_seconds();
    bool done = phase(cx, bake);
    *seconds = clock_seconds() - start;
    return done;
}

#define PHASE(function, name) timed(cx, bake, function, &bake->report.name##_seconds)

static bool conclude(Context *cx, Bake *bake, bool succeeded) {
    lx_bake_report *report = &bake->report;
    const WorkCounts *counts = &bake->scheduler.counts;
    report->peak_held_bytes = bake->scratch.peak;
    report->spilled_bytes = bake->scratch.spilled;
    report->frames = counts->frames;
    report->dispatches = counts->dispatches;
    report->peak_frame_rays = counts->peak_frame_rays;
    report->peak_frame_dispatches = counts->peak_frame_dispatches;
    if (succeeded || cx->error.status != LX_ERROR_DEVICE_LOST) return succeeded;
    log_info(cx, "The device was lost during the bake, so none of it is applied");
    return fail_within(cx, "the device was lost during the bake");
}

bool bake_run(Context *cx, Bake *bake) {
    return conclude(cx, bake, PHASE(bake_lay_out, layout) && PHASE(trace_blocks, trace) && PHASE(finish, finish));
}

void bake_apply(const Bake *bake, World *world, lx_bake_report *report) {
    world_apply_bake(world, &bake->set, bake->lighting);
    *report = bake->report;
}

bool bake_world(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = BAKE_CLOSED;
    if (!bake_open(cx, &bake, device, world, options) || !bake_run(cx, &bake)) return false;
    bake_apply(&bake, world, report);
    return true;
}

// A shard is a checkpoint until it is whole.
static bool run_shard(Context *cx, Bake *bake, const lx_shard *shard) {
    char draft[PATH_MAX + 16];
    snprintf(draft, sizeof draft, "%s.checkpoint", shard->path);
    bake->checkpoint = (Checkpoint){.path = draft,
                                    .shard = shard->index - 1,
                                    .shard_count = shard->count,
                                    .note = {shard->note, shard->note_size},
                                    .essential = true,
                                    .journal = JOURNAL_CLOSED};
    bool whole = journal_may_replace(cx, shard->path) && PHASE(bake_lay_out, layout) &&
                 share_blocks(cx, bake, shard->index - 1, shard->count) && PHASE(trace_blocks, trace);
    bake->checkpoint.path = NULL;
    return whole && journal_rename(cx, &bake->checkpoint.journal, shard->path);
}

bool bake_shard(Context *cx, Device *device, World *world, const lx_bake_options *options, const lx_shard *shard,
                lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = BAKE_CLOSED;
    if (!bake_open(cx, &bake, device, world, options) || !conclude(cx, &bake, run_shard(cx, &bake, shard)))
        return false;
    *report = bake.report;
    return true;
}

static bool run_merge(Context *cx, Bake *bake, const char *const *paths, uint32_t count) {
    return check_shard_set(cx, paths, count) && PHASE(bake_lay_out, layout) && read_shards(cx, bake, paths, count) &&
           PHASE(finish, finish);
}

bool bake_merge(Context *cx, Device *device, World *world, const lx_bake_options *options, const char *const *paths,
                uint32_t count, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = BAKE_CLOSED;
    if (!bake_open(cx, &bake, device, world, options) || !conclude(cx, &bake, run_merge(cx, &bake, paths, count)))
        return false;
    bake_apply(&bake, world, report);
    return true;
}

bool bake_plan(Context *cx, Device *device, World *world, const lx_bake_options *options, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = BAKE_CLOSED;
    if (!bake_open(cx, &bake, device, world, options) ||
        !timed(cx, &bake, lay_out_receivers, &bake.report.layout_seconds) ||
        !atlas_sketch(cx, &bake.set, bake.lighting, &bake.atlas))
        return false;
    *report = bake.report;
    report->texels = atlas_texel_count(&bake.atlas);
    return true;
}
