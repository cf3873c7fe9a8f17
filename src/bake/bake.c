// A bake, as a list of stages.
#include "bake/bake.h"

#include "bake/trace/blocks.h"
#include "base/pool.h"
#include "gpu_scene/kernel_features.h"
#include "os/clock.h"
#include "os/path.h"

#define LEAST_RESERVE (24u << 20) // For a batch of texels, or a run of seams.

// None of them is in a bake until this one has its pages.
static void keep_static_lights(SceneDesc *desc) {
    size_t kept = 0;
    for (size_t i = 0; i < desc->lights.count; i++) {
        LightInstance *instance = &desc->lights.at[i];
        release(TAKE(instance->baked_in));
        if (!instance->movable && instance->light.mode != LX_LIGHT_MODE_REALTIME)
            desc->lights.at[kept++] = *instance;
        else
            light_instance_free(instance);
    }
    desc->lights.count = kept;
}

static void replace_sky(Environment *environment, lx_vec3 nits) {
    environment->settings.sky_nits = nits;
    environment->settings.sky_intensity = 1;
    environment->settings.has_ground = false;
    environment->settings.sky_texture = (lx_texture){0};
    release(TAKE(environment->sky));
}

bool bake_open(Context *cx, Bake *bake, Device *device, SceneDesc *desc, const lx_bake_options *options) {
    uint64_t budget = options->memory_budget;
    *bake = (Bake){.options = *options,
                   .report = LX_DESC(lx_bake_report),
                   .device = device,
                   .scheduler = {.ray_budget = options->ray_budget,
                                 .one_at_a_time = options->max_frames_in_flight == 1,
                                 .progress = options->progress,
                                 .user = options->progress_user,
                                 .stage = "start"},
                   .spill = {.budget = budget,
                             .reserve = budget / 4 > LEAST_RESERVE ? budget / 4 : LEAST_RESERVE,
                             .folder = options->scratch_folder},
                   .checkpoint = {.path = options->checkpoint_path, .shard_count = 1}};
    bake->desc = *desc;
    *desc = (SceneDesc){0};
    keep_static_lights(&bake->desc);
    if (options->has_sky) replace_sky(&bake->desc.environment, options->sky_nits);
    return rebake_open(cx, &bake->rebake, &bake->desc);
}

void bake_free_tracing_aids(Bake *bake) {
    path_guide_free(&bake->guide);
    for (uint32_t i = 0; i < MAX_LIGHT_GROUPS; i++) caustics_free(&bake->caustics[i]);
    irradiance_cache_free(&bake->cache);
}

void bake_free_all_but_result(Bake *bake) {
    side_job_wait(&bake->probe_placing);
    checkpoint_close(&bake->checkpoint);
    spill_free(&bake->spill);
    mem_free(TAKE(bake->block_states));
    bake_free_tracing_aids(bake);
    atlas_free(&bake->atlas);
    lod_swaps_free(&bake->swaps);
    gpu_scene_free(&bake->scene);
    rebake_free(&bake->rebake);
    scene_desc_free(&bake->desc);
    release(TAKE(bake->lighting));
}

void bake_free(Bake *bake) {
    bake_free_all_but_result(bake);
    bake_result_free(&bake->result);
}

static bool rasterize_atlas(Context *cx, void *user) {
    Bake *bake = user;
    return atlas_build(cx, &bake->desc, bake->lighting, &bake->atlas);
}

static bool upload_scene(Context *cx, Bake *bake) {
    if (!scheduler_announce(cx, &bake->scheduler, "upload", 0.02f)) return false;
    SceneOptions options = scene_options_of(bake);
    SCOPED(side_job_wait) SideJob atlas = {0};
    side_job_start(cx, &atlas, rasterize_atlas, bake);
    return gpu_scene_build(cx, bake->device, &bake->desc, &options, &bake->scene) &&
           lod_swaps_plan(cx, &bake->desc, &bake->swaps) && side_job_finish(cx, &atlas);
}

// A driver takes seconds over each, until its own cache has them.
static const KernelId usual_kernels[] = {
    KERNEL_bake_probes,         KERNEL_bake_indirect,         KERNEL_trace_pilots,          KERNEL_validate_texels,
    KERNEL_bake_direct,         KERNEL_find_texel_neighbors,  KERNEL_place_texel_samples,   KERNEL_find_seams,
    KERNEL_place_cache_samples, KERNEL_score_probe_positions, KERNEL_trace_from_lights,     KERNEL_locate_hot_spots,
    KERNEL_connect_hot_spots,   KERNEL_reflect_photons,       KERNEL_emit_photons,          KERNEL_bake_caustics,
    KERNEL_capture_reflections, KERNEL_survey_surroundings,   KERNEL_prefilter_reflections, KERNEL_atrous_filter,
    KERNEL_atrous_variance,     KERNEL_atrous_widen,          KERNEL_atrous_connect,        KERNEL_join_parts,
    KERNEL_join_probe_parts};

