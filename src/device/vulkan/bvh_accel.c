// The GPU's ray-tracing structure, in its memory.
#include "accel/bvh.h"
#include "device/vulkan/gpu.h"

#include "shaders/update/refit_bvh.h"
#include "shaders/update/scatter_rows.h"
#include "shaders/update/update_bvh_masks.h"

typedef struct BvhAccel {
    Bvh bvh;
    uint32_t built_instances;
    Buffer cells;
    size_t sent_bytes;          // Of the built cells.
    Buffer built_leaves, masks; // From when a mask first changes.
    Buffer edits, refit_jobs;
} BvhAccel;

// The acceleration structure has its address once all the fresh cells are there.
static bool send_cells(Context *cx, Accel *accel, size_t *sent, size_t *allowance) {
    BvhAccel *own = accel->handle;
    Span fresh = {(const uint8_t *)own->bvh.fresh.at, own->bvh.fresh.count * sizeof(BvhCell)};
    size_t start = own->bvh.fresh.first * sizeof(BvhCell);
    if (!buffer_reserve(cx, accel->device, start + fresh.size, own->cells.size ? start : 0, &own->cells) ||
        !buffer_write_some(cx, &own->cells, start, fresh, sent, allowance))
        return false;
    if (*sent < fresh.size) return true;
    accel->address = own->cells.address;
    return buffer_write(cx, &own->cells, 0, own->bvh.head, sizeof own->bvh.head);
}

bool gpu_prebuild_accel(Context *cx, Accel *accel, const AccelInstance *instances, uint32_t instance_count) {
    BvhAccel *own = accel->handle = NEW(cx, BvhAccel, 1);
    if (!own) return false;
    own->built_instances = instance_count;
    if (bvh_build(cx, accel->device->builder, instances, instance_count, &own->bvh)) return true;
    gpu_free_accel(accel);
    return false;
}

bool gpu_send_accel(Context *cx, Accel *accel, size_t *allowance) {
    BvhAccel *own = accel->handle;
    if (!send_cells(cx, accel, &own->sent_bytes, allowance)) return false;
    if (accel->address) array_free(&own->bvh.fresh);
    return true;
}

static bool send_masks(Context *cx, Device *device, BvhAccel *own, const uint8_t *masks) {
    const Indices *leaves = &own->bvh.built_leaves;
    if (!own->masks.device &&
        (!buffer_upload(cx, device, leaves->at, leaves->count * sizeof *leaves->at, &own->built_leaves) ||
         !buffer_create(cx, device, own->built_instances + sizeof(uint32_t), &own->masks)))
        return false;
    UpdateBvhMasksArgs args = {own->cells.address, own->built_leaves.address, own->masks.address};
    return buffer_write(cx, &own->masks, 0, masks, own->built_instances) &&
           RUN_KERNEL(cx, device, update_bvh_masks, &args, (uint32_t)leaves->count);
}

static bool send_edits(Context *cx, Device *device, BvhAccel *own) {
    const Bvh *bvh = &own->bvh;
    size_t size = bvh->edits.count * sizeof(BvhEdit);
    if (!size) return true;
    if (!buffer_reserve(cx, device, size, 0, &own->edits) || !buffer_write(cx, &own->edits, 0, bvh->edits.at, size))
        return false;
    ScatterRowsArgs args = {own->cells.address, own->edits.address, sizeof(BvhCell) / sizeof(uint32_t), 0};
    return RUN_KERNEL(cx, device, scatter_rows, &args, (uint32_t)bvh->edits.count);
}

static bool refit(Context *cx, Device *device, BvhAccel *own) {
    const Bvh *bvh = &own->bvh;
    size_t size = bvh->refit_jobs.count * sizeof(RefitJob);
    if (!size) return true;
    if (!buffer_reserve(cx, device, size, 0, &own->refit_jobs) ||
        !buffer_write(cx, &own->refit_jobs, 0, bvh->refit_jobs.at, size))
        return false;
    RefitBvhArgs args = {own->cells.address, own->refit_jobs.address, (uint32_t)bvh->refit_jobs.count, 0};
    for (uint32_t i = 0, first = 0; i < bvh->refit_ends.count; first = bvh->refit_ends.at[i++])
        if (!device_run_range(cx, device, KERNEL_refit_bvh, &args, sizeof args, first, bvh->refit_ends.at[i]))
            return false;
    return true;
}

bool gpu_update_accel(Context *cx, Accel *accel, const InstanceChanges *changes) {
    BvhAccel *own = accel->handle;
    return bvh_update(cx, accel->device->builder, changes, &own->bvh) &&
           send_cells(cx, accel, &(size_t){0}, &(size_t){SIZE_MAX}) && send_edits(cx, accel->device, own) &&
           refit(cx, accel->device, own) && (!changes->masks || send_masks(cx, accel->device, own, changes->masks));
}

void gpu_free_accel(const Accel *accel) {
    BvhAccel *own = accel->handle;
    bvh_free(&own->bvh);
    buffer_free(&own->cells);
    buffer_free(&own->built_leaves);
    buffer_free(&own->masks);
    buffer_free(&own->edits);
    buffer_free(&own->refit_jobs);
    mem_free(own);
}
