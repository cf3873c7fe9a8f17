// The GPU's ray-tracing structure, in its memory.
#include "accel/bvh.h"
#include "device/vulkan/gpu.h"

#include "kernels/mask_leaves.h"
#include "kernels/refit_nodes.h"
#include "kernels/scatter_rows.h"

typedef struct GpuTracer {
    Bvh bvh;
    uint32_t built_parts;
    Buffer cells;
    size_t sent_bytes;          // Of the built cells.
    Buffer built_leaves, masks; // From when a mask first changes.
    Buffer edits, refit_jobs;
} GpuTracer;

// The tracer has its address once all the fresh cells are there.
static bool send_cells(Context *cx, Tracer *tracer, size_t *sent, size_t *allowance) {
    GpuTracer *own = tracer->handle;
    Span fresh = {(const uint8_t *)own->bvh.fresh.at, own->bvh.fresh.count * sizeof(BvhCell)};
    size_t start = own->bvh.fresh.first * sizeof(BvhCell);
    if (!buffer_reserve(cx, tracer->device, start + fresh.size, own->cells.size ? start : 0, &own->cells) ||
        !buffer_write_some(cx, &own->cells, start, fresh, sent, allowance))
        return false;
    if (*sent < fresh.size) return true;
    tracer->address = own->cells.address;
    return buffer_write(cx, &own->cells, 0, own->bvh.head, sizeof own->bvh.head);
}

bool gpu_draft_tracer(Context *cx, Tracer *tracer, const TracedPart *parts, uint32_t part_count) {
    GpuTracer *own = tracer->handle = NEW(cx, GpuTracer, 1);
    if (!own) return false;
    own->built_parts = part_count;
    if (bvh_build(cx, tracer->device->builder, parts, part_count, &own->bvh)) return true;
    gpu_free_tracer(tracer);
    return false;
}

bool gpu_send_tracer(Context *cx, Tracer *tracer, size_t *allowance) {
    GpuTracer *own = tracer->handle;
    if (!send_cells(cx, tracer, &own->sent_bytes, allowance)) return false;
    if (tracer->address) array_free(&own->bvh.fresh);
    return true;
}

static bool send_masks(Context *cx, Device *device, GpuTracer *own, const uint8_t *masks) {
    const Indices *leaves = &own->bvh.built_leaves;
    if (!own->masks.device &&
        (!buffer_upload(cx, device, leaves->at, leaves->count * sizeof *leaves->at, &own->built_leaves) ||
         !buffer_create(cx, device, own->built_parts + sizeof(uint32_t), &own->masks)))
        return false;
    MaskLeavesArgs args = {own->cells.address, own->built_leaves.address, own->masks.address};
    return buffer_write(cx, &own->masks, 0, masks, own->built_parts) &&
           RUN_KERNEL(cx, device, mask_leaves, &args, (uint32_t)leaves->count);
}

static bool send_edits(Context *cx, Device *device, GpuTracer *own) {
    const Bvh *bvh = &own->bvh;
    size_t size = bvh->edits.count * sizeof(BvhEdit);
    if (!size) return true;
    if (!buffer_reserve(cx, device, size, 0, &own->edits) || !buffer_write(cx, &own->edits, 0, bvh->edits.at, size))
        return false;
    ScatterRowsArgs args = {own->cells.address, own->edits.address, sizeof(BvhCell) / sizeof(uint32_t), 0};
    return RUN_KERNEL(cx, device, scatter_rows, &args, (uint32_t)bvh->edits.count);
}

static bool refit(Context *cx, Device *device, GpuTracer *own) {
    const Bvh *bvh = &own->bvh;
    size_t size = bvh->refit_jobs.count * sizeof(RefitJob);
    if (!size) return true;
    if (!buffer_reserve(cx, device, size, 0, &own->refit_jobs) ||
        !buffer_write(cx, &own->refit_jobs, 0, bvh->refit_jobs.at, size))
        return false;
    RefitNodesArgs args = {own->cells.address, own->refit_jobs.address, (uint32_t)bvh->refit_jobs.count, 0};
    for (uint32_t i = 0, first = 0; i < bvh->refit_ends.count; first = bvh->refit_ends.at[i++])
        if (!device_run_range(cx, device, KERNEL_refit_nodes, &args, sizeof args, first, bvh->refit_ends.at[i]))
            return false;
    return true;
}

bool gpu_update_tracer(Context *cx, Tracer *tracer, const PartChanges *changes) {
    GpuTracer *own = tracer->handle;
    return bvh_update(cx, tracer->device->builder, changes, &own->bvh) &&
           send_cells(cx, tracer, &(size_t){0}, &(size_t){SIZE_MAX}) && send_edits(cx, tracer->device, own) &&
           refit(cx, tracer->device, own) && (!changes->masks || send_masks(cx, tracer->device, own, changes->masks));
}

void gpu_free_tracer(const Tracer *tracer) {
    GpuTracer *own = tracer->handle;
    bvh_free(&own->bvh);
    buffer_free(&own->cells);
    buffer_free(&own->built_leaves);
    buffer_free(&own->masks);
    buffer_free(&own->edits);
    buffer_free(&own->refit_jobs);
    mem_free(own);
}