static bool compile_kernels(Context *cx, Device *device) {
    return device_prepare(cx, device, KERNEL_generate_mip) &&
           device_prepare_all(cx, device, usual_kernels, COUNT_OF(usual_kernels));
}

bool bake_prepare(Context *cx, Device *device) {
    device_expect(device, COMMON_FEATURES);
    return compile_kernels(cx, device);
}

// Which meshes are laid out anew, and which images the pages have. A page has the same images all over, so a partial
// rebake goes on with the ambient occlusion of the texels it keeps.
static bool choose_work(Context *cx, Bake *bake) {
    if (!scheduler_announce(cx, &bake->scheduler, "visibility", 0) || !choose_actions(cx, bake)) return false;
    const BakedLighting *kept = rebake_kept_texels(&bake->rebake);
    if (kept && kept->options.occlusion_distance > 0)
        bake->options.occlusion_distance = kept->options.occlusion_distance;
    return plan_light_groups(cx, bake) && assign_shadowmask_channels(cx, bake);
}

typedef struct DeviceStart {
    DeviceOpening *opening;
    const Bake *bake;
    bool compiles;
} DeviceStart;

static bool start_device(Context *cx, void *user) {
    const DeviceStart *start = user;
    Device *device = device_await(cx, start->opening);
    if (!device) return false;
    expect_features_of(device, &start->bake->desc);
    device_expect(device, FEATURE_BAKED_LIGHT | (light_group_count(start->bake) ? FEATURE_GROUPS : 0));
    return !start->compiles || compile_kernels(cx, device);
}

// The layout needs no device, so that starts meanwhile. With cores to spare, compiling kernels that may not be needed
// is quicker than compiling each when it is.
static bool lay_out_while_opening(Context *cx, Bake *bake, DeviceOpening *opening) {
    if (!choose_work(cx, bake)) return false;
    DeviceStart start = {opening, bake, pool_threads(cx->pool) >= 4 && !bake->scheduler.next_frame};
    SCOPED(side_job_wait) SideJob starting = {0};
    side_job_start(cx, &starting, start_device, &start);
    if (!lay_out_receivers(cx, bake) || !side_job_finish(cx, &starting)) return false;
    bake->device = opening->device;
    device_take_longest_dispatch(bake->device); // Of earlier work.
    return upload_scene(cx, bake) && create_blocks(cx, bake);
}

bool bake_lay_out(Context *cx, Bake *bake) {
    return lay_out_while_opening(cx, bake, &(DeviceOpening){.device = bake->device}) && finish_placing_probes(cx, bake);
}

static bool trace_blocks(Context *cx, Bake *bake) {
    bool traced =
        checkpoint_resume(cx, bake) && run_prepasses(cx, bake) && trace_texels(cx, bake) && trace_probes(cx, bake);
    bake_free_tracing_aids(bake);
    if (traced) return !os_file_is_open(bake->checkpoint.file.handle) || checkpoint_save(cx, bake);
    // What has been traced is valid, whatever stopped the rest.
    Context saving = context_fork(cx);
    if (cx->error.status == LX_ERROR_CANCELLED || cx->error.status == LX_ERROR_DEVICE_LOST)
        checkpoint_save(&saving, bake);
    return false;
}

static bool denoise(Context *cx, Bake *bake) {
    if (bake->options.denoise == LX_DENOISE_OFF) return true;
    return scheduler_announce(cx, &bake->scheduler, "denoise", 0.93f) && denoise_passes(cx, bake);
}

static bool gather_result(Context *cx, Bake *bake) {
    bake->result.lighting = retain(bake->lighting);
    bake->result.partial = bake->rebake.partial;
    for (size_t i = 0; i < bake->rebake.items.count; i++) {
        const MeshInstance *mesh = bake->rebake.items.at[i].instance;
        if (mesh->lightmap && !bake_result_add_mesh(cx, &bake->result, mesh->entity, mesh->mesh, mesh->lightmap))
            return false;
    }
    for (size_t i = 0; i < bake->desc.lights.count; i++) {
        const LightInstance *light = &bake->desc.lights.at[i];
        if (light->baked_in && !bake_result_add_light(cx, &bake->result, light->entity, light->baked_in)) return false;
        if (light->shadowmask_channel &&
            !bake_result_add_mixed_light(cx, &bake->result, light->entity, light->shadowmask_channel))
            return false;
    }
    return true;
}

static bool filter(Context *cx, Bake *bake) {
    return store_probes(cx, bake) && denoise(cx, bake) && sum_passes(cx, bake) &&
           scheduler_announce(cx, &bake->scheduler, "stitch", 0.97f) && fill_invalid_texels(cx, bake) &&
           darken_at_uncut_walls(cx, bake) && dilate(cx, bake) && stitch_seams(cx, bake) &&
           warn_of_black_receivers(cx, bake) && fill_pages(cx, bake) && bake_reflections(cx, bake) &&
           gather_result(cx, bake) && scheduler_announce(cx, &bake->scheduler, "done", 1);
}

