// Pass: brings the device's scene up to date with the world.
#include "render/renderer.h"

#include "os/clock.h"

bool frame_sync(Context *cx, Frame *frame) {
    Entity *camera = frame->floating_origin ? world_active_camera(frame->world) : NULL;
    double focus[3];
    if (camera) affine_apply(&entity_placement(camera)->world_from_local, (double[3]){0}, 1, focus);
    return sync_run(cx, frame->device, frame->world, camera ? focus : NULL, frame->sync);
}

static bool sync_and_count(Context *cx, Frame *frame) {
    double start = os_clock_seconds();
    uint64_t written = gpu_scene_counts(&frame->sync->scene).instances_written,
             sent = device_counts(frame->device).bytes_sent;
    bool no_shadows = !has(frame->features, LX_FEATURE_SHADOWS) ||
                      (frame_quality(frame) == LX_QUALITY_LOW && !frame->options.reference);
    sync_set_shadows(frame->sync, !no_shadows);
    if (!frame_sync(cx, frame)) return false;
    SceneCounts counts = gpu_scene_counts(&frame->sync->scene);
    lx_frame_report *report = &frame->report;
    report->lights = frame->sync->scene.root.light_count;
    report->bake_is_stale = frame->sync->desc.bake_is_stale;
    report->meshes = counts.shown_instances;
    report->meshes_written = (uint32_t)(counts.instances_written - written);
    report->bytes_sent = device_counts(frame->device).bytes_sent - sent;
    report->rebuilds = counts.rebuilds;
    report->tree_updates = counts.tree_updates;
    report->sync_seconds = os_clock_seconds() - start;
    return true;
}

const Pass sync_pass = {"sync", .run = sync_and_count,
                        PASS_KERNELS(KERNEL_generate_mip, KERNEL_find_bulbs, KERNEL_scatter_rows,
                                     KERNEL_update_bvh_masks, KERNEL_skin_vertices, KERNEL_refit_bvh, KERNEL_copy_blas,
                                     KERNEL_pose_voxel_parts, KERNEL_refit_volume_tree)};
