// The GPU's ray-tracing structure, in its memory.
#include "accel/bvh.h"
#include "device/vulkan/gpu.h"

#include "shaders/update/copy_blas.h"
#include "shaders/update/refit_bvh.h"
#include "shaders/update/scatter_rows.h"
#include "shaders/update/update_bvh_masks.h"

enum { FEW_MASKS = 16 }; // So many instances get a dispatch each, and more get one for all that lie between them.

typedef struct BvhAccel {
    Bvh bvh;
    uint32_t built_instances;
    Buffer cells;
    size_t sent_bytes; // Of the built cells.
    Buffer built_leaves, masks;
    size_t sent_leaf_bytes;
    uint32_t *leaf_starts; // For each built instance and one more, where its leaves start in that list.
    Buffer copies, edits, refit_jobs;
} BvhAccel;

// The acceleration structure has its address once all the fresh cells are there.
static bool send_cells(Context *cx, Accel *accel, size_t *sent, size_t *allowance) {
    BvhAccel *own = accel->handle;
    Span fresh = {(const uint8_t *)own->bvh.fresh.at, own->bvh.fresh.count * sizeof(BvhCell)};
    size_t start = own->bvh.fresh.first * sizeof(BvhCell);
    if (!buffer_reserve(cx, accel->device, start + fresh.size, smaller_size(start, own->cells.size), &own->cells) ||
        !buffer_write_some(cx, &own->cells, start, fresh, sent, allowance))
        return false;
    if (*sent < fresh.size) return true;
    accel->address = own->cells.address;
    return buffer_write(cx, &own->cells, 0, own->bvh.head, sizeof own->bvh.head);
}

// A counting sort.
static bool sort_leaves_by_instance(Context *cx, BvhAccel *own) {
    Indices *leaves = &own->bvh.built_leaves;
    const BvhCells *cells = &own->bvh.fresh;
    OWNED uint32_t *unsorted = COPY(cx, leaves->at, leaves->count);
    uint32_t *starts = own->leaf_starts = unsorted ? NEW(cx, uint32_t, (size_t)own->built_instances + 1) : NULL;
    if (!starts) return false;
    for (size_t i = 0; i < leaves->count; i++) starts[cells->at[unsorted[i] - cells->first].leaf.instance]++;
    for (uint32_t i = 0; i < own->built_instances; i++) starts[i + 1] += starts[i];
    for (size_t i = leaves->count; i--;)
        leaves->at[--starts[cells->at[unsorted[i] - cells->first].leaf.instance]] = unsorted[i];
    return true;
}

bool gpu_prebuild_accel(Context *cx, Accel *accel, const AccelInstance *instances, uint32_t instance_count) {
    BvhAccel *own = accel->handle = NEW(cx, BvhAccel, 1);
    if (!own) return false;
    own->built_instances = instance_count;
    if (bvh_build(cx, accel->device->builder, instances, instance_count, &own->bvh) && sort_leaves_by_instance(cx, own))
        return true;
    gpu_free_accel(accel);
    return false;
}

bool gpu_send_accel(Context *cx, Accel *accel, size_t *allowance) {
    BvhAccel *own = accel->handle;
    Span leaves = {(const uint8_t *)own->bvh.built_leaves.at, own->bvh.built_leaves.count * sizeof(uint32_t)};
    if (!buffer_reserve(cx, accel->device, leaves.size, 0, &own->built_leaves) ||
        !buffer_reserve(cx, accel->device, own->built_instances + sizeof(uint32_t), 0, &own->masks) ||
        !buffer_write_some(cx, &own->built_leaves, 0, leaves, &own->sent_leaf_bytes, allowance))
        return false;
    if (own->sent_leaf_bytes < leaves.size) return true;
    if (!send_cells(cx, accel, &own->sent_bytes, allowance)) return false;
    if (accel->address) array_free(&own->bvh.fresh);
    return true;
}

static bool send_mask_range(Context *cx, Device *device, const BvhAccel *own, const uint8_t *masks, uint32_t first,
                            uint32_t end) {
    UpdateBvhMasksArgs args = {own->cells.address, own->built_leaves.address, own->masks.address};
    return buffer_write(cx, &own->masks, first, masks + first, end - first) &&
           device_run_range(cx, device, KERNEL_update_bvh_masks, &args, sizeof args, own->leaf_starts[first],
                            own->leaf_starts[end]);
}

static bool send_masks(Context *cx, Device *device, const BvhAccel *own, const InstanceChanges *changes) {
    uint32_t first = UINT32_MAX, end = 0;
    for (uint32_t i = 0; i < changes->masked_count; i++) {
        uint32_t instance = changes->masked[i];
        first = minu(first, instance);
        end = maxu(end, instance + 1);
        if (changes->masked_count <= FEW_MASKS &&
            !send_mask_range(cx, device, own, changes->masks, instance, instance + 1))
            return false;
    }
    return changes->masked_count <= FEW_MASKS || send_mask_range(cx, device, own, changes->masks, first, end);
}

bool gpu_send_blas(Context *cx, DeviceBlas *blas, size_t *allowance) {
    Span cells = {(const uint8_t *)blas->shared.cells.at, blas->shared.cells.count * sizeof(BvhCell)};
    if (!buffer_reserve(cx, blas->device, cells.size, 0, &blas->buffer) ||
        !buffer_write_some(cx, &blas->buffer, 0, cells, blas->sent_bytes, allowance))
        return false;
    blas->shared.on_device = blas->buffer.address;
    blas->is_sent = *blas->sent_bytes == cells.size;
    if (blas->is_sent) array_free(&blas->shared.cells);
    return true;
}

static bool copy_blases(Context *cx, Device *device, BvhAccel *own) {
    const Bvh *bvh = &own->bvh;
    size_t size = bvh->copies.count * sizeof(BlasCopy);
    if (!size) return true;
    if (!buffer_reserve(cx, device, size, 0, &own->copies) || !buffer_write(cx, &own->copies, 0, bvh->copies.at, size))
        return false;
    CopyBlasArgs args = {own->cells.address, own->copies.address, (uint32_t)bvh->copies.count, 0};
    return RUN_KERNEL(cx, device, copy_blas, &args, bvh->copied_cells);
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
           send_cells(cx, accel, &(size_t){0}, &(size_t){SIZE_MAX}) && copy_blases(cx, accel->device, own) &&
           send_edits(cx, accel->device, own) && refit(cx, accel->device, own) &&
           send_masks(cx, accel->device, own, changes);
}

void gpu_free_accel(const Accel *accel) {
    BvhAccel *own = accel->handle;
    bvh_free(&own->bvh);
    buffer_free(&own->cells);
    buffer_free(&own->built_leaves);
    buffer_free(&own->masks);
    buffer_free(&own->copies);
    buffer_free(&own->edits);
    buffer_free(&own->refit_jobs);
    mem_free(own->leaf_starts);
    mem_free(own);
}
