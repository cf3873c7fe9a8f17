// The Vulkan device: buffers are device addresses, a kernel is a compute pipeline, and its arguments are push
// constants.
#include "device/vulkan/acceleration_structure.h"
#include "device/vulkan/large_transfers.h"
#include "device/vulkan/physical_device.h"

#include <stdio.h>

#define MOST_WORKGROUPS 65535 // In one dispatch, on every GPU.

// The push constants of entry.comp.in.
typedef struct Launch {
    VkDeviceAddress cut_short;
    uint32_t first, stride;
    uint8_t args[KERNEL_ARGS_LIMIT];
} Launch;

static void destroy(Device *device) {
    Gpu *gpu = gpu_of(device);
    Driver *vk = &gpu->vk;
    if (vk->device) {
        stream_close(&gpu->stream);
        structures_sweep(gpu, true);
        gpu_destroy_pipelines(gpu);
        vk->table.vkDestroyPipelineLayout(vk->device, gpu->layout, NULL);
        block_destroy(vk, &gpu->cut_short);
        heap_trim(vk, &gpu->heap, false);
    }
    driver_close(vk);
    mem_free(gpu);
}

// For use once the device is idle.
static bool check_results(Context *cx, Gpu *gpu, VkResult result) {
    if (!driver_check(cx, &gpu->vk, result, "finish the GPU's work")) return false;
    uint32_t *flags = (uint32_t *)gpu->cut_short.mapped;
    for (int kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (!flags[kernel]) continue;
        memset(flags, 0, gpu->cut_short.size);
        return fail(cx, LX_ERROR_LIMIT, "%s cut the loops of kernel %s short; use the CPU, or a newer driver",
                    gpu->device.info.name, kernel_of(kernel)->name);
    }
    return true;
}

static bool wait_for_work(Context *cx, Device *device) {
    return check_results(cx, gpu_of(device), stream_wait(&gpu_of(device)->stream));
}

static bool write_range(Context *cx, const Buffer *buffer, size_t offset, const void *data, size_t size, bool fresh) {
    Gpu *gpu = gpu_of(buffer->device);
    VkBuffer block = block_of(buffer)->buffer;
    offset += offset_of(buffer);
    VkResult result = data && is_large_transfer(&gpu->stream, size)
                          ? stream_write_large(cx, &gpu->stream, block, offset, data, size)
                          : stream_write(&gpu->stream, block, offset, data, data ? size : heap_size_for(size), fresh);
    return driver_check(cx, &gpu->vk, result, "write to a buffer");
}

// Commands run in order, so a range can be used again at once. Only giving a block back to the driver has to wait.
static void free_buffer(const Buffer *buffer) {
    Gpu *gpu = gpu_of(buffer->device);
    stream_note_free(&gpu->stream);
    if (!heap_give_back(&gpu->heap, buffer->handle, offset_of(buffer), buffer->size)) return;
    stream_wait(&gpu->stream); // The stream keeps a failure for the next call that can report it.
    structures_sweep(gpu, true);
    heap_trim(&gpu->vk, &gpu->heap, true);
}

static bool create_buffer(Context *cx, Buffer *buffer, const void *data, bool may_borrow) {
    (void)may_borrow;
    Gpu *gpu = gpu_of(buffer->device);
    if (buffer->size > gpu->device.info.memory_bytes)
        return fail(cx, LX_ERROR_OUT_OF_MEMORY, "out of GPU memory, asking for %zu bytes", buffer->size);
    VkDeviceSize offset;
    buffer->handle = heap_take(cx, &gpu->vk, &gpu->heap, buffer->size, &offset);
    if (!buffer->handle) return false;
    buffer->address = (void *)(uintptr_t)(block_of(buffer)->address + offset); // NOLINT(performance-no-int-to-ptr)
    if (write_range(cx, buffer, 0, data, buffer->size, true)) return true;
    free_buffer(buffer);
    return false;
}

static bool write_buffer(Context *cx, const Buffer *buffer, size_t offset, const void *data, size_t size) {
    return write_range(cx, buffer, offset, data, size, false);
}

static bool clear_buffer(Context *cx, const Buffer *buffer) {
    return write_range(cx, buffer, 0, NULL, buffer->size, false);
}