#define TIMED(name, ...)                                           \
    ({                                                             \
        double start_ = os_clock_seconds();                        \
        bool done_ = __VA_ARGS__;                                  \
        bake->report.name##_seconds = os_clock_seconds() - start_; \
        done_;                                                     \
    })
#define PHASE(function, name) TIMED(name, function(cx, bake))

static bool conclude(Context *cx, Bake *bake, bool succeeded) {
    lx_bake_report *report = &bake->report;
    const WorkCounts *counts = &bake->scheduler.counts;
    report->peak_held_bytes = bake->spill.peak;
    report->spilled_bytes = bake->spill.spilled;
    report->frames = counts->frames;
    report->dispatches = counts->dispatches;
    report->peak_frame_rays = counts->peak_frame_rays;
    report->peak_frame_dispatches = counts->peak_frame_dispatches;
    if (bake->device) report->longest_dispatch_seconds = device_take_longest_dispatch(bake->device);
    if (succeeded || cx->error.status != LX_ERROR_DEVICE_LOST) return succeeded;
    log_info(cx, "The device was lost during the bake, so none of it is applied");
    return fail_within(cx, "the device was lost during the bake");
}

static bool run_phases(Context *cx, Bake *bake, DeviceOpening *opening) {
    return conclude(cx, bake,
                    TIMED(layout, lay_out_while_opening(cx, bake, opening)) && PHASE(trace_blocks, trace) &&
                        PHASE(filter, finish));
}

bool bake_run(Context *cx, Bake *bake) { return run_phases(cx, bake, &(DeviceOpening){.device = bake->device}); }

void bake_take_result(Bake *bake, BakeResult *result, lx_bake_report *report) {
    *result = bake->result;
    bake->result = (BakeResult){0};
    *report = bake->report;
}

bool bake_scene_on(Context *cx, DeviceOpening *opening, SceneDesc *desc, const lx_bake_options *options,
                   BakeResult *result, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = {0};
    if (!bake_open(cx, &bake, NULL, desc, options) || !run_phases(cx, &bake, opening)) return false;
    bake_take_result(&bake, result, report);
    return true;
}

bool bake_scene(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, BakeResult *result,
                lx_bake_report *report) {
    return bake_scene_on(cx, &(DeviceOpening){.device = device}, desc, options, result, report);
}

// A shard is a checkpoint until it is whole.
static bool run_shard(Context *cx, Bake *bake, const lx_shard *shard) {
    OS_PATH char *checkpoint_path = os_path_format("%s.checkpoint", shard->path);
    if (!checkpoint_path) return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of memory");
    bake->checkpoint = (Checkpoint){.path = checkpoint_path,
                                    .shard = shard->index - 1,
                                    .shard_count = shard->count,
                                    .note = {shard->note, shard->note_size},
                                    .essential = true};
    CheckpointHeader replaced;
    bool whole = checkpoint_file_may_replace(cx, shard->path, shard->index - 1, shard->count, &replaced) &&
                 PHASE(bake_lay_out, layout) && share_blocks(cx, bake, shard->index - 1, shard->count) &&
                 PHASE(trace_blocks, trace);
    bake->checkpoint.path = NULL;
    if (!whole || !checkpoint_file_rename(cx, &bake->checkpoint.file, shard->path)) return false;
    remove_outdated_work(cx, &bake->checkpoint, shard->path, &replaced);
    return true;
}

bool bake_shard(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, const lx_shard *shard,
                lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = {0};
    if (!bake_open(cx, &bake, device, desc, options) || !conclude(cx, &bake, run_shard(cx, &bake, shard))) return false;
    *report = bake.report;
    return true;
}

static bool run_merge(Context *cx, Bake *bake, const char *const *paths, uint32_t count) {
    return check_shard_set(cx, paths, count) && PHASE(bake_lay_out, layout) && read_shards(cx, bake, paths, count) &&
           PHASE(filter, finish);
}

bool bake_merge(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, const char *const *paths,
                uint32_t count, BakeResult *result, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = {0};
    if (!bake_open(cx, &bake, device, desc, options) || !conclude(cx, &bake, run_merge(cx, &bake, paths, count)))
        return false;
    remove_shared_work(cx, paths, count);
    bake_take_result(&bake, result, report);
    return true;
}

static bool plan(Context *cx, Bake *bake) {
    return TIMED(layout, choose_work(cx, bake) && lay_out_receivers(cx, bake)) &&
           atlas_sketch(cx, &bake->desc, bake->lighting, &bake->atlas);
}

bool bake_plan(Context *cx, Device *device, SceneDesc *desc, const lx_bake_options *options, lx_bake_report *report) {
    SCOPED(bake_free) Bake bake = {0};
    if (!bake_open(cx, &bake, device, desc, options) || !plan(cx, &bake)) return false;
    *report = bake.report;
    report->texels = atlas_texel_count(&bake.atlas);
    return true;
}