static bool read_buffer(Context *cx, const Buffer *buffer, size_t offset, void *data, size_t size) {
    Gpu *gpu = gpu_of(buffer->device);
    VkBuffer block = block_of(buffer)->buffer;
    offset += offset_of(buffer);
    return check_results(cx, gpu,
                         is_large_transfer(&gpu->stream, size)
                             ? stream_read_large(cx, &gpu->stream, block, offset, data, size)
                             : stream_read(&gpu->stream, block, offset, data, size));
}

static bool copy_buffer(Context *cx, const Buffer *to, const Buffer *from, size_t size) {
    Gpu *gpu = gpu_of(to->device);
    VkCommandBuffer commands = stream_next(&gpu->stream);
    VkBufferCopy copy = {offset_of(from), offset_of(to), size};
    if (commands) gpu->vk.table.vkCmdCopyBuffer(commands, block_of(from)->buffer, block_of(to)->buffer, 1, &copy);
    return driver_check(cx, &gpu->vk, gpu->stream.failure, "copy a buffer");
}

static bool create_readback(Context *cx, ReadbackBuffer *readback, size_t size) {
    OWNED MemoryBlock *block = NEW(cx, MemoryBlock, 1);
    if (!block || !block_create(cx, &gpu_of(readback->device)->vk, size, true, block)) return false;
    readback->address = (void *)(uintptr_t)block->address; // NOLINT(performance-no-int-to-ptr)
    readback->contents = block->mapped;
    readback->handle = TAKE(block);
    return true;
}

static void free_readback(const ReadbackBuffer *readback) {
    Gpu *gpu = gpu_of(readback->device);
    stream_wait(&gpu->stream);
    block_destroy(&gpu->vk, readback->handle);
    mem_free(readback->handle);
}

static uint64_t mark(Device *device) {
    stream_submit(&gpu_of(device)->stream);
    return gpu_of(device)->stream.submissions;
}

static bool has_reached(Context *cx, Device *device, uint64_t submissions, bool *reached) {
    Gpu *gpu = gpu_of(device);
    *reached = stream_has_done(&gpu->stream, submissions);
    return driver_check(cx, &gpu->vk, gpu->stream.failure, "finish the GPU's work");
}

static bool catch_up(Context *cx, Device *device, uint32_t unfinished) {
    Gpu *gpu = gpu_of(device);
    return driver_check(cx, &gpu->vk, stream_catch_up(&gpu->stream, unfinished), "finish the GPU's work");
}

static void record_launch(const Gpu *gpu, VkCommandBuffer commands, const Launch *launch, uint32_t columns,
                          uint32_t rows) {
    gpu->vk.table.vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof *launch, launch);
    gpu->vk.table.vkCmdDispatch(commands, (columns + WORKGROUP_SIZE - 1) / WORKGROUP_SIZE, rows, 1);
}

// A driver may finish compiling a pipeline when it first runs, as lavapipe does. That is no measure of the kernel, so
// its first run does nothing, and is not timed.
static bool ready_pipeline(Context *cx, Gpu *gpu, KernelId kernel) {
    VkPipeline pipeline = gpu_pipeline(cx, gpu, kernel);
    if (!pipeline || pipeline == gpu->latest_run[kernel]) return pipeline != VK_NULL_HANDLE;
    gpu->latest_run[kernel] = pipeline;
    stream_submit(&gpu->stream);
    VkCommandBuffer commands = stream_next(&gpu->stream);
    if (!commands) return true; // The stream keeps its failure.
    gpu->vk.table.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    record_launch(gpu, commands, &(Launch){0}, 1, 1);
    stream_submit_untimed(&gpu->stream);
    return true;
}

static void record_grid(const Gpu *gpu, VkCommandBuffer commands, Grid grid, const void *args) {
    gpu->vk.table.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->latest_run[grid.kernel]);
    Launch launch = {.cut_short = gpu->cut_short.address + grid.kernel * sizeof(uint32_t)};
    memcpy(launch.args, args, kernel_of(grid.kernel)->args_size);
    for (uint32_t done = 0, columns; grid.rows && done < grid.columns; done += columns) {
        columns = minu(grid.columns - done, MOST_WORKGROUPS * WORKGROUP_SIZE);
        launch.first = grid.first + done;
        launch.stride = grid.rows > 1 ? grid.stride : columns;
        record_launch(gpu, commands, &launch, columns, grid.rows);
    }
}

static bool run(Context *cx, Device *device, const Dispatch *dispatch) {
    Gpu *gpu = gpu_of(device);
    for (size_t i = 0; i < dispatch->count; i++)
        if (!ready_pipeline(cx, gpu, dispatch->grids[i].kernel)) return false;
    VkCommandBuffer commands = stream_begin_dispatch(&gpu->stream, dispatch);
    for (size_t i = 0; commands && i < dispatch->count; i++)
        record_grid(gpu, commands, dispatch->grids[i], dispatch->args);
    VkResult result = dispatch->is_brief ? gpu->stream.failure : stream_submit(&gpu->stream);
    return driver_check(cx, &gpu->vk, result, "run it") ||
           fail_within(cx, "kernel %s", kernel_of(dispatch->grids[0].kernel)->name);
}

static DeviceInfo describe(const Driver *vk) {
    // lavapipe 22.3 allows an invocation 65,535 loop iterations, and a ray through a large scene takes a few hundred.
    // On hardware one invocation must be well within a dispatch's time.
    bool software = vk->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    bool discrete = vk->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    DeviceInfo info = {
        .kind = LX_DEVICE_GPU,
        .memory_bytes = local_memory_bytes(&vk->memory),
        .width = software   ? 1u << 10
                 : discrete ? 1u << 18
                            : 1u << 15,
        .rays_per_invocation = software ? 128 : 4096,
        .dispatch_seconds = 0.05,
        .ray_queries = vk->has_ray_queries,
    };
    snprintf(info.name, sizeof info.name, "%.200s%s", vk->properties.deviceName,
             info.ray_queries ? " with ray queries" : "");
    return info;
}

static bool open_gpu(Context *cx, Gpu *gpu, DeviceChoice choice, const ImportedGpu *imported) {
    Driver *vk = &gpu->vk;
    gpu->stream.device = &gpu->device;
    if (!(imported ? driver_import(cx, vk, imported) : driver_open(cx, vk, choice)) ||
        !stream_open(cx, &gpu->stream, vk) ||
        !block_create(cx, vk, KERNEL_COUNT * sizeof(uint32_t), true, &gpu->cut_short))
        return false;
    memset(gpu->cut_short.mapped, 0, gpu->cut_short.size);
    gpu->device.info = describe(vk);
    if (vk->has_ray_queries) {
        gpu->backend.accel_prebuild = query_prebuild_accel;
        gpu->backend.accel_send = query_send_accel;
        gpu->backend.accel_update = query_update_accel;
        gpu->backend.accel_free = query_free_accel;
        gpu->backend.blas_send = query_send_blas;
        gpu->backend.blas_free = query_free_blas;
    }
    VkPipelineLayoutCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Launch)},
    };
    return driver_check(cx, vk, vk->table.vkCreatePipelineLayout(vk->device, &info, NULL, &gpu->layout),
                        "create the pipeline layout");
}

static Device *create(Context *cx, DeviceChoice choice, const ImportedGpu *imported) {
    static const Backend backend = {
        .destroy = destroy,
        .buffer_create = create_buffer,
        .buffer_write = write_buffer,
        .buffer_clear = clear_buffer,
        .buffer_read = read_buffer,
        .buffer_copy = copy_buffer,
        .buffer_free = free_buffer,
        .accel_prebuild = gpu_prebuild_accel,
        .accel_send = gpu_send_accel,
        .accel_update = gpu_update_accel,
        .accel_free = gpu_free_accel,
        .blas_send = gpu_send_blas,
        .readback_create = create_readback,
        .readback_free = free_readback,
        .run = run,
        .prepare = gpu_prepare,
        .compile = gpu_compile,
        .load_cache = gpu_load_cache,
        .save_cache = gpu_save_cache,
        .wait = wait_for_work,
        .catch_up = catch_up,
        .mark = mark,
        .has_reached = has_reached,
    };
    Gpu *gpu = NEW(cx, Gpu, 1);
    if (!gpu) return NULL;
    gpu->backend = backend;
    gpu->device.backend = &gpu->backend;
    gpu->vk.lost = &gpu->device.lost;
    if (open_gpu(cx, gpu, choice, imported)) return &gpu->device;
    destroy(&gpu->device);
    return NULL;
}

Device *vulkan_device_create(Context *cx, DeviceChoice choice) { return create(cx, choice, NULL); }

Device *device_import(Context *cx, const ImportedGpu *imported) {
    return device_with_builder(cx, create(cx, (DeviceChoice){0}, imported));
}
